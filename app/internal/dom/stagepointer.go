//go:build js && wasm

package dom

import (
	"math"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/picture"
)

type point struct{ x, y float64 }

// gestures is what the pointers on a stage are doing.
type gestures struct {
	pointers    map[int]point // those that are down
	travelled   float64       // since the first went down
	lastSwipeAt float64       // the time of the last wheel event that came from a touchpad
	hovered     string
}

func (s *stage) listenToPointers(m *mounted) {
	s.gestures = gestures{pointers: map[int]point{}, lastSwipeAt: math.Inf(-1)}
	on := func(name string, handle func(event js.Value)) {
		m.listen(name, func(event js.Value) {
			if s.isShowing() && (name == "wheel" || closest(event.Get("target"), ".minimap").IsNull()) {
				handle(event)
			}
		})
	}
	release := func(event js.Value) { delete(s.gestures.pointers, event.Get("pointerId").Int()) }
	m.listen("pointerup", release)
	m.listen("pointercancel", release)
	on("pointerdown", s.press)
	on("pointermove", s.drag)
	on("click", s.click)
	on("wheel", s.wheel)
}

// placeIn is where an event happened, from the top left corner of an element.
func placeIn(element, event js.Value) point {
	bounds := element.Call("getBoundingClientRect")
	return point{event.Get("clientX").Float() - bounds.Get("left").Float(), event.Get("clientY").Float() - bounds.Get("top").Float()}
}

func (s *stage) press(event js.Value) {
	const secondaryButton = 2
	if event.Get("button").Int() == secondaryButton {
		return
	}
	if len(s.gestures.pointers) == 0 {
		s.gestures.travelled = 0
	}
	s.gestures.pointers[event.Get("pointerId").Int()] = placeIn(s.element, event)
	s.element.Call("setPointerCapture", event.Get("pointerId"))
}

// drag pans with one pointer, and pans and zooms with two.
func (s *stage) drag(event js.Value) {
	id, to := event.Get("pointerId").Int(), placeIn(s.element, event)
	from, isDown := s.gestures.pointers[id]
	if !isDown {
		s.hover(to)
		return
	}
	v, count := s.Viewer, float64(len(s.gestures.pointers))
	s.gestures.pointers[id] = to
	s.gestures.travelled += math.Hypot(to.x-from.x, to.y-from.y)
	v.Pan((to.x-from.x)/count, (to.y-from.y)/count)
	for otherID, other := range s.gestures.pointers {
		if before := math.Hypot(from.x-other.x, from.y-other.y); otherID != id && count == 2 && before > 0 {
			v.ZoomTo(v.Picture, v.Zoom*math.Hypot(to.x-other.x, to.y-other.y)/before, (to.x+other.x)/2, (to.y+other.y)/2)
		}
	}
	s.moved()
}

// hover shows the whole name of a box as a tooltip.
func (s *stage) hover(at point) {
	name := ""
	if box, part := s.Viewer.Picture.At(s.Viewer.ToPicture(at.x, at.y)); box != picture.None {
		if b := &s.Viewer.Picture.Boxes[box]; b.Kind != picture.Open || part == picture.Handle {
			name = picture.Shorten(b.Name, 500)
		}
	}
	if name != s.gestures.hovered {
		s.gestures.hovered = name
		s.element.Set("title", name)
	}
}

func (s *stage) click(event js.Value) {
	const slack = 6 // that a hand moves in a click
	if at := placeIn(s.element, event); s.gestures.travelled <= slack {
		box, chip := s.Viewer.Picture.At(s.Viewer.ToPicture(at.x, at.y))
		s.OnClick(box, chip, event.Get("detail").Int() == 2)
	}
}

// wheel zooms, as does a pinch on a touchpad, which comes with Ctrl. With Shift it scrolls,
// and so does a swipe on a touchpad, which is known by not being quite straight.
func (s *stage) wheel(event js.Value) {
	const swipeMilliseconds, pixelsPerLine = 1500, 32
	event.Call("preventDefault")
	v, at, now := s.Viewer, placeIn(s.element, event), event.Get("timeStamp").Float()
	right, down := event.Get("deltaX").Float(), event.Get("deltaY").Float()
	if event.Get("deltaMode").Int() != 0 {
		right, down = right*pixelsPerLine, down*pixelsPerLine
	}
	switch {
	case event.Get("ctrlKey").Bool():
		v.ZoomTo(v.Picture, v.Zoom*math.Exp(-min(max(down, -25), 25)/100), at.x, at.y)
	case event.Get("shiftKey").Bool():
		v.Pan(0, -right-down)
	case right != 0 || now-s.gestures.lastSwipeAt < swipeMilliseconds:
		s.gestures.lastSwipeAt = now
		v.Pan(-right, -down)
	default:
		v.ZoomTo(v.Picture, v.Zoom*math.Exp(-down/500), at.x, at.y)
	}
	s.moved()
}
