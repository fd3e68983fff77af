package health

import (
	"cmp"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/nodes"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
)

const listID = "findings"

var severityNames = map[check.Severity]string{check.Error: "Error", check.Warning: "Warning", check.Info: "Note"}

func findings(p *view.Page, found *query.HealthSummary) g.Node {
	if found.Errors+found.Warnings+found.Notes == 0 {
		return nil
	}
	rows := view.Ask(p, query.Findings, query.FindingsParams{
		HealthParams: params(p), Severity: view.Local[state](p).severity, Window: p.Window(listID), Selected: p.Selection(),
	})
	list := view.List{
		ID: listID, Label: "Findings", Nothing: "There are none of this severity.",
		Columns: []view.Column{
			{Title: "Subject", Class: "finding-subject"}, {Title: "Severity and code", Class: "finding-code muted"},
			{Title: "Where", Class: "finding-place"}, {Title: "Message", Class: "finding-message"},
		},
		Enter: func(ref query.Ref) {
			for _, row := range rows.Value.Rows {
				if row.Ref == ref && !row.First.Ref.IsZero() {
					visit(p, row)
				}
			}
		},
	}
	const few = 4
	class := "health-findings"
	if rows.Value.Total > few {
		class += " many"
	}
	return h.Div(h.Class(class), view.RenderList(p, list, rows.Value, rows.Fresh, func(row query.FindingRow) view.Row {
		return view.Row{Ref: row.Ref, Cells: []g.Node{
			g.Group{view.Icon(string(row.Severity)), subject(row)},
			g.Group{g.Text(severityNames[row.Severity]), h.Code(h.Class("wide-only"), g.Text(string(row.Code)))},
			placeLink(p, row), h.Span(view.Text(row.Message)),
		}}
	}))
}

func subject(row query.FindingRow) g.Node {
	if row.Ref.Name == "" {
		return h.Span(g.Text(row.Code.Title()))
	}
	return view.Name(checkpoint.ShortKey(row.Name))
}

// routeTo leads to a place, in the meta graph that has it.
func routeTo(p *view.Page, place query.Place) view.Route {
	route := p.To(place.Ref)
	if place.Meta >= 0 && place.Meta != p.MetaIndex() {
		route = route.With("meta", strconv.Itoa(place.Meta))
	}
	return route
}

// allNodes leads to the list of the nodes that have a finding's op.
func allNodes(p *view.Page, row query.FindingRow) view.Route {
	return nodes.WithOp(p, row.Op).With("meta", routeTo(p, row.First)["meta"]).Select(row.First.Ref)
}

func visit(p *view.Page, row query.FindingRow) {
	if len(row.Position) > 0 {
		values.ShowNonFinite(p, row.First.Ref)
	} else {
		p.Go(routeTo(p, row.First))
	}
}

func placeLink(p *view.Page, row query.FindingRow) g.Node {
	if row.First.Ref.IsZero() {
		return nil
	}
	if len(row.Position) > 0 {
		return p.Button(func() { visit(p, row) }, h.Class("link"), h.TabIndex("-1"), g.Text("Go to "+row.Position.String()))
	}
	labels := map[query.Kind]string{query.KindKey: "Show values", query.KindSignature: "Show ports", query.KindObject: "Show layer"}
	route, label := routeTo(p, row.First), cmp.Or(labels[row.First.Ref.Kind], plain.Count(row.Count, p.Model.About.Node))
	if row.Op != "" && row.Count > 1 {
		route = allNodes(p, row)
	}
	return h.A(route.Href(), h.TabIndex("-1"), g.Text(label))
}
