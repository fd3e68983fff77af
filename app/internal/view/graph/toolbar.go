package graph

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func (t *tab) toolbar() g.Node {
	mode := "computation"
	if t.source.Stored {
		mode = "stored"
	}
	modes := []view.Choice{{Value: "computation", Label: "Computation"}, {Value: "stored", Label: "As stored"}}
	if !hasComputation(t.Page) {
		modes = modes[1:]
	}
	return g.Group{view.Toolbar(t.picker(), t.crumbs(), t.Segments("View", mode, modes, t.setMode),
		t.Button(t.collapse, h.Class("wide-only"), g.Text("Collapse all")), t.costButton(), ZoomControls(t.Page, t.Viewer), t.exportMenu()), t.costControls()}
}

// setMode keeps a selected node in view, if the other mode draws it.
func (t *tab) setMode(mode string) {
	source := t.source.Outermost()
	if source.Stored = mode == "stored"; source.Stored == t.source.Stored {
		return
	}
	if ref := t.Selection(); ref.Kind == query.KindNode {
		source.Function = ref.In
	} else if t.source.Bodies != "" {
		source.Function = t.drawing.Function
	}
	t.Go(t.routeTo(source))
}

func (t *tab) picker() g.Node {
	source := t.source.Outermost()
	if source.Stored {
		names := view.Ask(t.Page, query.FunctionNames, query.None{}).Value
		if source.Function != "" && !slices.Contains(names, source.Function) {
			names = append(slices.Clip(names), source.Function)
		}
		return t.Select("Function", source.Function, append([]view.Choice{{Label: "Top level"}}, choices(names)...), func(name string) {
			source.Function = name
			t.Go(t.routeTo(source))
		})
	}
	var signatures g.Node
	if source.Signature != "" {
		signatures = t.Select("Signature", source.Signature, choices(t.Meta().Signatures), func(key string) {
			source.Signature = key
			t.Go(t.routeTo(source))
		})
	}
	return g.Group{signatures, t.outputsMenu()}
}

func choices(names []string) []view.Choice {
	list := make([]view.Choice, len(names))
	for i, name := range names {
		list[i] = view.Choice{Value: name, Label: name}
	}
	return list
}

// crumbs lead back from a body, and from the selection to the scopes around it.
func (t *tab) crumbs() g.Node {
	const maxCrumbs = 3 // beyond which only bodies are listed
	var crumbs []g.Node
	add := func(name string, action func()) {
		crumbs = append(crumbs, h.Li(view.Icon("right"), t.Button(action, h.Class("link"), view.Name(name))))
	}
	scopes := t.scopesAroundCursor()
	if bodies := t.drawing.Crumbs; len(bodies) > 0 {
		add("outermost graph", func() { t.leave(bodies[0]) })
		for i, crumb := range bodies[:len(bodies)-1] {
			add(crumb.Name, func() { t.leave(bodies[i+1]) })
		}
		crumbs = append(crumbs, h.Li(view.Icon("right"), h.Aria("current", "location"), view.Name(bodies[len(bodies)-1].Name)))
	} else if t.drawing.Inlined > 0 && len(scopes) == 0 {
		stored := t.source
		stored.Stored = true
		crumbs = append(crumbs, h.Li(view.Icon("right"),
			h.A(t.routeTo(stored).Href(), h.Title("Show them as stored"), g.Text(plain.Count(t.drawing.Inlined, "inlined call")))))
	}
	if t.drawing.Outer != "" && len(crumbs)+len(scopes) < maxCrumbs {
		add(t.drawing.Outer, whenShown(t.Viewer, fit))
	}
	for _, scope := range scopes[max(len(scopes)+min(len(crumbs)-maxCrumbs, 0), 0):] {
		add(t.Picture.Boxes[scope].Title, func() { t.walkTo(scope) })
	}
	return h.Ol(h.Class("crumbs"), h.Aria("label", "Where you are"), g.Group(crumbs))
}

