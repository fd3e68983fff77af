// Package layers is the tab that lists what each layer costs.
package layers

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/summary"
)

const tabID = "layers"

func init() {
	view.AddTab(view.Tab{
		ID: tabID, Title: "Layers", Number: 9, Applies: hasLayers, AlsoShows: []query.Kind{query.KindNode, query.KindScope},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Layer"}, {Keys: "← →", Does: "Fold"}, {Keys: "Enter", Does: "Show in graph"}},
		Render: render, Status: status,
	})
}

func hasLayers(p *view.Page) bool {
	_, exists := graph.Computation(p)
	return exists
}

type state struct {
	filter  string
	isFlat  bool
	order   query.Order
	closed  []string
	listing query.LayerListing // as last shown
}

func render(p *view.Page) g.Node {
	if p.Meta() == nil {
		return view.NoGraph(p)
	}
	graph.SyncSizes(p)
	source, exists := graph.Computation(p)
	if !exists {
		return view.Empty("This model has no signatures", "So there is no call to count. Save it again with tf.saved_model.save(model, path, signatures=…).")
	}
	s := view.Local[state](p)
	listing := query.LayerListing{Source: source, Filter: s.filter, IsFlat: s.isFlat || s.filter != "", Order: s.order}
	if listing.Filter != s.listing.Filter || listing.IsFlat != s.listing.IsFlat || source.Signature != s.listing.Source.Signature {
		p.ScrollToTop(tabID)
	}
	s.listing = listing
	rows := view.Ask(p, query.LayerCosts, query.LayersParams{LayerListing: listing, Closed: s.closed, Window: p.Window(tabID), Selected: p.Selection()})
	totals := view.Ask(p, query.Costs, source)
	if !rows.Ready || rows.Err != nil {
		return g.Group{s.toolbar(p, nil), view.Pending(p, rows)}
	}
	list := view.List{
		ID: tabID, Label: "Layers", Order: &s.order, Tree: !listing.IsFlat, Nothing: "No layer matches.",
		Enter:   func(query.Ref) { p.Reveal(inGraph(p)) },
		Columns: []view.Column{{Title: "Layer", SortBy: "name"}, {Title: "Kind", SortBy: "kind", Class: "layer-kind"}, {Title: "Output shape", Class: "layer-shape", Fit: "shape"}},
	}
	if s.filter == "" {
		list.Nothing = "The outputs need no computation."
	}
	for _, column := range measures {
		list.Columns = append(list.Columns,
			view.Column{Title: column.title, SortBy: string(column.Measure), Class: "num layer-" + string(column.Measure), Fit: string(column.Measure), LargestFirst: true})
	}
	return g.Group{
		s.toolbar(p, rows.Value.Groups), g.If(totals.Ready, totalsStrip(p, totals.Value)),
		h.Div(h.Class("layer-list"), view.RenderList(p, list, rows.Value.Rows, rows.Fresh, func(layer query.CostRow) view.Row {
			return s.row(layer, rows.Value.Largest, totals.Value.Cost)
		})),
	}
}

func inGraph(p *view.Page) view.Route { return p.Route().Tab("graph").With("view", "") }

var measures = []struct {
	query.Measure
	title string
}{{query.Parameters, "Parameters"}, {query.MACs, "Multiply-adds"}, {query.Activations, "Activations"}}

// spell marks an amount that leaves something out.
func spell(measure query.Measure, layer query.CostRow) string {
	amount := measure.Of(layer.Cost)
	return summary.Partial(measure.Spell(amount), amount, measure == query.MACs && layer.IsUncounted || measure == query.Activations && layer.IsUnsized)
}

