package query

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/plain"
)

// HealthParams chooses a report.
type HealthParams struct {
	Target check.Target
	Sweep  int64 // changes when the sweep may have found more
}

func (s *Scope) checker(ctx context.Context) (*check.Checker, error) {
	return Once(s.Whole(), "checker", func() (*check.Checker, error) { return check.New(ctx, s.Model) })
}

// lastReport is the report that was made last, or nil.
func (s *Scope) lastReport() *atomic.Pointer[check.Report] {
	last, _ := Once(s.Whole(), "last report", func() (*atomic.Pointer[check.Report], error) { return new(atomic.Pointer[check.Report]), nil })
	return last
}

// health is the report on what the sweep has read so far. All questions of one render share it.
func (s *Scope) health(ctx context.Context, params HealthParams) (*check.Report, error) {
	checker, err := s.checker(ctx)
	if err != nil {
		return nil, err
	}
	if _, _, finished := s.Sweep().Progress(); finished {
		params.Sweep = -1
	}
	return Latest(s.Whole(), "health", params, func() (*check.Report, error) {
		report, err := checker.ReportFor(ctx, params.Target, s.Sweep())
		if err == nil {
			report = report.Brief()
			s.lastReport().Store(report)
		}
		return report, err
	})
}

// A HealthSummary is a report without its list of findings.
type HealthSummary struct {
	Verdict                 check.Verdict
	Errors, Warnings, Notes int
	Checks                  []check.Check
	Fits                    []check.Fit
	OtherTargets            []check.OtherTarget
	Complete                bool
	Leading                 []FindingGroup // the gravest few
	Obstacles               []FindingGroup // to calling the model
}

// A FindingGroup is the findings of one code.
type FindingGroup struct {
	First FindingRow
	Count int
}

// Health sums up the findings.
var Health = Define("health", func(ctx context.Context, s *Scope, params HealthParams) (HealthSummary, error) {
	const maxLeading = 4
	report, err := s.health(ctx, params)
	if err != nil {
		return HealthSummary{}, err
	}
	checker, err := s.checker(ctx)
	if err != nil {
		return HealthSummary{}, err
	}
	summary := HealthSummary{
		Verdict: report.Verdict, Checks: report.Checks, Fits: checker.Fits(), OtherTargets: check.OtherTargets(s.Model), Complete: report.Complete,
		Errors: report.Count(check.Error), Warnings: report.Count(check.Warning), Notes: report.Count(check.Info), Obstacles: s.obstacles(report),
	}
	for i := range report.Findings {
		if last := len(summary.Leading) - 1; last >= 0 && summary.Leading[last].First.Code == report.Findings[i].Code {
			summary.Leading[last].Count++
		} else if len(summary.Leading) < maxLeading {
			summary.Leading = append(summary.Leading, FindingGroup{s.findingRow(report, i), 1})
		}
	}
	return summary, nil
})

// FindingsParams chooses rows of the list of findings.
type FindingsParams struct {
	HealthParams
	Severity check.Severity // "" for all
	Window   Window
	Selected Ref
}

// Findings lists the findings, the gravest first.
var Findings = Define("findings", func(ctx context.Context, s *Scope, params FindingsParams) (Rows[FindingRow], error) {
	report, err := s.health(ctx, params.HealthParams)
	if err != nil {
		return Rows[FindingRow]{}, err
	}
	first, total := 0, len(report.Findings)
	if params.Severity != "" {
		first = slices.IndexFunc(report.Findings, func(f check.Finding) bool { return f.Severity == params.Severity })
		total = report.Count(params.Severity)
	}
	selected := indexOfFinding(report, params.Selected)
	if selected -= first; total == 0 || selected < 0 || selected >= total {
		selected = -1
	}
	return RowsIn(params.Window, total, selected, func(position int) FindingRow { return s.findingRow(report, first+position) }), nil
})

// HealthText is the report as text to paste, with as many findings as anyone would read.
var HealthText = Define("health text", func(ctx context.Context, s *Scope, params HealthParams) (string, error) {
	const maxCopied = 200
	report, err := s.health(ctx, params)
	if err != nil {
		return "", err
	}
	lines := []string{s.Model.Name + ": " + report.Verdict.Headline + ".", strings.TrimSpace(report.Verdict.Detail + " " + report.Verdict.Releases), ""}
	for _, f := range report.Findings[:min(len(report.Findings), maxCopied)] {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.Code, f.Title()))+": "+f.Message)
	}
	if more := len(report.Findings) - maxCopied; more > 0 {
		lines = append(lines, "and "+plain.Count(more, "more finding"))
	}
	for i := range lines {
		lines[i] = plain.Text(lines[i])
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n", nil
})

// HealthJSON writes what "tfloupe check --json" prints, and so first finishes the sweep.
var HealthJSON = DefineExport("health json", func(ctx context.Context, s *Scope, target check.Target, out io.Writer) error {
	if _, err := RunSweep.Answer(ctx, s, None{}); err != nil {
		return err
	}
	checker, err := s.checker(ctx)
	if err != nil {
		return err
	}
	report, err := checker.ReportFor(ctx, target, s.Sweep())
	if err != nil {
		return err
	}
	return plain.WriteJSON(out, report)
})
