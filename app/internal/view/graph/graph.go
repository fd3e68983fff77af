// Package graph is the tab that draws a model's computation.
package graph

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

const (
	tabID   = "graph"
	stageID = "stage"
)

func init() {
	view.AddTab(view.Tab{
		ID: tabID, Title: "Graph", Number: 3, Applies: view.HasGraph, HomeOf: []query.Kind{query.KindScope},
		AlsoShows: []query.Kind{query.KindNode, query.KindFunction, query.KindSignature, query.KindInput, query.KindOutput},
		Keys: []view.Key{
			{Keys: "↑ ↓", Does: "Follow edge"}, {Keys: "Enter", Does: "Open or close"}, {Keys: "F", Does: "Zoom to selection"}, {Keys: "0", Does: "Fit"},
			{Keys: "← →", Does: "Previous or next in the scope"}, {Keys: "Backspace", Does: "Close the scope around, or leave the body"},
			{Keys: "[ ]", Does: "Trace what feeds it, or what it feeds"}, {Keys: "+ -", Does: "Zoom"},
			{Keys: "Shift+arrows PgUp PgDn", Does: "Pan"}, {Keys: "Home End", Does: "First or last box"},
		},
		Render: render, Status: status,
	})
	view.Add(view.StatusLine, 5, drawAhead)
}

type state struct {
	panes     map[paneKey]*pane // of every graph that was shown
	located   located
	find      findState
	trace     trace
	saved     *query.FreezeParams // of the last GraphDef, until the note on it is dismissed
	export    string              // the format that the stage is to save the picture in
	showsCost bool                // the controls for sizes and shading were asked for
	failure   string              // of the last export
}

type paneKey struct {
	meta   int
	source query.GraphSource
}

// A trace goes on in the bodies of the graph where it starts, and in those around it.
type trace struct {
	query.Trace
	in   paneKey // the outermost graph
	name string  // of the box where it starts; "" if there is no trace
}

// A pane is the state of one graph.
type pane struct {
	*picture.Viewer
	drawing query.Drawing // the last that arrived
	open    []int         // nil until then
	standIn bool          // the cursor's box stands in for the selection
}

// A tab is the state of one render.
type tab struct {
	*view.Page
	*state
	*pane
	source query.GraphSource
}

func current(p *view.Page) *tab {
	t := &tab{Page: p, state: view.Local[state](p)}
	t.show(sourceOf(p))
	return t
}

func (t *tab) show(source query.GraphSource) {
	key := paneOf(t.Page, source)
	if t.panes == nil {
		t.panes = map[paneKey]*pane{}
	}
	if t.panes[key] == nil {
		t.panes[key] = &pane{Viewer: picture.NewViewer()}
	}
	t.source, t.pane = source, t.panes[key]
}

func (t *tab) outermost() paneKey { return paneOf(t.Page, t.source.Outermost()) }

// paneOf leaves out the sizes, so that typing them keeps the view.
func paneOf(p *view.Page, source query.GraphSource) paneKey {
	source.Shapes = ""
	return paneKey{p.MetaIndex(), source}
}

func (t *tab) shownTrace() *query.Trace {
	if t.trace.name == "" || t.trace.in != t.outermost() {
		return nil
	}
	return &t.trace.Trace
}

func sourceOf(p *view.Page) query.GraphSource {
	route, signatures := p.Route(), p.Meta().Signatures
	source := query.GraphSource{Stored: route["view"] == "stored", Signature: route["signature"], Outputs: route["outputs"], Bodies: route["body"], Shapes: typedShapes(route)}
	if source.Stored = source.Stored || !hasComputation(p); source.Stored {
		source.Function = route["function"]
	}
	if !slices.Contains(signatures, source.Signature) {
		source.Signature = ""
		if len(signatures) > 0 {
			source.Signature = signatures[0]
		}
	}
	return source
}

// hasComputation is false for a TF2 model without signatures, whose top level only saves and restores.
func hasComputation(p *view.Page) bool {
	return len(p.Meta().Signatures) > 0 || !p.Meta().HasObjects || p.Route()["outputs"] != ""
}

// routeTo is the route that shows a graph.
func (t *tab) routeTo(source query.GraphSource) view.Route {
	mode := ""
	if source.Stored {
		mode = "stored"
	} else {
		source.Function = ""
	}
	if slices.Index(t.Meta().Signatures, source.Signature) == 0 {
		source.Signature = ""
	}
	return t.Route().With("view", mode, "function", source.Function, "signature", source.Signature, "outputs", source.Outputs, "body", source.Bodies)
}

