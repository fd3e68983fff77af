package checkpoint

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/drift"
	"github.com/tfloupe/tfloupe/core/plain"
)

const driftID, overTraining = "drift", "training"

type driftState struct {
	typed  string
	paused bool
	read   int // changes when another step is in
}

func stepsOf(p *view.Page) []string { return drift.Steps(p.Model.Path, p.Model.Alternatives) }

func showsDrift(p *view.Page) bool { return p.Route()["over"] == overTraining && len(stepsOf(p)) > 1 }

// spanChoice leads from one step to all of them, and back.
func spanChoice(p *view.Page) g.Node {
	if len(stepsOf(p)) < 2 {
		return nil
	}
	choices := []view.Choice{{Label: "This step"}, {Value: overTraining, Label: "Over training"}}
	return p.Segments("Span", p.Route()["over"], choices, func(value string) { p.Go(p.Route().With("over", value)) })
}

func renderDrift(p *view.Page) g.Node {
	const pausedAt, finished = -1, -2
	s, steps := view.Local[driftState](p), stepsOf(p)
	var running g.Node
	if s.paused {
		s.read = pausedAt
	} else if run := view.Ask(p, query.ReadSteps, steps); run.Fresh {
		s.read = finished
	} else if run.Progress.Stage == drift.Stage {
		s.read, running = int(run.Progress.Done/drift.StepUnits), p.Progress(run.Progress, func() { s.paused = true })
	}
	found := view.Ask(p, query.Drift, query.DriftParams{Steps: steps, Read: s.read, Typed: s.typed, Window: p.Window(driftID), Selected: p.Selection()})
	list := found.Value
	toolbar := view.Toolbar(spanChoice(p), p.Filter("Filter names", &s.typed, driftID), view.Spacer(),
		p.Button(func() { view.Save(p, p.Model.Name+".drift.json", 0, query.DriftJSON, steps) }, view.Icon("download"), g.Text("Download JSON")))
	if s.paused && len(list.Steps) < len(steps) {
		running = h.Div(h.Class("progress"), p.Button(func() { s.paused, s.read = false, 0 }, g.Text("Resume")))
	}
	if len(list.Steps) == 0 {
		return g.Group{toolbar, h.Div(h.Class("compare-verdict"), running, view.Pending(p, found))}
	}
	columns := []view.Column{{Title: "Name"}, {Title: "Norm"}, {Title: "Change", Class: "wide-only"}, {Title: "Moved", Class: "num wide-only"}, {Title: "Finding"}}
	return g.Group{
		toolbar, driftVerdict(list, len(steps), running), g.Iff(list.Charted != nil, func() g.Node { return charts(list.Charted, list.Steps) }),
		view.RenderList(p, view.List{ID: driftID, Label: "Weights over training", Nothing: "Nothing matches.", Columns: columns}, list.Rows, found.Fresh, func(w query.DriftRow) view.Row {
			icon := map[drift.Finding]string{drift.NonFinite: "error", drift.BlewUp: "warning", drift.Still: "info"}[w.Finding]
			return view.Row{Ref: w.Ref, Cells: []g.Node{
				view.Found(w.Name, s.typed), plot(w.Points, normOf, nil), plot(w.Points, changeOf, nil), g.Text(strconv.FormatFloat(100*w.Moved, 'f', 1, 64) + "%"),
				h.Span(h.Class("compare-change"), g.If(icon != "", view.Icon(icon)), view.Text(w.Remark)),
			}}
		}),
	}
}

func driftVerdict(list query.DriftList, steps int, running g.Node) g.Node {
	icon, read := "ok", plain.Count(steps, "step")
	unread := slices.IndexFunc(list.Steps, func(step drift.Step) bool { return step.Problem != "" })
	if len(list.Steps) < steps {
		icon, read = "info", plain.Number(len(list.Steps))+" of "+read+" so far"
	}
	read += ", from " + list.Steps[0].Name + " to " + list.Steps[len(list.Steps)-1].Name + "."
	if unread >= 0 {
		icon, read = "warning", read+" "+list.Steps[unread].Problem
	}
	if list.HasFault {
		icon = "error"
	}
	return h.Div(h.Class("compare-verdict"),
		h.P(h.Class("verdict"), h.Role("status"), view.Icon(icon), view.Text(list.Headline)), h.P(h.Class("muted"), view.Text(read)), running)
}
