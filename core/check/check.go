// Package check says whether a model will load, whether it is broken, and what it does to the
// machine that loads it. The model is never run.
package check

import (
	"context"
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Report is the answer of "tfloupe check".
type Report struct {
	Verdict     Verdict     `json:"verdict"`
	Target      ops.Release `json:"target,omitzero"`
	OtherTarget Target      `json:"other_target,omitempty"`  // if it is no TensorFlow release
	Oldest      ops.Release `json:"oldest_release,omitzero"` // that has all the graph's ops and attributes; zero if none has
	Findings    []Finding   `json:"findings"`                // the gravest first
	Checks      []Check     `json:"checks"`                  // what was looked for
	Complete    bool        `json:"-"`                       // all weights have been read
}

// Count is the number of findings of that severity.
func (r *Report) Count(severity Severity) int {
	count := 0
	for i := range r.Findings {
		if r.Findings[i].Severity == severity {
			count++
		}
	}
	return count
}

// Run checks everything, reading all weights. The target may be zero.
// It fails only with the context's error.
func Run(ctx context.Context, model *core.Model, target ops.Release) (*Report, error) {
	return RunFor(ctx, model, Target(target.String()))
}

// RunFor is Run for any kind of target.
func RunFor(ctx context.Context, model *core.Model, target Target) (*Report, error) {
	checker, err := New(ctx, model)
	if err != nil {
		return nil, err
	}
	if err := checker.ownSweep().Run(ctx); err != nil {
		return nil, err
	}
	return checker.ReportFor(ctx, target, checker.ownSweep())
}

// A Checker holds what a model's structure shows, for callers that try several targets or
// report while the checkpoint is being read. It is safe for concurrent use.
type Checker struct {
	model    *core.Model
	findings []Finding // that depend on neither the target nor the data
	surveyed
	fits []Fit

	weights  *weights.List
	ownSweep func() *sweep.Sweep // over all of them
	ofFormat format.Outcome
	outcomes sync.Map // Target → *once.Value[format.Outcome]

	restored, kerasLayers int // how many keys and layers were looked at
}

// New checks the model's files and graphs, but reads no weights. It fails only with the context's error.
func New(ctx context.Context, model *core.Model) (*Checker, error) {
	list, err := model.Weights(ctx)
	if err != nil {
		return nil, err
	}
	c := &Checker{model: model, weights: list, ownSweep: sync.OnceValue(func() *sweep.Sweep { return sweep.OverAll(list) })}
	if err := c.checkFormat(ctx); err != nil {
		return nil, err
	}
	if model.Format.IsTensorFlow() {
		if err := c.checkTensorFlow(ctx); err != nil {
			return nil, err
		}
	}
	c.checkFiles()
	c.findings = arrange(c.findings)
	return c, nil
}

func (c *Checker) checkTensorFlow(ctx context.Context) error {
	if err := c.checkGraphs(ctx); err != nil {
		return err
	}
	if err := c.checkVariables(ctx); err != nil {
		return err
	}
	c.checkLambdas()
	c.checkSavedModel()
	c.fits = c.fitReleases()
	return nil
}

func (c *Checker) add(finding Finding) { c.findings = append(c.findings, finding) }

// Report gathers the findings for a target, which may be zero, with all that a sweep over the model's weights has found so far.
func (c *Checker) Report(target ops.Release, data *sweep.Sweep) *Report {
	if c.weights.Store == nil && (data == nil || len(data.Weights()) == 0) { // as callers of ReadConstants pass it
		data = c.ownSweep()
	}
	if !c.model.Format.IsTensorFlow() {
		target = 0
	}
	weights := readSweep(c.model, data, c.weights)
	r := &Report{Target: target, Complete: weights.finished}
	r.Findings = arrange(slices.Concat(c.findings, c.targetFindings(target), c.loaderFindings(target), weights.findings))
	for i := range r.Findings {
		if weight := c.weights.Key(r.Findings[i].Subject); weight != nil && slices.Contains(keyCodes, r.Findings[i].Code) {
			r.Findings[i].Name = weight.Name
		}
	}
	if r.Findings == nil {
		r.Findings = []Finding{} // so that JSON has a list
	}
	if i := slices.IndexFunc(c.fits, func(fit Fit) bool { return fit.Errors+fit.warnings == 0 }); i >= 0 {
		r.Oldest = c.fits[i].Release
	}
	r.Checks = c.checks(r, &weights)
	r.Verdict = c.verdict(r, &weights)
	return r
}
