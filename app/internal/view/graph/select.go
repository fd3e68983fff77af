package graph

import (
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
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

func (t *tab) toggleTrace(box *picture.Box, direction picture.Direction) {
	if wanted := (query.Trace{ID: box.ID, Direction: direction}); t.trace == nil || *t.trace != wanted {
		t.trace, t.traced = &wanted, picture.Shorten(box.Name, 60)
	} else {
		t.trace = nil
	}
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
