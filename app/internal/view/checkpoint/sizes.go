package checkpoint

import (
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

func init() {
	view.Add(view.OverviewFigures, 0, parameters)
	view.Add(view.OverviewCards, 20, sizeCard)
}

func parameters(p *view.Page) g.Node {
	sizes, remark := view.Ask(p, query.SizeByRole, query.None{}).Value, ""
	switch {
	case sizes.InConstants:
		remark = "in constants"
	case sizes.Parameters == 0:
		return nil
	case slices.ContainsFunc(sizes.Shares, func(share weights.Share) bool { return share.Role == weights.SecondCopy }):
		remark = "stored twice"
	}
	return view.Figure("Parameters", plain.Number(sizes.Parameters), remark)
}

func swatch(role weights.Role, attributes ...g.Node) g.Node {
	return h.Span(h.Class("swatch role-"+string(role)), g.Group(attributes))
}

func totalBytes(shares []weights.Share) (total float64) {
	for _, share := range shares {
		total += float64(share.Bytes)
	}
	return max(total, 1)
}

func roleBar(shares []weights.Share) g.Node {
	return h.Div(h.Class("role-bar"), h.Aria("hidden", "true"), g.Map(shares, func(share weights.Share) g.Node {
		return swatch(share.Role, h.Title(share.Role.Title()), view.Style(fmt.Sprintf("flex-grow:%.2f", 100*float64(share.Bytes)/totalBytes(shares))))
	}))
}

func percent(share weights.Share, all []weights.Share) string {
	if part := 100 * float64(share.Bytes) / totalBytes(all); part >= 0.05 {
		return fmt.Sprintf("%.1f%%", part)
	}
	return "<0.1%"
}

func sizeCard(p *view.Page) g.Node {
	shares := view.Ask(p, query.SizeByRole, query.None{}).Value.Shares
	if len(shares) == 0 {
		return nil
	}
	return view.Section("Size by role", g.Group{view.Spacer(), h.A(p.Route().Tab(tabID).Href(), g.Text("Open "+p.Model.About.Store))}, roleBar(shares),
		h.Ul(h.Class("role-list"), g.Map(shares, func(share weights.Share) g.Node {
			return h.Li(swatch(share.Role), h.Span(g.Text(share.Role.Title())),
				h.Span(h.Class("num"), g.Text(plain.Bytes(share.Bytes))), h.Span(h.Class("num muted"), g.Text(percent(share, shares))))
		})), g.Iff(shares[0].Role == weights.Graph && p.Meta() != nil && p.Model.Format.IsTensorFlow(), func() g.Node { return graphBulk(p) }))
}

// graphBulk is for a model that is mostly graph.
func graphBulk(p *view.Page) g.Node {
	bulk := view.AskWhenIdle(p, query.GraphBulk, query.None{}).Value
	row := func(label string, name g.Node, size string) g.Node {
		return h.Li(view.Muted(label), h.Span(h.Class("grow"), name), h.Span(h.Class("num"), g.Text(size)))
	}
	return h.Ul(h.Class("rows graph-bulk"),
		g.If(bulk.FunctionBytes > 0, row("In the graph", g.Text(plain.Count(p.Meta().Functions, "function")), plain.Bytes(bulk.FunctionBytes))),
		g.Map(bulk.Largest, func(hit query.Hit) g.Node {
			return row("Largest "+string(hit.Ref.Kind), p.Link(hit.Ref, hit.Name), hit.Detail)
		}))
}

// roleStrip is the size by role in one line, where a click on a role lists its keys.
func roleStrip(p *view.Page, sizes query.Sizes) g.Node {
	s := view.Local[state](p)
	return h.Div(h.Class("role-strip"), h.Role("group"), h.Aria("label", "Size by role"), roleBar(sizes.Shares),
		h.Div(h.Class("role-legend"), g.Map(sizes.Shares, func(share weights.Share) g.Node {
			label := g.Group{swatch(share.Role), g.Text(share.Role.Title()), view.Muted(plain.Bytes(share.Bytes))}
			if share.Tensors == 0 || !p.Model.HasKeys {
				return h.Span(label)
			}
			isChosen := s.filter.Role == share.Role
			return p.Button(func() {
				if s.filter.Role = share.Role; isChosen {
					s.filter.Role = ""
				}
			}, h.Class("bare"), view.Flag("pressed", isChosen), label)
		})))
}
