package graph

import (
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

var directions = map[string]picture.Direction{"ArrowUp": picture.Up, "ArrowDown": picture.Down, "ArrowLeft": picture.Left, "ArrowRight": picture.Right}

func (t *tab) onKey(e view.Event) bool {
	if t.Zoom == 0 {
		return false
	}
	const step = 80
	pans := map[string][2]float64{
		"Shift+ArrowUp": {0, step}, "Shift+ArrowDown": {0, -step}, "Shift+ArrowLeft": {step, 0}, "Shift+ArrowRight": {-step, 0},
		"PageUp": {0, t.Height - step}, "PageDown": {0, step - t.Height},
	}
	if pan, isPan := pans[e.Key]; isPan {
		t.Pan(pan[0], pan[1])
		return true
	}
	at := t.Selected()
	switch direction, isArrow := directions[e.Key]; {
	case isArrow && at != picture.None:
		t.walkTo(t.Picture.Step(at, direction))
	case isArrow && !t.Area().Overlaps(t.Picture.Boxes[t.Picture.Start()].Rect):
		t.walkTo(t.Nearest())
	case isArrow || e.Key == "Home":
		t.walkTo(t.Picture.Start())
	case e.Key == "End":
		t.walkTo(len(t.Picture.Boxes) - 1)
	case (e.Key == "Enter" || e.Key == " ") && at != picture.None:
		t.activate(&t.Picture.Boxes[at])
	case e.Key == "[" && at != picture.None:
		t.toggleTrace(&t.Picture.Boxes[at], picture.Up)
	case e.Key == "]" && at != picture.None:
		t.toggleTrace(&t.Picture.Boxes[at], picture.Down)
	case e.Key == "Backspace":
		t.backOut(at)
	default:
		return false
	}
	return true
}

func (t *tab) walkTo(index int) {
	if index != picture.None {
		box := &t.Picture.Boxes[index]
		t.Replace(t.routeSelecting(box.ID, t.refOf(box)))
		t.Seek(box.ID)
	}
}

func (t *tab) activate(box *picture.Box) {
	if box.IsScope() {
		t.toggle(box)
	} else if len(t.drawing.Targets[box.ID].Bodies) > 0 {
		t.enter(box.ID, 0)
	}
}

func (t *tab) backOut(at int) {
	if at != picture.None && t.Picture.Boxes[at].Parent != picture.None {
		t.toggle(&t.Picture.Boxes[t.Picture.Boxes[at].Parent])
		t.walkTo(t.Picture.Boxes[at].Parent)
	} else if crumbs := t.drawing.Crumbs; len(crumbs) > 0 {
		t.leave(crumbs[len(crumbs)-1])
	}
}

// announcement describes the box at the cursor, for a screen reader.
func (t *tab) announcement() string {
	at := t.Selected()
	if at == picture.None {
		return ""
	}
	box := &t.Picture.Boxes[at]
	parts := map[picture.Kind][]string{
		picture.Op: {box.Title + " " + box.Name}, picture.Input: {"Input " + box.Name}, picture.Output: {"Output " + box.Name},
		picture.Closed: {"Closed scope " + box.Title, box.Note}, picture.Open: {"Open scope " + box.Title, box.Note},
	}[box.Kind]
	for _, chip := range box.Chips {
		parts = append(parts, chip.Text)
	}
	for _, label := range box.Labels {
		parts = append(parts, "gives "+label.Text)
	}
	return strings.Join(parts, ", ") + ". Fed by " + plain.Number(len(t.Picture.Neighbors(at, picture.Up))) +
		", feeds " + plain.Number(len(t.Picture.Neighbors(at, picture.Down))) + "."
}
