package picture

import "slices"

// A Viewer is a camera that follows one graph from picture to picture. It can be told what to show
// before it has that picture, or knows the size of the screen.
type Viewer struct {
	Camera
	Picture *Picture // nil until the first one arrives
	Cursor  int      // the ID of the selected box, or None

	anchors []int // IDs; the first that is in both pictures stays still
	wanted  bool  // the cursor has yet to be brought into view
}

// NewViewer returns a viewer with nothing to show.
func NewViewer() *Viewer { return &Viewer{Cursor: None} }

// Selected is the box at the cursor, or None.
func (v *Viewer) Selected() int {
	if v.Picture == nil {
		return None
	}
	return v.Picture.Index(v.Cursor)
}

// Hold keeps a box still on screen when the next picture arrives.
func (v *Viewer) Hold(id int) { v.anchors = []int{id} }

// Seek moves the cursor, and brings it into view as soon as a picture has it.
func (v *Viewer) Seek(id int) {
	v.Cursor, v.wanted = id, true
	v.settle()
}

// SetPicture replaces the picture. Unless a box is held, the one nearest to the middle stays still.
// If the screen would then miss that box or its contents, it moves to them.
func (v *Viewer) SetPicture(p *Picture) {
	if p == v.Picture {
		return
	}
	anchor := None
	if v.Zoom > 0 && !slices.EqualFunc(v.Picture.Boxes, p.Boxes, func(a, b Box) bool { return a.Rect == b.Rect }) {
		for box := v.Nearest(); box != None; box = v.Picture.Boxes[box].Parent {
			v.anchors = append(v.anchors, v.Picture.Boxes[box].ID)
		}
		for _, id := range v.anchors {
			if before, after := v.Picture.Index(id), p.Index(id); before != None && after != None {
				v.Follow(&v.Picture.Boxes[before], &p.Boxes[after])
				anchor = after
				break
			}
		}
	}
	v.Picture, v.anchors = p, nil
	if anchor != None && !v.wanted {
		v.keepInView(anchor)
	}
	v.settle()
}

// keepInView shows a box, or for an open scope at least one of the boxes that it starts with.
func (v *Viewer) keepInView(box int) {
	p := v.Picture
	if p.Boxes[box].Kind != Open {
		if !v.Area().Contains(p.Boxes[box].Rect) && v.fitting(p.Bounds()) >= labelZoom {
			v.Begin(p)
		} else if !v.Area().Contains(p.Boxes[box].Rect) {
			v.Show(p.Boxes[box].Rect)
		}
		return
	}
	first := None
	for i := box + 1; i < len(p.Boxes) && p.within(i, box); i++ {
		if p.Boxes[i].Kind != Open && v.Area().Contains(p.Boxes[i].Rect) {
			return
		}
		if p.Boxes[i].Kind != Open && first == None {
			first = i
		}
	}
	if v.fitting(p.Boxes[box].Rect) >= chipZoom {
		v.Fit(p, p.Boxes[box].Rect)
	} else if first != None {
		v.Show(p.Boxes[first].Rect)
		v.Y = max(v.Y, float64(p.Boxes[box].Y)-4*screenMargin/v.Zoom)
	}
}

// Resize tells the viewer the size of the screen.
func (v *Viewer) Resize(width, height float64) {
	if v.Zoom > 0 {
		v.Pan((width-v.Width)/2, 0)
	}
	v.Width, v.Height = width, height
	v.settle()
}

func (v *Viewer) settle() {
	if v.Picture == nil || v.Width == 0 || v.Height == 0 {
		return
	}
	isFirst := v.Zoom == 0
	if isFirst {
		v.Begin(v.Picture)
	}
	if box := v.Selected(); v.wanted && box != None {
		r := v.Picture.Boxes[box].Heading()
		if isFirst && (!v.Area().Contains(r) || v.overlayOn(r) != Rect{}) { // there is no view yet to stay near to
			v.Center(float64(r.X+r.Width/2), float64(r.Y+r.Height/2))
		}
		v.Show(r)
		v.wanted = false
	}
}

// Nearest is the box, other than an open scope, that is nearest to the middle of the screen.
func (v *Viewer) Nearest() int {
	x, y := v.ToPicture(v.Width/2, v.Height/2)
	best, least := None, 0
	for i := range v.Picture.Boxes {
		b := &v.Picture.Boxes[i]
		if distance := abs(b.X+b.Width/2-x) + abs(b.Y-y); b.Kind != Open && (best == None || distance < least) {
			best, least = i, distance
		}
	}
	return best
}

// ZoomBy changes the zoom around the selected box if that is in view, else around the middle.
func (v *Viewer) ZoomBy(factor float64) {
	x, y := v.Width/2, v.Height/2
	if box := v.Selected(); box != None && v.Area().Contains(v.Picture.Boxes[box].Heading()) {
		r := v.Picture.Boxes[box].Heading()
		x, y = v.ToScreen(r.X+r.Width/2, r.Y)
	}
	v.ZoomTo(v.Picture, v.Zoom*factor, x, y)
}
