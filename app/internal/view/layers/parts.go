package layers

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/core/summary"
)

func init() {
	view.Add(view.OverviewFigures, 30, figures)
	view.Add(view.PanelActions, 30, showInGraph)
	view.Add(view.PanelSections, 3, layerCost)
}

// figures leaves a very large graph uncounted until its Layers are asked for.
func figures(p *view.Page) g.Node {
	source, exists := graph.Computation(p)
	if !exists || p.Model.IsHuge() {
		return nil
	}
	result := view.AskWhenIdle(p, query.Costs, source)
	totals, remark := result.Value, "by layer"
	if totals.OpenInput != "" {
		remark = "type the sizes"
	} else if len(totals.Inputs) == 1 {
		remark = "for " + totals.Inputs[0]
	}
	figure := func(measure query.Measure, title string, more g.Node) g.Node {
		return h.Div(h.Class(string(measure)+"-figure"), h.Dt(g.Text(title)),
			h.Dd(g.If(result.Ready, g.Group{h.Strong(g.Text(total(measure, totals) + " ")), more}), g.If(!result.Ready, h.Strong(view.Muted("…")))))
	}
	return g.Group{figure(query.MACs, "Multiply-adds", h.A(p.Route().Tab(tabID).Href(), g.Text(remark))), figure(query.Activations, "Activations", nil)}
}

func isLayer(ref query.Ref) bool { return ref.Kind == query.KindNode || ref.Kind == query.KindScope }

func showInGraph(p *view.Page) g.Node {
	return g.If(p.Tab().ID == tabID && isLayer(p.Selection()), p.Button(func() { p.Reveal(inGraph(p)) }, g.Text("Show in graph")))
}

func layerCost(p *view.Page) g.Node {
	source, exists := graph.Computation(p)
	if !exists || !isLayer(p.Selection()) || p.Tab().ID != tabID && !graph.ShowsCost(p) {
		return nil
	}
	cost := view.Ask(p, query.CostOfLayer, query.BoxParams{Source: source, Ref: p.Selection()}).Value
	if cost == nil {
		return nil
	}
	facts := g.Group{view.Fact("Layer", view.Mono(cost.Title)), view.Fact("Output", view.Exact(cost.Shape))}
	for _, column := range measures {
		facts = append(facts, view.Fact(column.title, g.Text(spell(column.Measure, cost.CostRow)+" "), view.Muted(summary.Share(column.Of(cost.Cost), column.Of(cost.Totals)))))
	}
	weights := g.Map(cost.Weights.Items, func(weight query.Hit) g.Node {
		return h.Li(p.Link(weight.Ref, weight.Name), h.Span(h.Class("muted"), view.Exact(weight.Detail)))
	})
	return view.Section("Cost", view.Muted("for one call"), view.Facts(facts),
		g.If(cost.Weights.Total > 0 && p.Selection().Kind == query.KindNode,
			g.Group{h.Ul(h.Class("pairs layer-weights"), weights), view.More(cost.Weights.Total, len(cost.Weights.Items), "weight")}))
}
