package query

import (
	"context"

	"github.com/tfloupe/tfloupe/core/sweep"
)

// Sweep is the model's one check of all its data, which may not have run yet.
func (s *Scope) Sweep() *sweep.Sweep {
	shared, _ := Once(s.Whole(), "sweep", func() (*sweep.Sweep, error) { return sweep.OverAll(s.Weights()), nil })
	return shared
}

// A SweepSummary counts the tensors of a finished sweep.
type SweepSummary struct {
	Intact, Damaged int
	Absent          int // whose shard is missing
	NonFinite       int
	NaN, Inf        int64 // values
	Constants       int   // that were read
}

// RunSweep checks what is left of the data. Cancelling it keeps what was found so far.
var RunSweep = Define("run sweep", func(ctx context.Context, s *Scope, _ None) (summary SweepSummary, err error) {
	list, err := s.Model.Weights(ctx)
	if err == nil {
		err = s.Sweep().Run(ctx)
	}
	if err != nil {
		return summary, err
	}
	for i := range list.All {
		weight, result := &list.All[i], s.Sweep().Result(i)
		switch {
		case result.Verdict == sweep.Unchecked:
			continue
		case weight.IsConstant:
			summary.Constants++
		case result.Verdict == sweep.Intact:
			summary.Intact++
		case result.Verdict == sweep.NoShard:
			summary.Absent++
		default:
			summary.Damaged++
		}
		if found := result.NonFinite; result.Verdict == sweep.Intact && weight.IsFault(found) {
			summary.NonFinite++
			summary.NaN, summary.Inf = summary.NaN+found.NaN, summary.Inf+found.Inf
		}
	}
	return summary, nil
})
