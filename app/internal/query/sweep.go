package query

import (
	"context"

	"github.com/tfloupe/tfloupe/core/sweep"
)

// Sweep is the model's one check of all its data, which may not have run yet.
func (s *Scope) Sweep() *sweep.Sweep {
	shared, _ := Once(s.Whole(), "sweep", func() (*sweep.Sweep, error) { return sweep.New(s.Model.Checkpoint), nil })
	return shared
}

// A SweepSummary counts the tensors of a finished sweep.
type SweepSummary struct {
	Intact, Damaged int
	Absent          int // whose shard is missing
	NonFinite       int
	NaN, Inf        int64 // values
	Constants       int   // that were read in place of a checkpoint
}

// RunSweep checks what is left of the data. Cancelling it keeps what was found so far.
var RunSweep = Define("run sweep", func(ctx context.Context, s *Scope, _ None) (summary SweepSummary, err error) {
	if s.Model.Checkpoint == nil {
		if summary, err = s.sweepConstants(ctx); err != nil {
			return summary, err
		}
	}
	shared := s.Sweep() // which then counts as finished, even with nothing to read
	if err := shared.Run(ctx); err != nil || s.Model.Checkpoint == nil {
		return summary, err
	}
	for i := range s.Model.Checkpoint.Entries {
		switch result := shared.Result(i); result.Verdict {
		case sweep.Intact:
			summary.Intact++
			if found := result.NonFinite; found.Any() {
				summary.NonFinite++
				summary.NaN, summary.Inf = summary.NaN+found.NaN, summary.Inf+found.Inf
			}
		case sweep.NoShard:
			summary.Absent++
		default:
			summary.Damaged++
		}
	}
	return summary, nil
})

func (s *Scope) sweepConstants(ctx context.Context) (summary SweepSummary, err error) {
	checker, err := s.checker(ctx)
	if err == nil {
		summary.Constants, summary.NonFinite, err = checker.ReadConstants(ctx)
	}
	return summary, err
}
