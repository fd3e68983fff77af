package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/once"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/sweep"
)

// A Target is what a model is judged by: a TensorFlow release such as "2.8", or one of its OtherTargets. It may be "".
type Target string

// Release is the TensorFlow release that the target names, or zero.
func (t Target) Release() ops.Release {
	release, _ := ops.ParseRelease(string(t))
	return release
}

// An OtherTarget is something other than a TensorFlow release that a model can be meant for.
type OtherTarget struct {
	Target Target
	Title  string
}

// OtherTargets lists those that the model's format offers.
func OtherTargets(model *core.Model) (targets []OtherTarget) {
	for _, target := range format.Of(model).Targets {
		targets = append(targets, OtherTarget{Target(target.ID), target.Title})
	}
	return targets
}

// ParseTarget reads a target as it was typed. Its error says which ones the model has.
func ParseTarget(model *core.Model, text string) (Target, error) {
	var names []string
	for _, other := range OtherTargets(model) {
		if names = append(names, string(other.Target)); strings.EqualFold(text, string(other.Target)) {
			return other.Target, nil
		}
	}
	release, err := ops.ParseRelease(text)
	switch {
	case !model.Format.IsTensorFlow() && len(names) == 0:
		return "", fmt.Errorf("%s (%s) has no targets to be judged by; leave out --target", model.Name, model.About.Title)
	case !model.Format.IsTensorFlow() && strings.EqualFold(text, "tflite"):
		return "", model.RequireTensorFlow("say whether it converts")
	case !model.Format.IsTensorFlow():
		return "", fmt.Errorf("%q is no target for %s (%s); choose %s", text, model.Name, model.About.Title, strings.Join(names, " or "))
	case err != nil && strings.EqualFold(text, "tflite"):
		return "", fmt.Errorf("%s (%s) has no graph to convert; check the SavedModel or the frozen graph", model.Name, model.About.Title)
	case err != nil && len(names) > 0:
		return "", fmt.Errorf("%w; other targets: %s", err, strings.Join(names, ", "))
	case err != nil:
		return "", err
	}
	return Target(release.String()), nil
}

// checkFormat runs the checks that hold for the model's format only.
func (c *Checker) checkFormat(ctx context.Context) error {
	own := format.Of(c.model).Check
	if own == nil {
		return nil
	}
	outcome, err := own(ctx)
	c.findings, c.ofFormat = append(c.findings, c.findingsOf(outcome)...), outcome
	return err
}

func (c *Checker) findingsOf(outcome format.Outcome) []Finding {
	findings := make([]Finding, len(outcome.Findings))
	for i, found := range outcome.Findings {
		var nodes tally
		for _, node := range found.Nodes {
			nodes.add(Site{node.MetaGraph, node.Function, node.Name})
		}
		findings[i] = newFinding(Code(found.Code), found.Subject, found.Problem, found.Advice).at(&nodes)
		findings[i].Evidence = found.Evidence
	}
	return findings
}

func checksOf(own []format.Check, findings []Finding) (checks []Check) {
	for _, looked := range own {
		check := Check{Name: looked.Name, State: Passed, Extent: looked.Extent}
		for _, code := range looked.Codes {
			check.Codes = append(check.Codes, Code(code))
		}
		if slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(check.Codes, f.Code) }) {
			check.State = Found
		} else if looked.IsPartial {
			check.State = Partial
		}
		checks = append(checks, check)
	}
	return checks
}

// ReportFor is Report for any kind of target. It fails only with the context's error.
func (c *Checker) ReportFor(ctx context.Context, target Target, data *sweep.Sweep) (*Report, error) {
	r, others := c.Report(target.Release(), data), format.Of(c.model).Targets
	at := slices.IndexFunc(others, func(other format.Target) bool { return Target(other.ID) == target })
	if at < 0 {
		return r, nil
	}
	known, _ := c.outcomes.LoadOrStore(target, &once.Value[format.Outcome]{})
	outcome, err := known.(*once.Value[format.Outcome]).Get(func() (format.Outcome, error) { return others[at].Check(ctx) })
	if err != nil {
		return nil, err
	}
	own := c.findingsOf(outcome)
	for i := range own {
		own[i].IsOfTarget = true
	}
	if r.Count(Error) == 0 {
		r.Verdict = Verdict{Headline: outcome.Headline, Detail: outcome.Detail}
	} else {
		r.Verdict.Detail += " As for " + others[at].Title + ": " + outcome.Headline + "."
	}
	r.OtherTarget, r.Findings = target, arrange(append(r.Findings, own...))
	r.Checks = append(r.Checks, checksOf(outcome.Checks, own)...)
	return r, nil
}

// allRules is rules with the codes of each format. Those come before the shared ones of their severity that are about data.
var allRules = sync.OnceValue(func() []rule {
	var own []rule
	for _, f := range format.All() {
		for _, code := range f.Codes {
			own = append(own, rule{Code(code.Code), Severity(code.Severity), code.Title, code.Why})
		}
	}
	return slices.Insert(slices.Clone(rules), slices.IndexFunc(rules, func(r rule) bool { return r.code == Truncated }), own...)
})
