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
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	view.AddTab(view.Tab{
		ID: "overview", Title: "Overview", Number: 1, Render: render,
		AlsoShows: []query.Kind{query.KindSignature, query.KindInput, query.KindOutput},
	})
	view.Add(view.OverviewFigures, 20, figures)
	view.Add(view.OverviewCards, 10, signatures)
	view.Add(view.OverviewCards, 40, commonOps)
}

func render(p *view.Page) g.Node {
	return view.Reading(
		h.Div(h.Class("lead"),
			h.H2(h.Class("verdict"), g.Text(verdict(p))),
			h.P(h.Class("muted"), view.Text(origin(p.Meta())), p.Parts(view.OverviewLead)),
			problems(p.Model.Problems),
			h.Dl(h.Class("figures"), p.Parts(view.OverviewFigures))),
		h.Div(h.Class("cards"), p.Parts(view.OverviewCards)))
}

func verdict(p *view.Page) string {
	model, meta := p.Model, p.Meta()
	switch {
	case meta == nil:
		return "Checkpoint with " + plain.Count(model.Keys, "key") + " and no graph"
	case model.Format == core.GraphDef:
		return "GraphDef with " + plain.Count(meta.Nodes, "node")
	case model.Format != core.SavedModel && model.HasCheckpoint:
		return "Checkpoint with " + plain.Count(model.Keys, "key") + " and its meta graph"
	case model.Format != core.SavedModel:
		return "Meta graph without its checkpoint"
	}
	text := "TF1 SavedModel with "
	if meta.HasObjects {
		text = "TF2 SavedModel with "
	}
	if text += plain.Count(len(meta.Signatures), "signature"); !model.HasCheckpoint {
		text += ", program only"
	}
	return text
}

func origin(meta *query.MetaSummary) string {
	switch {
	case meta == nil:
		return "A checkpoint does not record which TensorFlow wrote it. "
	case meta.TensorFlowVersion != "":
		return "Written by TensorFlow " + meta.TensorFlowVersion + ". "
	case ops.ForProducer(meta.Producer) != 0:
		return "Written by about TensorFlow " + ops.ForProducer(meta.Producer).String() + ", going by its graph version. "
	}
	return "The file does not say which TensorFlow wrote it. "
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
	if p.Model.HasCheckpoint {
		shown = append(shown, view.Figure("Keys", plain.Number(p.Model.Keys), ""))
	}
	if meta := p.Meta(); meta != nil {
		shown = append(shown,
			view.Figure("Nodes", plain.Number(meta.Nodes), ""), view.Figure("Functions", plain.Number(meta.Functions), ""),
			g.If(p.Model.Format == core.SavedModel, view.Figure("Tags", cmp.Or(strings.Join(meta.Tags, ", "), "none"), "")),
			g.If(meta.Producer > 0, view.Figure("Graph version", strconv.Itoa(meta.Producer), "")))
	}
	return shown
}
