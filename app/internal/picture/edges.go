package picture

import "cmp"

const (
	bendRadius  = 8
	arrowLength = 6
	arrowWidth  = 3 // on each side
)

// edges draws all edges of one look as one path, the lit ones on top.
func (w *pen) edges(p *Picture) {
	var looks [4][]*Edge
	for i := range p.Edges {
		if e := &p.Edges[i]; e.passes(w.Area.Grow(arrowLength)) {
			look := 0
			if e.Traced || e.From == w.Selected || e.To == w.Selected {
				look = 2
			}
			if e.Control {
				look++
			}
			looks[look] = append(looks[look], e)
		}
	}
	for look, edges := range looks {
		if len(edges) > 0 {
			w.lines(edges, [...]string{"edge", "accent"}[look/2])
		}
	}
}

func (e *Edge) passes(area Rect) bool {
	for piece := range e.Pieces {
		if piece.Overlaps(area) {
			return true
		}
	}
	return false
}

func (w *pen) lines(edges []*Edge, color string) {
	w.WriteString("<path")
	w.paint("", color)
	if edges[0].Control && w.Zoom >= textZoom {
		w.attribute("stroke-dasharray", "4 4")
	}
	w.WriteString(` d="`)
	for _, e := range edges {
		w.line(e.Points)
	}
	w.WriteString(`"/>`)
	if w.Zoom < textZoom {
		return
	}
	w.WriteString("<path")
	w.paint(color, "")
	w.WriteString(` d="`)
	for _, e := range edges {
		x, y := e.Points[len(e.Points)-2], e.Points[len(e.Points)-1]
		w.command('M', x, y, x-arrowWidth, y-arrowLength, x+arrowWidth, y-arrowLength)
		w.WriteByte('z')
	}
	w.WriteString(`"/>`)
}

// line writes a path with rounded corners, which stops inside its arrowhead.
func (w *pen) line(points []int) {
	last := len(points) - 2
	w.command('M', points[0], points[1])
	for i := 2; i < last; i += 2 {
		x, y := points[i], points[i+1]
		inX, inY, outX, outY := x-points[i-2], y-points[i-1], points[i+2]-x, points[i+3]-y
		radius := min(bendRadius, abs(inX+inY)/2, abs(outX+outY)/2)
		w.command('L', x-radius*cmp.Compare(inX, 0), y-radius*cmp.Compare(inY, 0))
		w.command('Q', x, y, x+radius*cmp.Compare(outX, 0), y+radius*cmp.Compare(outY, 0))
	}
	w.command('L', points[last], points[last+1]-arrowLength/2)
}

func (w *pen) command(letter byte, numbers ...int) {
	w.WriteByte(letter)
	w.numbers(numbers...)
}
