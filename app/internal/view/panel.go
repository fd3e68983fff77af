package view

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

type panelState struct {
	closed     bool      // until the selection changes
	closedOver query.Ref // the selection then
	raised     bool      // on a narrow screen, where it lies at the bottom
}

// Resizer is the draggable edge of a pane whose size is the CSS variable of that name, in
// pixels. Side is "left" or "top": where on the pane the edge lies. The size is remembered.
func (p *Page) Resizer(variable, side, label string) g.Node {
	orientation := map[string]string{"left": "vertical", "top": "horizontal"}[side]
	return h.Div(p.Widget("resizer", "resize-"+variable, ResizerProps{variable, side == "top"}), h.Class("resizer resizer-"+side),
		h.Role("separator"), h.TabIndex("0"), h.Aria("label", label), h.Aria("orientation", orientation))
}

// ResizerProps is for the dom package's "resizer" widget.
type ResizerProps struct {
	Variable string
	OnTop    bool
}

func (p *Page) panel() g.Node {
	state, selection := Local[panelState](p), p.Selection()
	if state.closed && selection != state.closedOver && !selection.IsZero() {
		state.closed = false
	}
	toggle := func() { state.closed, state.closedOver = !state.closed, selection }
	if state.closed {
		return h.Div(h.Class("panel-closed"), p.IconButton("left", "Show the details", toggle, Shortcut("d")))
	}
	heading, body := Heading{Label: "Files", Name: p.Model.Name}, p.files()
	if !selection.IsZero() {
		heading = Heading{Label: string(selection.Kind), Name: selection.Name}
		if describe := headings[selection.Kind]; describe != nil {
			heading = describe(p, selection)
		}
		if links := p.Links(); links.Err != nil && links.Err.Kind == fault.Missing { // as after Back to another model's selection
			heading.Under, body = nil, h.Section(h.P(h.Class("muted"), Text(links.Err.Error())))
		} else {
			body = g.Group{p.linked(links), p.Parts(PanelSections)}
		}
	}
	class := "panel"
	if state.raised {
		class += " raised"
	}
	return h.Div(h.Class(class), p.Resizer("panel-width", "left", "Width of the details"),
		p.Button(func() { state.raised = !state.raised }, h.Class("panel-handle"), Flag("expanded", state.raised),
			Muted(heading.Label), Name(heading.Name), h.Span(h.Class("accent"), g.Text("Details"), Icon("up"))),
		h.Div(h.Class("panel-content"), p.Widget("scroller", "details", selection), h.TabIndex("0"), h.Role("region"), h.Aria("label", "Selection"),
			p.panelHead(heading, toggle), body))
}

func (p *Page) panelHead(heading Heading, toggle func()) g.Node {
	isSelection := !p.Selection().IsZero()
	return h.Section(h.Class("panel-head"),
		h.Div(h.Class("section-head"), Muted(heading.Label), Spacer(),
			p.IconButton("left", "Back", func() { p.Step(-1) }, g.If(!isSelection, g.Attr("hidden"))),
			p.IconButton("right", "Forward", func() { p.Step(1) }),
			p.IconButton("close", "Hide the details", toggle, Shortcut("d"))),
		h.P(h.Class("panel-name"), Mono(heading.Name), p.CopyButton("the name", heading.Name, Shortcut("c"))), heading.Under,
		g.Iff(isSelection, func() g.Node {
			return g.Group{
				h.Div(h.Class("buttons"), p.Parts(PanelActions)),
				p.Button(func() { p.Go(p.route.Select(query.Ref{})) }, g.Attr("hidden"), Shortcut("Escape"), g.Text("Clear")),
			}
		}))
}

func (p *Page) files() g.Node {
	paths := make([]string, len(p.Model.Files))
	for i, file := range p.Model.Files {
		paths[i] = file.Path
	}
	rows := make(g.Group, len(paths))
	for i, choice := range PathChoices(paths) {
		rows[i] = h.Li(Name(choice.Label), h.Span(h.Class("num muted"), g.Text(plain.Bytes(p.Model.Files[i].Size))))
	}
	return g.Group{
		Section("Files", Muted(plain.Bytes(p.Model.Size)), h.Ul(h.Class("pairs"), rows), More(p.Model.FileCount, len(paths), "file")),
		h.Section(h.P(h.Class("muted"), g.Text("Select a signature, node, key or object to see what it is linked to."))),
	}
}

// Links leads from the selection to the other views of the same thing.
func (p *Page) Links() Result[query.Stops] {
	if p.Selection().IsZero() {
		return Result[query.Stops]{}
	}
	return Ask(p, query.Links, p.Selection())
}

// carriedTo is the route to a tab, with the selection turned into something that the tab shows.
func (p *Page) carriedTo(tab *Tab) Route {
	route, known := p.route.Tab(tab.ID), Local[knownStops](p)
	if tab.shows(p.Selection().Kind) || known.of != p.Selection() {
		return route
	}
	for _, stop := range known.stops {
		if stop.Tab == tab.ID && !stop.Ref.IsZero() && !stop.IsMany {
			return route.Select(stop.Ref)
		}
	}
	return route
}

type knownStops struct {
	of    query.Ref
	stops query.Stops
}

func (p *Page) linked(links Result[query.Stops]) g.Node {
	if links.Fresh {
		*Local[knownStops](p) = knownStops{p.Selection(), links.Value}
	}
	if len(links.Value) == 0 {
		return g.Iff(links.Err != nil, func() g.Node { return h.Section(Failure(links.Err)) })
	}
	return Section("Linked", Muted("In tab"), h.Ol(h.Class("stops"), g.Map(links.Value, func(stop query.Stop) g.Node {
		text, tab := h.Span(h.Class("stop-text"), h.Title(shown(stop.Text)), Text(stop.Text)), findTab(stop.Tab)
		if stop.IsName {
			text = Name(stop.Text)
		}
		switch {
		case stop.Ref.IsZero() && tab != nil && tab.Applies != nil && !tab.Applies(p):
			return nil
		case stop.Ref.IsZero() || tab == nil:
			return h.Li(h.Span(g.Text(stop.Label)), h.Span(h.Class("muted"), text))
		case stop.IsHere:
			return h.Li(h.Class("here"), h.Span(g.Text(stop.Label)), h.Span(text))
		}
		return h.Li(h.Span(g.Text(stop.Label)), h.A(p.route.Tab(tab.ID).Select(stop.Ref).Href(), text), h.Kbd(g.Text(strconv.Itoa(tab.Number))))
	})))
}
