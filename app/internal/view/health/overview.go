package health

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
)

func overviewLead(p *view.Page) g.Node {
	found := glance(p)
	switch {
	case !found.Ready:
		return nil
	case found.Value.Errors+found.Value.Warnings > 0:
		return h.A(p.Route().Tab(tabID).Href(), g.Text(found.Value.Verdict.Headline+"."))
	case !found.Value.Complete:
		return g.Text("The weights are not checked yet.")
	case p.Model.HasChecksums:
		return g.Text("All files are present and every checksum matches.")
	}
	return g.Text(found.Value.Verdict.Headline + ".")
}

func overviewCard(p *view.Page) g.Node {
	const maxRows = 5
	result, health := glance(p), p.Route().Tab(tabID)
	found, open := result.Value, g.Group{view.Spacer(), h.A(health.Href(), g.Text("Open Health"))}
	if !result.Ready {
		return view.Section("Findings", g.Group{view.Muted("not checked yet"), open}, view.Pending(p, result))
	}
	var rows g.Group
	for _, group := range found.Leading {
		rows = append(rows, groupRow(p, group))
	}
	for _, looked := range mostTelling(found.Checks) {
		if len(rows) < maxRows {
			rows = append(rows, checkRow(looked))
		}
	}
	if len(found.Fits) > 0 {
		question := "Will it load in another TensorFlow?"
		if i := slices.IndexFunc(found.Fits, func(fit check.Fit) bool { return fit.Errors == 0 }); i >= 0 {
			question = "Oldest known release with its ops: " + found.Fits[i].Release.String()
		}
		rows = append(rows, h.Li(view.Icon("right"), h.Span(h.Class("grow"), g.Text(question)), h.A(health.Href(), g.Text("Choose a target"))))
	}
	counts := plain.Count(found.Errors, "error") + ", " + plain.Count(found.Warnings, "warning") + ", " + plain.Count(found.Notes, "note")
	if !found.Complete {
		counts += " so far"
	}
	return view.Section("Findings", g.Group{view.Muted(counts), open}, h.Ul(h.Class("rows health-card"), rows))
}

func groupRow(p *view.Page, group query.FindingGroup) g.Node {
	first := group.First
	which := view.Name(checkpoint.ShortKey(first.Ref.Name))
	if group.Count > 1 {
		which = g.Text(plain.Count(group.Count, "finding"))
	}
	return h.Li(view.Icon(string(first.Severity)), h.Span(h.Class("unseen"), g.Text(severityNames[first.Severity])),
		h.A(h.Class("finding-title"), p.To(first.Ref).Href(), g.Text(first.Code.Title())), h.Span(h.Class("grow muted"), which))
}

// mostTelling orders the checks without findings: those that are unfinished, then what people ask about most.
func mostTelling(all []check.Check) []check.Check {
	rank := func(looked check.Check) int {
		if looked.State != check.Passed {
			return 0
		}
		for i, code := range []check.Code{check.UnsafeOp, check.NonFinite, check.UnknownOp, check.Checksum} {
			if slices.Contains(looked.Codes, code) {
				return 1 + i
			}
		}
		return len(all)
	}
	clean := withoutFindings(all)
	slices.SortStableFunc(clean, func(a, b check.Check) int { return rank(a) - rank(b) })
	return clean
}

func withoutFindings(all []check.Check) []check.Check {
	return slices.DeleteFunc(slices.Clone(all), func(looked check.Check) bool { return looked.State == check.Found })
}

func checkRow(looked check.Check) g.Node {
	icon, outcome := "ok", "none in "+looked.Extent
	switch looked.State {
	case check.Pending:
		icon, outcome = "info", "not checked yet"
	case check.Partial:
		icon, outcome = "info", "only "+looked.Extent+" could be checked"
	}
	return h.Li(view.Icon(icon), h.Span(h.Class("grow"), g.Text(looked.Name)), view.Muted(outcome))
}