// scopesAroundCursor lists the open ones, from the outside in.
func (t *tab) scopesAroundCursor() (scopes []int) {
	for box := t.Selected(); box != picture.None; box = t.Picture.Boxes[box].Parent {
		if t.Picture.Boxes[box].Kind == picture.Open {
			scopes = slices.Insert(scopes, 0, box)
		}
	}
	return scopes
}

// collapse keeps the scope around the selection in view.
func (t *tab) collapse() {
	if scopes := t.scopesAroundCursor(); len(scopes) > 0 {
		t.Hold(t.Picture.Boxes[scopes[0]].ID)
	}
	t.open = []int{}
}

// whenShown guards an action that needs a picture on screen.
func whenShown(v *picture.Viewer, action func(*picture.Viewer)) func() {
	return func() {
		if v.Zoom > 0 {
			action(v)
		}
	}
}

func fit(v *picture.Viewer) { v.Fit(v.Picture, v.Picture.Bounds()) }

func frame(v *picture.Viewer) {
	if box := v.Selected(); box != picture.None {
		v.Fit(v.Picture, v.Picture.Boxes[box].Rect)
	} else {
		fit(v)
	}
}

// ZoomControls are the buttons and keys that zoom any stage.
func ZoomControls(p *view.Page, v *picture.Viewer) g.Node {
	const step = 1.25
	button := func(text, label, keys string, action func(*picture.Viewer)) g.Node {
		return p.Button(whenShown(v, action), h.Title(label), h.Aria("label", label), view.Shortcut(keys), g.Text(text))
	}
	percent := "100%"
	if v.Zoom > 0 {
		percent = strconv.Itoa(max(int(100*v.Zoom+0.5), 1)) + "%"
	}
	return g.Group{
		h.Div(h.Class("segments zoom"), h.Role("group"), h.Aria("label", "Zoom"),
			button("−", "Zoom out", "-", func(v *picture.Viewer) { v.ZoomBy(1 / step) }),
			button(percent, percent+"; reset the zoom", "", func(v *picture.Viewer) { v.ZoomBy(1 / v.Zoom) }),
			button("+", "Zoom in", "+ =", func(v *picture.Viewer) { v.ZoomBy(step) }),
			button("Fit", "Fit", "0", fit)),
		p.Button(whenShown(v, frame), g.Attr("hidden"), view.Shortcut("f"), g.Text("Frame")),
	}
}

// notes say what is highlighted, and what could not be shown or done.
func (t *tab) notes() g.Node {
	note := func(icon, text, label string, action func(), attributes ...g.Node) g.Node {
		return h.P(h.Class("note"), view.Icon(icon), h.Span(view.Text(text)), t.Button(action, h.Class("link"), g.Group(attributes), g.Text(label)))
	}
	var notes g.Group
	if shown := t.shownTrace(); shown != nil {
		side := map[picture.Direction]string{picture.Up: " upstream of ", picture.Down: " downstream of "}[shown.Direction]
		text := "Highlighted here: " + plain.Count(t.drawing.Traced, "node") + side + t.trace.name + "."
		notes = append(notes, note("info", text, "End the trace", func() { t.trace = trace{} }, view.Shortcut("Escape")))
	}
	if !hasComputation(t.Page) && t.source.Function == "" && t.source.Bodies == "" {
		notes = append(notes, h.P(h.Class("note"), view.Icon("info"), g.Text("This model has no signatures. Choose a function to see what it computes.")))
	}
	if t.standIn {
		notes = append(notes, note("info", "The selected node only passes a value on, so the nearest op is marked.", "Show it as stored", func() { t.setMode("stored") }))
	}
	if t.saved != nil {
		notes = append(notes, t.frozenNote())
	}
	if t.failure != "" {
		notes = append(notes, note("error", t.failure, "Dismiss", func() { t.failure = "" }))
	}
	return h.Div(h.Class("stage-notes"), h.Div(h.Role("status"), notes))
}
