// Package overview is the first tab: what the model is, in figures and cards that other tabs add to.
package overview

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.AddTab(view.Tab{
		ID: "overview", Title: "Overview", Number: 1, Render: render,
		AlsoShows: []query.Kind{query.KindSignature, query.KindInput, query.KindOutput},
	})
	view.Add(view.OverviewFigures, 20, figures)
	view.Add(view.OverviewCards, 10, signatures)
	view.Add(view.OverviewCards, 30, sections)
	view.Add(view.OverviewCards, 40, commonOps)
}

func render(p *view.Page) g.Node {
	return view.Reading(
		h.Div(h.Class("lead"),
			h.H2(h.Class("verdict"), view.Text(p.Model.About.Headline)),
			h.P(h.Class("muted"), view.Text(p.Model.About.Origin+" "), p.Parts(view.OverviewLead)),
			problems(p.Model.Problems),
			h.Dl(h.Class("figures"), p.Parts(view.OverviewFigures))),
		h.Div(h.Class("cards"), p.Parts(view.OverviewCards)))
}

// sections are what the model's format has to say.
func sections(p *view.Page) g.Node {
	const maxFacts = 100
	return g.Map(p.Model.About.Sections, func(section core.Section) g.Node {
		return view.Section(section.Title, nil, h.Class("about"), view.Facts(g.Map(section.Facts[:min(len(section.Facts), maxFacts)], func(fact core.Fact) g.Node {
			return view.Fact(plain.Text(fact.Label), view.Text(fact.Text))
		})), view.More(len(section.Facts), maxFacts, "line"))
	})
}

func problems(all []*fault.Error) g.Node {
	const maxListed = 4
	return g.Group{g.Map(all[:min(len(all), maxListed)], func(problem *fault.Error) g.Node {
		icon := "error"
		if problem.Kind == fault.Misnamed {
			icon = "warning"
		}
		return h.P(h.Class("note"), view.Icon(icon), h.Span(view.Text(problem.Error())))
	}), view.More(len(all), maxListed, "problem")}
}

func figures(p *view.Page) g.Node {
	shown := g.Group{view.Figure("On disk", plain.Bytes(p.Model.Size), "")}
	if p.Model.HasKeys {
		shown = append(shown, view.Figure("Keys", plain.Number(p.Model.Keys), ""))
	}
	for _, figure := range p.Model.About.Figures {
		shown = append(shown, view.Figure(figure.Label, figure.Text, ""))
	}
	if meta := p.Meta(); meta != nil && len(p.Model.About.Figures) == 0 {
		shown = append(shown,
			view.Figure("Nodes", plain.Number(meta.Nodes), ""), view.Figure("Functions", plain.Number(meta.Functions), ""),
			g.If(p.Model.Format == core.SavedModel, view.Figure("Tags", cmp.Or(strings.Join(meta.Tags, ", "), "none"), "")),
			g.If(meta.Producer > 0, view.Figure("Graph version", strconv.Itoa(meta.Producer), "")))
	}
	return shown
}
