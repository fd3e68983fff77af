package graph

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

// located is the last selection whose place was settled, and the graph that it was settled in.
type located struct {
	sheet *sheet
	ref   query.Ref
}

// followSelection brings into view what was selected elsewhere, and says whether it is still looking.
func (t *tab) followSelection() (isWaiting bool) {
	ref := t.Selection()
	if t.located == (located{t.sheet, ref}) {
		return false
	}
	if ref.IsZero() {
		t.located, t.Cursor, t.standIn = located{t.sheet, ref}, picture.None, false
		return false
	}
	result := view.Ask(t.Page, query.Locate, query.LocateParams{Source: t.source, Ref: ref, MayLeave: ref != t.located.ref})
	if !result.Fresh {
		return result.Progress.Stage == ""
	}
	if result.Err == nil {
		t.Replace(t.routeTo(result.Value.Source))
		t.show(sourceOf(t.Page))
		t.reveal(result.Value)
	}
	t.located = located{t.sheet, ref}
	return false
}

func (t *tab) reveal(spot query.Spot) {
	t.setOpen(true, spot.Reveal...)
	t.standIn = spot.StandIn
	t.Seek(spot.ID)
}

func (t *tab) setOpen(open bool, ids ...int) {
	if len(ids) == 0 {
		return
	}
	if t.open == nil {
		t.open = append([]int{}, t.drawing.Open...)
	}
	t.open = slices.DeleteFunc(t.open, func(id int) bool { return slices.Contains(ids, id) })
	if open {
		t.open = append(t.open, ids...)
	}
	slices.Sort(t.open)
}

func (t *tab) refOf(box *picture.Box) query.Ref {
	if box.IsScope() {
		return query.Ref{Kind: query.KindScope, Name: box.Name}
	}
	return t.drawing.Targets[box.ID].Ref
}

// routeSelecting notes that the box with an ID shows ref, which others might show as well.
func (t *tab) routeSelecting(id int, ref query.Ref) view.Route {
	t.located, t.Cursor, t.standIn = located{t.sheet, ref}, id, false
	return t.Route().Select(ref)
}

// click selects. It also opens a closed scope or a body's chip, and closes a scope by its heading.
func (t *tab) click(index, chip int, isDouble bool) {
	if index == picture.None {
		if !isDouble {
			t.Go(t.routeSelecting(picture.None, query.Ref{}))
		}
		return
	}
	box := &t.Picture.Boxes[index]
	target, ref := t.drawing.Targets[box.ID], t.refOf(box)
	switch {
	case isDouble && box.ID == t.Cursor && len(target.Bodies) > 0:
		t.enter(box.ID, 0)
		return
	case isDouble: // the first click has acted, and another box may lie here by now
		return
	case chip == picture.Handle || box.Kind == picture.Closed:
		t.toggle(box)
	case chip == picture.None || box.Chips[chip].Kind == picture.Remark:
	case box.Chips[chip].Kind == picture.Body:
		t.enter(box.ID, chip)
		return
	default:
		ref = target.Chips[chip]
	}
	t.Go(t.routeSelecting(box.ID, ref))
}

func (t *tab) toggle(scope *picture.Box) {
	t.Hold(scope.ID)
	t.setOpen(scope.Kind == picture.Closed, scope.ID)
}

func (t *tab) enter(node, body int) {
	t.Go(t.routeTo(t.source.Into(node, body)).Select(query.Ref{}))
	t.Focus(stageID)
}

// leave goes back out of a body, where the node that runs it is still under the cursor.
func (t *tab) leave(bodies string) {
	source := t.source
	source.Bodies = bodies
	t.show(source)
	ref := query.Ref{}
	if box := t.Selected(); box != picture.None {
		ref = t.refOf(&t.Picture.Boxes[box])
	}
	t.located = located{t.sheet, ref}
	t.Go(t.routeTo(source).Select(ref))
	t.Focus(stageID)
}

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
	} else if last := strings.LastIndexByte(t.source.Bodies, '/'); last >= 0 {
		t.leave(t.source.Bodies[:last])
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