func (s *state) row(layer query.CostRow, largest, totals summary.Cost) view.Row {
	row := view.Row{Ref: layer.Ref, Depth: layer.Depth, Expanded: layer.IsOpen, Cells: []g.Node{
		view.Found(layer.Title, s.filter), g.Group{view.OpMark(layer.Category), view.Found(layer.Kind, s.filter)}, view.Exact(layer.Shape),
	}}
	barClass := "layer-bar"
	if layer.Layers > 0 { // its bar is its share of all, since it would dwarf those of the layers
		largest, barClass = totals, "layer-bar of-group"
		row.Cells[0], row.Cells[1] = h.Span(h.Class("keys-group"), view.Name(layer.Title+"/")), view.Muted(plain.Count(layer.Layers, "row"))
		row.Toggle = func() {
			if s.closed = slices.DeleteFunc(slices.Clone(s.closed), func(scope string) bool { return scope == layer.Scope }); layer.IsOpen {
				s.closed = append(s.closed, layer.Scope)
			}
		}
	}
	for _, column := range measures {
		amount, text := column.Of(layer.Cost), spell(column.Measure, layer)
		row.Cells = append(row.Cells, view.ExactAs(text, g.Group{
			h.Span(g.If(amount == 0, h.Class("muted")), g.Text(text)),
			h.Span(h.Class(barClass), g.If(amount > 0, g.Group{
				h.Title(summary.Share(amount, column.Of(totals)) + " of all"), view.Bar(float64(amount) / float64(max(amount, column.Of(largest)))),
			})),
		}))
	}
	return row
}

func (s *state) toolbar(p *view.Page, groups []string) g.Node {
	source, _ := graph.Computation(p)
	mode := "tree"
	if s.isFlat {
		mode = "flat"
	}
	fold, folded := "Collapse all", groups
	if len(s.closed) > 0 {
		fold, folded = "Expand all", nil
	}
	return view.Toolbar(
		p.Filter("Filter layers and kinds", &s.filter, tabID), graph.SignaturePicker(p),
		g.If(len(groups) > 0 || s.listing.IsFlat, p.Segments("View", mode, []view.Choice{{Value: "tree", Label: "Tree"}, {Value: "flat", Label: "Flat"}}, func(mode string) { s.isFlat = mode == "flat" })),
		g.If(len(groups) > 0, p.Button(func() { s.closed = folded }, h.Class("wide-only"), g.Text(fold))),
		graph.SizeFields(p), view.Spacer(),
		p.Button(func() { view.Save(p, p.Model.Name+"-layers.csv", 0, query.LayerTable, source) }, view.Icon("download"), g.Text("Export CSV")))
}

func total(measure query.Measure, totals query.CostTotals) string {
	lacks := map[query.Measure]bool{query.Parameters: totals.LacksWeights, query.MACs: totals.LacksMACs, query.Activations: totals.LacksOutputs}
	return summary.Partial(measure.Spell(measure.Of(totals.Cost)), measure.Of(totals.Cost), lacks[measure])
}

func totalsStrip(p *view.Page, totals query.CostTotals) g.Node {
	var figures g.Group
	for _, column := range measures {
		figures = append(figures, h.Span(view.Muted(column.title), h.Strong(g.Text(total(column.Measure, totals))),
			h.A(graph.Shaded(p, column.Measure).Href(), h.Aria("label", "Shade the graph by "+column.title), g.Text("in the graph"))))
	}
	note := func(icon, text string) g.Node { return h.P(h.Class("note"), view.Icon(icon), h.Span(view.Text(text))) }
	return h.Div(h.Class("layer-totals"), h.Div(figures),
		g.If(totals.OpenInput != "", note("info", "Type the sizes of "+totals.OpenInput+" above, to count what depends on them.")),
		g.Map(totals.Notes, func(text string) g.Node { return note("warning", text) }))
}

func status(p *view.Page) string {
	source, exists := graph.Computation(p)
	if !exists {
		return ""
	}
	if totals := view.Ask(p, query.Costs, source); totals.Ready {
		return plain.Count(totals.Value.Rows, "row") + ", for one call; only matrix products and convolutions have multiply-adds"
	}
	return ""
}
