package graph

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
)

// located is the last selection whose place was settled, and the graph that it was settled in.
type located struct {
	pane   *pane
	target view.Target
}

// followSelection brings into view what was selected elsewhere, and says whether it is still looking.
func (t *tab) followSelection() (isWaiting bool) {
	target := t.Target()
	if t.located == (located{t.pane, target}) {
		return false
	}
	if target.IsZero() {
		t.located, t.Cursor, t.standIn = located{t.pane, target}, picture.None, false
		return false
	}
	result := view.Ask(t.Page, query.Locate, query.LocateParams{Source: t.source, Ref: target.Ref, Likely: t.Cursor, MayLeave: target != t.located.target})
	if !result.Fresh {
		return result.Progress.Stage == ""
	}
	if result.Err == nil {
		t.reveal(result.Value)
	}
	t.located = located{t.pane, target}
	return false
}

func (t *tab) reveal(spot query.Spot) {
	t.Replace(t.routeTo(spot.Source))
	t.show(sourceOf(t.Page))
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
	target := t.Target()
	target.Ref = ref
	t.located, t.Cursor, t.standIn = located{t.pane, target}, id, false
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

func (t *tab) isTracing(box *picture.Box, direction picture.Direction) bool {
	shown := t.shownTrace()
	return shown != nil && *shown == query.Trace{Bodies: t.source.Bodies, ID: box.ID, Direction: direction}
}

func (t *tab) toggleTrace(box *picture.Box, direction picture.Direction) {
	if t.isTracing(box, direction) {
		t.trace = trace{}
	} else {
		t.trace = trace{query.Trace{Bodies: t.source.Bodies, ID: box.ID, Direction: direction}, t.outermost(), picture.Shorten(box.Name, 60)}
	}
}

func (t *tab) enter(node, body int) {
	t.Go(t.routeTo(t.source.Into(node, body)).Select(query.Ref{}))
	t.Focus(stageID)
}

// leave goes out of a body, to the node that runs it.
func (t *tab) leave(body query.Crumb) {
	t.show(t.source.At(body.Bodies[:strings.LastIndexByte(body.Bodies, '/')]))
	t.Cursor = body.CallerID
	t.Reveal(t.routeTo(t.source).Select(body.Caller))
	t.Focus(stageID)
}
