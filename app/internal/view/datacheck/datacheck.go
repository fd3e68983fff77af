// Package datacheck runs the sweep of the model's data, whichever tab is open, and lets any view
// show and steer it.
package datacheck

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Small is the most bytes that are read without the user asking, which takes about a second.
const Small = 256 << 20

func init() { view.Add(view.StatusLine, 10, statusLine) }

// A State says how far the sweep is.
type State struct {
	Running  bool
	Finished bool
	Progress progress.Update    // the last that was reported, also after Cancel
	Summary  query.SweepSummary // once it has finished
	Failure  *fault.Error

	requested, cancelled bool
}

// Of returns the sweep's state, and keeps it going.
func Of(p *view.Page) *State {
	s := view.Local[State](p)
	s.Running = !s.Finished && s.Failure == nil && !s.cancelled && (s.requested || p.Model.Size <= Small && !p.Model.IsHuge())
	if !s.Running {
		return s
	}
	result := view.AskWhenIdle(p, query.RunSweep, query.None{})
	if result.Progress.Stage != "" {
		s.Progress = result.Progress
	}
	if result.Fresh {
		s.Running, s.Finished, s.Summary, s.Failure = false, result.Err == nil, result.Value, result.Err
	}
	return s
}

// Version is for the parameters of a question whose answer depends on the sweep: it is 0 while
// nothing is known, and changes when the sweep stops and a few times a second while it runs.
func (s *State) Version() int64 {
	const step = 128 << 20
	switch {
	case s.Finished:
		return -1
	case s.cancelled:
		return -2 - s.Progress.Done
	}
	return (s.Progress.Done + step - 1) / step
}

// Start starts or resumes the sweep.
func (s *State) Start() { s.requested, s.cancelled = true, false }

// Controls shows the sweep's progress with Cancel, or a button that starts or resumes it.
// It is nil once the sweep has finished.
func Controls(p *view.Page) g.Node {
	switch s := Of(p); {
	case s.Finished:
		return nil
	case s.Failure != nil:
		return view.Failure(s.Failure)
	case s.Running && s.Progress.Stage == "":
		return view.Muted("Checking the data…")
	case s.Running:
		return p.Progress(s.Progress, func() { s.cancelled = true })
	case s.cancelled:
		percent := int(100 * float64(s.Progress.Done) / float64(max(1, s.Progress.Total)))
		return h.Span(h.Class("data-check"), view.Muted("Data "+strconv.Itoa(percent)+"% checked"), p.Button(s.Start, g.Text("Resume")))
	default:
		return h.Span(h.Class("data-check"), view.Muted("Data not checked yet"), p.Button(s.Start, g.Text("Check "+plain.Bytes(p.Model.Size))))
	}
}

func statusLine(p *view.Page) g.Node {
	s := Of(p)
	if p.Model.Keys == 0 && s.Summary.Constants == 0 && (s.Finished || s.Running && s.Progress.Stage == "") {
		return nil
	}
	if !s.Finished {
		return h.Span(h.ID("data-check"), Controls(p))
	}
	icon, text := outcome(s.Summary, p.Model)
	return h.Span(h.ID("data-check"), view.Icon(icon), g.Text(text))
}

func outcome(found query.SweepSummary, model *query.Summary) (icon, text string) {
	var faults []string
	icon = "warning"
	if found.Damaged > 0 {
		icon, faults = "error", append(faults, plain.Count(found.Damaged, "damaged tensor"))
	}
	if found.Absent > 0 {
		icon, faults = "error", append(faults, plain.Count(found.Absent, "tensor")+" without data")
	}
	if !model.HasKeys && found.NonFinite > 0 {
		return icon, "NaN in " + plain.Count(found.NonFinite, "constant")
	} else if !model.HasKeys {
		return "ok", "No NaN in the constants"
	}
	if found.NonFinite > 0 {
		faults = append(faults, query.Trouble("", tensor.NonFinite{NaN: found.NaN, Inf: found.Inf})+" in "+plain.Count(found.NonFinite, "tensor"))
	}
	if faults == nil && !model.HasChecksums {
		return "ok", "No NaN in the weights"
	} else if faults == nil {
		return "ok", "Checksums match, no NaN"
	}
	return icon, strings.Join(faults, "; ")
}
