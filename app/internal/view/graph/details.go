package graph

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.Describe(query.KindScope, func(_ *view.Page, ref query.Ref) view.Heading { return view.Heading{Label: "Scope", Name: ref.Name} })
	view.Add(view.PanelActions, 30, actions)
	view.Add(view.PanelSections, 5, scopeContents)
	view.Add(view.PanelSections, 6, xlaModule)
}

// actions are what can be done with the selection while the graph is on screen.
func actions(p *view.Page) g.Node {
	if p.Meta() == nil || p.Tab().ID != tabID {
		return nil
	}
	t := current(p)
	at := t.Selected()
	if at == picture.None {
		return t.markButton()
	}
	box := &t.Picture.Boxes[at]
	trace := func(direction picture.Direction, label, title, key string) g.Node {
		isOn := t.isTracing(box, direction)
		return t.Button(func() { t.toggleTrace(box, direction) }, view.Flag("pressed", isOn), h.Class("trace"), h.Title(title), view.Shortcut(key), g.Text(label))
	}
	buttons := g.Group{trace(picture.Up, "Trace up", "Highlight all that feeds it", "["), trace(picture.Down, "Trace down", "Highlight all that it feeds", "]")}
	for i, name := range t.drawing.Targets[box.ID].Bodies {
		buttons = append(buttons, t.Button(func() { t.enter(box.ID, i) }, view.Text("Open "+picture.Shorten(name, 36))))
	}
	return append(buttons, t.markButton())
}

func scopeContents(p *view.Page) g.Node {
	if p.Meta() == nil || p.Selection().Kind != query.KindScope {
		return nil
	}
	result := view.Ask(p, query.ScopeContents, query.BoxParams{Source: sourceOf(p), Ref: p.Selection()})
	c := result.Value
	if c.Nodes == 0 {
		return g.If(result.Fresh, h.Section(h.P(h.Class("muted"), g.Text("The graph that is drawn has no such scope."))))
	}
	weights := g.Map(c.Weights, func(weight query.Hit) g.Node {
		return h.Li(p.Link(weight.Ref, weight.Name), h.Span(h.Class("muted"), view.Exact(weight.Detail)))
	})
	ops := g.Map(c.Ops, func(op query.OpTally) g.Node {
		return h.Li(h.Span(view.OpMark(op.Category), view.Mono(op.Op)), h.Span(h.Class("num muted"), g.Text(plain.Number(op.Count))))
	})
	return g.Group{
		g.If(c.WeightCount > 0, view.Section("Weights", view.Muted(plain.Count(c.WeightValues, "parameter")),
			h.Ul(h.Class("pairs"), weights), view.More(c.WeightCount, len(c.Weights), "weight"))),
		view.Section("Ops", view.Muted(plain.Count(c.Nodes, "node")), h.Ul(h.Class("pairs"), ops), view.More(c.OpCount, len(c.Ops), "op")),
	}
}

func xlaModule(p *view.Page) g.Node {
	if p.Selection().Kind != query.KindNode {
		return nil
	}
	module := view.Ask(p, query.XLAModuleOf, p.Selection()).Value
	if module == nil {
		return nil
	}
	return view.Section("What it holds", nil,
		h.P(g.Text("A StableHLO program of "+plain.Bytes(module.Size)+", as JAX exports. XLA compiles it when the model runs.")),
		g.If(module.Obstacle != "", h.P(view.Text("Its ops are not drawn, since the module "+module.Obstacle+"."))),
		view.Facts(
			g.If(module.Main != "", view.Fact("Program", p.Link(query.FunctionRef(module.Main), "main"), view.Muted(plain.Count(module.Ops, "op")+" in all"))),
			g.If(module.Producer != "", view.Fact("Written by", view.Text(module.Producer))),
			view.Fact("Call version", g.Text(strconv.FormatInt(module.Version, 10))),
			g.If(len(module.Platforms) > 0, view.Fact("Platforms", view.Text(strings.Join(module.Platforms, ", ")))),
			view.Fact("Results", view.Mono(strings.Join(module.Results, ", ")))))
}
