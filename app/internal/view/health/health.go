// Package health is the tab that says whether the model will load, is broken or reaches outside
// itself, and the summary of that in the Overview.
package health

import (
	"cmp"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/datacheck"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

const tabID = "health"

func init() {
	view.AddTab(view.Tab{
		ID: tabID, Title: "Health", Number: 7, HomeOf: []query.Kind{query.KindFinding},
		Keys:   []view.Key{{Keys: "↑ ↓", Does: "Finding"}, {Keys: "Enter", Does: "Go to first place"}, {Keys: "C", Does: "Copy subject"}},
		Render: render, Badge: badge,
	})
	view.Add(view.OverviewLead, 10, overviewLead)
	view.Add(view.OverviewCards, 15, overviewCard)
	view.Describe(query.KindFinding, heading)
	view.Add(view.PanelSections, 1, details)
}

type state struct {
	severity  check.Severity // that the list is narrowed to
	isWanted  bool           // by a view that cannot do without the findings
	isChecked bool           // the graph is, so that asking costs little
	visited   bool           // the tab was open, which starts the sweep of even a large model
}

// target is what the address says. Nonsense there is no target.
func target(p *view.Page) check.Target { return check.Target(p.Route()["target"]) }

func params(p *view.Page) query.HealthParams {
	if !view.Local[state](p).isChecked { // other parameters would cancel the check of the graph, and start it again
		return query.HealthParams{Target: target(p)}
	}
	// A report visits every key, so a checkpoint with very many gets fewer.
	reports := int64(min(40, 1+200_000/max(1, p.Model.Keys)))
	sweep := datacheck.Of(p)
	version := sweep.Version()
	if sweep.Running {
		version /= max(1, sweep.Progress.Total/reports)
	}
	return query.HealthParams{Target: target(p), Sweep: version}
}

func summary(p *view.Page) view.Result[query.HealthSummary] {
	view.Local[state](p).isWanted = true
	if p.Tab().ID == tabID {
		return view.Ask(p, query.Health, params(p))
	}
	return view.AskWhenIdle(p, query.Health, params(p))
}

// glance is summary for a mere mention of the findings, which does not start the check of a huge graph.
func glance(p *view.Page) view.Result[query.HealthSummary] {
	if p.Model.IsHuge() && !view.Local[state](p).isWanted {
		return view.Result[query.HealthSummary]{}
	}
	return summary(p)
}

func badge(p *view.Page) g.Node {
	found := glance(p)
	if s := view.Local[state](p); found.Ready && !s.isChecked {
		s.isChecked = true
		p.Refresh() // the sweep may have gone on meanwhile
	}
	if found.Value.Errors == 0 {
		return nil
	}
	return h.Span(h.Class("error-count"), h.Title(plain.Count(found.Value.Errors, "error")), view.Icon("error"), g.Text(plain.Number(found.Value.Errors)))
}

func render(p *view.Page) g.Node {
	found := summary(p)
	if !found.Ready {
		return view.Pending(p, found)
	}
	if s := view.Local[state](p); !s.visited {
		s.visited = true
		datacheck.Of(p).Start()
	}
	var sweep g.Node
	if controls := datacheck.Controls(p); controls != nil {
		sweep = h.Div(h.Class("health-sweep"), controls, view.Muted("More findings may appear."))
	}
	title, others := "What was looked for", withoutFindings(found.Value.Checks)
	if len(others) < len(found.Value.Checks) {
		title = "What else was looked for"
	}
	return g.Group{
		toolbar(p, &found.Value), verdict(&found.Value), sweep, findings(p, &found.Value),
		h.Div(h.Class("health-checks"), view.Section(title, nil, h.Ul(g.Map(others, checkRow)))),
	}
}

func toolbar(p *view.Page, found *query.HealthSummary) g.Node {
	s := view.Local[state](p)
	severities := []view.Choice{
		{Label: "All " + plain.Number(found.Errors+found.Warnings+found.Notes)},
		{Value: string(check.Error), Label: "Errors " + plain.Number(found.Errors)},
		{Value: string(check.Warning), Label: "Warnings " + plain.Number(found.Warnings)},
		{Value: string(check.Info), Label: "Notes " + plain.Number(found.Notes)},
	}
	text := view.Ask(p, query.HealthText, params(p))
	return view.Toolbar(
		g.If(len(found.Fits)+len(found.OtherTargets) > 0, targetPicker(p, found)),
		p.Segments("Severity", string(s.severity), severities, func(value string) {
			s.severity = check.Severity(value)
			p.ScrollToTop(listID)
		}),
		view.Spacer(),
		p.Button(func() { p.Copy(text.Value) }, h.Data("copies", ""), g.If(!text.Ready, h.Disabled()), view.Icon("copy"), g.Text("Copy findings")),
		p.Button(func() { view.Save(p, p.Model.Name+"-health.json", 0, query.HealthJSON, target(p)) }, view.Icon("download"), g.Text("Save as JSON")))
}

// otherTargets are releases that people still run, though older ones stand in for their ops.
var otherTargets = []string{"1.15", "2.0", "2.1", "2.2", "2.3", "2.5", "2.20", "2.21"}

func releaseChoices(current ops.Release, fits []check.Fit) (choices []view.Choice) {
	releases := ops.Releases()
	for _, name := range otherTargets {
		release, _ := ops.ParseRelease(name)
		releases = append(releases, release)
	}
	releases = append(releases, current, 0)
	slices.Sort(releases)
	for _, release := range slices.Backward(slices.Compact(releases)[1:]) {
		label := release.String()
		switch {
		case release == current:
		case release.Nearest() != release:
			label += " (judged by " + release.Nearest().String() + ")"
		case slices.ContainsFunc(fits, func(fit check.Fit) bool { return fit.Release == release && fit.Errors > 0 }):
			label += " (will not load)"
		}
		choices = append(choices, view.Choice{Value: release.String(), Label: label})
	}
	return choices
}

func targetPicker(p *view.Page, found *query.HealthSummary) g.Node {
	label, current, choices := "Target", target(p), []view.Choice{{Label: "None"}}
	for _, other := range found.OtherTargets {
		choices = append(choices, view.Choice{Value: string(other.Target), Label: other.Title})
	}
	if len(found.Fits) > 0 {
		choices = append(choices, releaseChoices(current.Release(), found.Fits)...)
		if current == "" || current.Release() != 0 {
			label = "Target TensorFlow"
		}
	}
	return p.Select(label, cmp.Or(current.Release().String(), string(current)), choices, func(value string) {
		route := p.Route().With("target", value)
		if p.Selection().IsAboutTarget() {
			route = route.Select(query.Ref{})
		}
		p.Go(route)
	})
}

func verdictIcon(found *query.HealthSummary) string {
	switch {
	case found.Errors > 0:
		return "error"
	case found.Warnings > 0:
		return "warning"
	case !found.Complete:
		return "info"
	}
	return "ok"
}

func verdict(found *query.HealthSummary) g.Node {
	return h.Div(h.Class("health-verdict"), h.Role("status"), view.Icon(verdictIcon(found)), h.Div(
		h.H2(h.Class("verdict"), g.Text(found.Verdict.Headline)),
		h.P(h.Class("muted"), g.Text(found.Verdict.Detail)),
		g.If(found.Verdict.Releases != "", h.P(h.Class("muted"), g.Text(found.Verdict.Releases)))))
}
