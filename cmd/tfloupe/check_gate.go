package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A gate says which findings fail a run: errors and whatever --fail-on adds, but none that --ignore names.
type gate struct {
	failOn []string // codes, and "warning"
	ignore []string // "CODE" or "CODE:SUBJECT"
}

func parseGate(failOn, ignore []string) (gate, error) {
	const advice = "a finding's code stands after its severity, as in \"warning unsafe-op\", and docs/checks.md lists them"
	for _, code := range failOn {
		if code != string(check.Warning) && code != string(check.Error) && check.Code(code).Title() == "" {
			return gate{}, fmt.Errorf("--fail-on takes \"warning\" or codes, and %q is no code; %s", code, advice)
		}
	}
	for _, rule := range ignore {
		if code, _, _ := strings.Cut(rule, ":"); check.Code(code).Title() == "" {
			return gate{}, fmt.Errorf("--ignore takes codes, and %q is none; %s", code, advice)
		}
	}
	return gate{failOn, ignore}, nil
}

// isFor reports whether a rule of --ignore is for a finding, whose subject may go by its key or by its name.
func isFor(rule string, finding *check.Finding) bool {
	code, subject, hasSubject := strings.Cut(rule, ":")
	return check.Code(code) == finding.Code && (!hasSubject || subject == finding.Subject || subject == finding.Title())
}

func (g gate) ignores(finding *check.Finding) bool {
	return slices.ContainsFunc(g.ignore, func(rule string) bool { return isFor(rule, finding) })
}

func (g gate) fails(finding *check.Finding) bool {
	isChosen := slices.Contains(g.failOn, string(finding.Code)) || slices.Contains(g.failOn, string(finding.Severity))
	return (finding.Severity == check.Error || isChosen) && !g.ignores(finding)
}

// mark follows a finding that counts otherwise than its severity says.
func (g gate) mark(finding *check.Finding) string {
	switch {
	case g.ignores(finding):
		return " (ignored)"
	case finding.Severity != check.Error && g.fails(finding):
		return " (fails)"
	}
	return ""
}

// A judgedReport is, as JSON, a report with what the gate adds.
type judgedReport struct {
	*check.Report
	Judged []judgedFinding `json:"findings"`
	Checks []check.Check   `json:"checks"`         // again, so that they follow the findings as in the report
	Gate   *gateOutcome    `json:"gate,omitempty"` // only with --fail-on or --ignore

	gate    gate
	failing int
	unused  []string // rules of --ignore
}

type judgedFinding struct {
	*check.Finding
	IsIgnored bool `json:"ignored,omitempty"`
}

type gateOutcome struct {
	Passed  bool   `json:"passed"`
	Message string `json:"message"`
}

func (g gate) judge(report *check.Report) *judgedReport {
	judged, ignored := &judgedReport{Report: report, Checks: report.Checks, Judged: make([]judgedFinding, len(report.Findings)), gate: g}, 0
	var codes []string
	for i := range report.Findings {
		finding := &report.Findings[i]
		if judged.Judged[i] = (judgedFinding{finding, g.ignores(finding)}); judged.Judged[i].IsIgnored {
			ignored++
		} else if g.fails(finding) {
			judged.failing, codes = judged.failing+1, append(codes, string(finding.Code))
		}
	}
	for _, rule := range g.ignore {
		if !slices.ContainsFunc(judged.Judged, func(found judgedFinding) bool { return isFor(rule, found.Finding) }) {
			judged.unused = append(judged.unused, rule)
		}
	}
	if len(g.failOn)+len(g.ignore) > 0 {
		message := "Passed"
		if judged.failing > 0 {
			message = "Failed on " + plain.Count(judged.failing, "finding") + " (" + strings.Join(slices.Compact(codes), ", ") + ")"
		}
		if ignored > 0 {
			message += ", with " + plain.Count(ignored, "finding") + " ignored"
		}
		judged.Gate = &gateOutcome{judged.failing == 0, message + "."}
	}
	return judged
}
