package compare

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A canvas is the graph of B, as far as the user has opened it.
type canvas struct {
	*picture.Viewer
	source       query.GraphSource
	drawing      query.ChangeDrawing
	open, reveal []int
	shown        query.Ref // the last selection that was brought into view
}

func (s *state) renderGraph(p *view.Page) g.Node {
	located := view.Ask(p, query.LocateChange, query.DifferenceParams{DiffStage: s.stage, Ref: p.Selection()})
	spot, c := located.Value, &s.canvas
	if located.Err != nil || !located.Fresh && c.Viewer == nil {
		return h.Div(h.Class("empty"), view.Pending(p, located))
	}
	if located.Fresh && (c.Viewer == nil || c.source != spot.Source) {
		*c = canvas{Viewer: picture.NewViewer(), source: spot.Source}
	}
	if located.Fresh && c.shown != spot.Ref && (spot.Number > 0 || spot.Ref.IsZero()) {
		c.shown, c.open, c.reveal = spot.Ref, c.drawing.Open, spot.Reveal
		c.Seek(spot.ID)
	}
	drawn := view.Ask(p, query.DrawChanges, query.DrawChangesParams{DiffStage: s.stage, Source: c.source, Open: c.open, Reveal: c.reveal})
	if drawn.Fresh && drawn.Err == nil {
		c.drawing = drawn.Value
		c.SetPicture(c.drawing.Picture)
	}
	props := graph.StageProps{Viewer: c.Viewer, OnMoved: p.Refresh, OnClick: func(box, chip int, isDouble bool) {
		if !isDouble && box != picture.None {
			c.activate(p, &c.Picture.Boxes[box], chip == picture.Handle)
		}
	}}
	return g.Group{c.controls(p, spot), h.Div(h.ID("stage-area"), h.Class("stage-area"),
		h.Div(p.Widget("stage", "stage", props), h.Class("stage"), h.TabIndex("0"), h.Role("application"), h.Aria("roledescription", "graph"),
			h.Aria("label", "The graph of B. N and P walk its changes, and the arrow keys pan."), p.On("keydown", c.onKey)),
		h.Div(h.Class("stage-progress"), view.Pending(p, drawn)))}
}

// activate opens or closes a scope, and selects the change of a node.
func (c *canvas) activate(p *view.Page, box *picture.Box, isOnHeading bool) {
	if ref, isMarked := c.drawing.Refs[box.ID]; isMarked {
		c.shown, c.Cursor = ref, box.ID
		p.Go(p.Route().Select(ref))
	} else if box.Kind == picture.Closed || box.Kind == picture.Open && isOnHeading {
		c.Hold(box.ID)
		c.open, c.reveal = slices.DeleteFunc(append([]int{}, c.drawing.Open...), func(id int) bool { return id == box.ID }), nil
		if box.Kind == picture.Closed {
			c.open = append(c.open, box.ID)
		}
	}
	p.Refresh()
}

func (c *canvas) onKey(e view.Event) bool {
	const step = 80
	pan, isArrow := map[string][2]float64{"ArrowUp": {0, step}, "ArrowDown": {0, -step}, "ArrowLeft": {step, 0}, "ArrowRight": {-step, 0}}[e.Key]
	if isArrow && c.Zoom > 0 {
		c.Pan(pan[0], pan[1])
	}
	return isArrow
}

func (c *canvas) controls(p *view.Page, spot query.ChangeSpot) g.Node {
	step := func(label, key string, ref query.Ref) g.Node {
		return p.Button(func() { p.Go(p.Route().Select(ref)) }, g.If(ref.IsZero(), h.Disabled()), view.Shortcut(key), g.Text(label))
	}
	position := plain.Count(spot.Count, "change") + " in the graph of B"
	if spot.Count == 0 {
		position = "Nothing is marked in the graph of B"
	} else if spot.Number > 0 {
		position = plain.Number(spot.Number) + " of " + position
	}
	for _, crumb := range c.drawing.Crumbs {
		position += ", inside " + crumb.Name
	}
	return view.Toolbar(step("Previous", "p", spot.Previous), step("Next", "n", spot.Next), h.Span(h.Role("status"), view.Text(position)),
		g.If(c.source.Bodies != "", p.Button(func() { p.Go(p.Route().Select(query.Ref{})) }, h.Class("link"), g.Text("Show the whole graph"))),
		view.Spacer(), graph.ZoomControls(p, c.Viewer))
}