func render(p *view.Page) g.Node {
	if p.Meta() == nil {
		return view.NoGraph(p)
	}
	SyncSizes(p)
	t := current(p)
	if isWaiting := t.followSelection(); isWaiting && t.Picture == nil {
		return g.Group{t.toolbar(), h.Div(h.Class("stage-area"))}
	}
	finder := t.finder()
	result := view.Ask(p, query.Draw, query.DrawParams{Source: t.source, Open: t.open, Find: t.find.typed, Trace: t.shownTrace(), Shade: t.shade()})
	if result.Ready && result.Fresh {
		t.drawing = result.Value
		t.SetPicture(result.Value.Picture)
	}
	switch {
	case result.Err != nil:
		reset := h.A(t.routeTo(query.GraphSource{}).Href(), g.Text("Show the default graph"))
		return g.Group{t.toolbar(), h.Div(h.Class("empty"), view.Failure(result.Err), reset)}
	case t.Picture != nil && len(t.Picture.Boxes) == 0:
		return g.Group{t.toolbar(), t.nothingToDraw()}
	}
	return g.Group{t.toolbar(), t.notes(), h.Div(h.ID("stage-area"), h.Class("stage-area"),
		t.stage(), finder, legend(), h.Div(h.Class("stage-progress"), view.Pending(p, result)),
		h.P(h.ID("stage-voice"), h.Class("unseen"), h.Role("status"), view.Text(t.announcement())))}
}

// drawAhead has the first picture ready by the time that the user turns to it.
func drawAhead(p *view.Page) g.Node {
	if p.Meta() != nil && view.Local[state](p).panes == nil {
		view.AskWhenIdle(p, query.Draw, query.DrawParams{Source: sourceOf(p)})
	}
	return nil
}

func (t *tab) nothingToDraw() g.Node {
	if t.source.Stored {
		return view.Empty("There are no nodes here", "Choose another function.")
	}
	return view.Empty("There are no outputs to draw", "Choose As stored to see every node, and to mark one as an output.")
}

// StageProps is for the dom package's "stage" widget, which paints the picture and follows the pointer.
type StageProps struct {
	Viewer   *picture.Viewer
	OnClick  func(box, chip int, isDouble bool) // either may be picture.None
	OnMoved  func()                             // once the camera has come to rest
	Export   string                             // "svg" or "png", for one render
	FileName string                             // without its ending
	OnFailed func(message string)
}

func (t *tab) stage() g.Node {
	props := StageProps{
		Viewer: t.Viewer, OnMoved: t.Refresh, Export: t.export, FileName: t.fileName(),
		OnClick:  func(box, chip int, isDouble bool) { t.click(box, chip, isDouble); t.Refresh() },
		OnFailed: func(message string) { t.failure = message; t.Refresh() },
	}
	t.export = ""
	return h.Div(t.Widget("stage", stageID, props), h.Class("stage"), h.TabIndex("0"), h.Role("application"),
		h.Aria("roledescription", "graph"), h.Aria("label", "Graph. The arrow keys walk it, and Enter opens a scope."), t.On("keydown", t.onKey))
}

func legend() g.Node {
	entry := func(category ops.Category, name string) g.Node { return h.Li(view.OpMark(category), g.Text(name)) }
	return h.Ul(h.Class("stage-legend wide-only"), h.Aria("label", "Colors"),
		entry(ops.Linear, "Conv, matmul"), entry(ops.Arithmetic, "Arithmetic"), entry(ops.Activation, "Activation"), entry(ops.Other, "Shape, state"),
		entry(ops.Normalization, "Normalization"), entry(ops.Control, "Control, calls"), entry(ops.Reduction, "Pool, reduce"), entry(ops.Input, "Input, files"))
}

func status(p *view.Page) string {
	if p.Meta() == nil {
		return ""
	}
	switch t := current(p); {
	case t.Picture == nil:
		return ""
	case t.source.Stored:
		return plain.Count(t.drawing.Nodes, "node") + "; dashed edges are control dependencies"
	default:
		return plain.Count(t.drawing.Nodes, "node") + "; weights and constants are drawn as chips"
	}
}
