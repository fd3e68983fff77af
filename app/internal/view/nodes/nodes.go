// Package nodes is the tab that lists every node, and the details of a node or function.
package nodes

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core/plain"
)

const listID = "nodes"

func init() {
	view.AddTab(view.Tab{
		ID: "nodes", Title: "Nodes", Number: 4, Applies: view.HasGraph, HomeOf: []query.Kind{query.KindNode, query.KindFunction},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Node"}, {Keys: "Enter", Does: "Show in graph"}, {Keys: "C", Does: "Copy name"}},
		Render: render, Status: status,
		FilterKeys: filterKeys,
		Filter:     func(p *view.Page, typed string) { p.Replace(p.Route().With("filter", typed)) },
	})
}

type state struct {
	typed  view.Addressed
	order  query.Order
	filter query.NodeFilter // as last shown
	shown  int
}

var filterKeys = []string{"filter", "op", "within", "runby"}

// unfiltered is the route to the whole list, from which a link to a part of it starts.
func unfiltered(p *view.Page) view.Route {
	route := p.Route().Tab("nodes")
	for _, key := range filterKeys {
		route[key] = ""
	}
	return route
}

// WithOp is the route to the list of the nodes that have an op.
func WithOp(p *view.Page, op string) view.Route {
	return unfiltered(p).With("op", op)
}

// topLevel stands in the URL for the nodes outside all functions. No function can have that name.
const topLevel = "/"

func currentFilter(p *view.Page) query.NodeFilter {
	s, within := view.Local[state](p), p.Route()["within"]
	s.typed.Sync(p, "filter")
	filter := query.NodeFilter{Text: s.typed.Text, Op: p.Route()["op"], RunBy: p.Route()["runby"], OneBody: within != "", Order: s.order}
	if within != topLevel {
		filter.Function = within
	}
	return filter
}

func render(p *view.Page) g.Node {
	if p.Meta() == nil {
		return view.NoGraph(p)
	}
	s, filter := view.Local[state](p), currentFilter(p)
	if filter != s.filter {
		s.filter = filter
		p.ScrollToTop(listID)
	}
	rows := view.Ask(p, query.Nodes, query.NodesParams{Filter: filter, Window: p.Window(listID), Selected: p.Selection()})
	s.shown = rows.Value.Total
	list := view.List{
		ID: listID, Label: "Nodes", Order: &s.order, Nothing: "No node matches.",
		Enter: func(query.Ref) { p.Go(p.Route().Tab("graph")) },
		Columns: []view.Column{
			{Title: "Name", SortBy: "name"}, {Title: "Op", SortBy: "op"}, {Title: "Function", SortBy: "function", Class: "wide-only muted"},
			{Title: "Stored shape", SortBy: "shape", Class: "wide-only", Fit: "shape"}, {Title: "Device", SortBy: "device", Class: "wide-only muted"},
		},
	}
	isPlain := !p.Model.Format.IsTensorFlow() && p.Meta().Functions == 0
	if isPlain {
		list.Columns = []view.Column{list.Columns[0], list.Columns[1], {Title: "Shape", SortBy: "shape", Class: "wide-only plain-shape", Fit: "shape"}}
	}
	return g.Group{
		toolbar(p, s, filter, view.Pending(p, rows)),
		view.RenderList(p, list, rows.Value, rows.Fresh, func(node query.NodeRow) view.Row {
			cells := []g.Node{view.Found(node.Ref.Name, filter.Text), g.Group{view.OpMark(node.Category), view.Found(node.Op, filter.Text)}}
			if isPlain {
				return view.Row{Ref: node.Ref, Cells: append(cells, view.Exact(node.Shapes))}
			}
			return view.Row{Ref: node.Ref, Cells: append(cells, view.Name(node.Ref.In), view.Exact(node.Shapes), view.Found(node.Device, filter.Text))}
		}),
		g.Iff(p.Selection().Kind == query.KindNode, func() g.Node { return values.Area(p) }),
	}
}

func toolbar(p *view.Page, s *state, filter query.NodeFilter, pending g.Node) g.Node {
	remove := func(key, label, value string) g.Node {
		return g.Iff(value != "", func() g.Node {
			return p.Button(func() { p.Go(p.Route().With(key, "")) }, h.Class("chosen"), h.Title("Remove this filter"),
				view.Muted(label), view.Name(value), view.Icon("close"))
		})
	}
	var places g.Node
	if p.Meta().Functions > 0 && filter.Function == "" {
		choices := []view.Choice{{Label: "Everywhere"}, {Value: topLevel, Label: "Top level"}}
		places = p.Segments("Where", p.Route()["within"], choices, func(within string) { p.Go(p.Route().With("within", within)) })
	}
	return view.Toolbar(p.Filter("Filter names, ops and devices", &s.typed.Text, listID), places,
		remove("within", "Function", filter.Function), remove("op", "Op", filter.Op), remove("runby", "Run by", filter.RunBy), view.Spacer(), pending)
}

func status(p *view.Page) string {
	meta := p.Meta()
	if meta == nil {
		return ""
	}
	text := plain.Count(meta.Nodes, p.Model.About.Node)
	if shown := view.Local[state](p).shown; shown != meta.Nodes {
		text = plain.Number(shown) + " of " + text
	}
	return text + ", " + plain.Count(meta.Functions, p.Model.About.Function)
}
