// Package sweep checks all of a model's weights in one pass: it verifies every checksum,
// counts NaNs and infinities, and finds identical tensors.
package sweep

import (
	"context"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/parallel"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Verdict says what state a tensor's data is in.
type Verdict string

// The verdicts. Later releases may add more.
const (
	Unchecked   Verdict = ""           // the sweep has not read all of it yet, or never will: it is an operand, or of a type that is not known
	Intact      Verdict = "intact"     // it reads whole, and every checksum that it has matches
	BadChecksum Verdict = "checksum"   // the bytes are not those that were saved
	Truncated   Verdict = "truncated"  // it lies past the end of its shard
	SliceGap    Verdict = "slice-gap"  // its slices do not cover it exactly
	NoShard     Verdict = "no-shard"   // a shard that it needs is missing or a Git LFS pointer
	Unreadable  Verdict = "unreadable" // its entry makes no sense, or reading it failed
)

// A Result is what the sweep found in one tensor.
type Result struct {
	Verdict   Verdict
	Problem   error            // names the file and the cause, unless the verdict is Unchecked or Intact
	NonFinite tensor.NonFinite // in the bytes as they are, so under BadChecksum too
}

// A Sweep can be stopped and resumed, and its results can be read from any goroutine meanwhile.
type Sweep struct {
	weights   []weights.Weight
	anySliced bool
	turn      chan struct{} // held by the one Run that is at work

	mutex      sync.Mutex
	states     []state // by weight
	queue      queue
	done       int64
	total      int64
	finished   bool
	duplicates [][]int

	shards        []shardSum
	shardProblems []*fault.Error
}

// Check sweeps a single weight.
func Check(ctx context.Context, weight weights.Weight) (Result, error) {
	s := Over([]weights.Weight{weight})
	err := s.Run(ctx)
	return s.Result(0), err
}

// Weights is what the sweep is over.
func (s *Sweep) Weights() []weights.Weight { return s.weights }

// Run reads what is left, on every core, and reports its progress in bytes. It fails only with
// the context's error, and may then be called again. A second call at the same time waits its turn.
func (s *Sweep) Run(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	done, total, finished := s.Progress()
	if finished {
		return nil
	}
	meter := progress.Start(ctx, "Checking the data", total)
	if err := meter.Add(done); err != nil {
		return err
	}
	if parallel.OnEachCore(func() error { return s.work(ctx, meter) }) != nil {
		return ctx.Err()
	}
	if err := s.verifyShards(meter); err != nil {
		return err
	}
	duplicates, err := s.findDuplicates(ctx, meter)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.duplicates, s.finished = duplicates, true
	return nil
}

func (s *Sweep) work(ctx context.Context, meter *progress.Meter) error {
	r := reader{ctx: ctx, meter: meter}
	for {
		s.mutex.Lock()
		r.batch = s.queue.next(r.batch[:0])
		s.mutex.Unlock()
		if len(r.batch) == 0 {
			return nil
		}
		uncounted, err := r.readBatch()
		s.record(r.batch, err)
		if err != nil {
			return err
		}
		if err := meter.Add(uncounted); err != nil {
			return err
		}
	}
}

// record keeps what a batch found, or if it was interrupted puts it back.
func (s *Sweep) record(batch []piece, interruption error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i := range batch {
		if p := &batch[i]; interruption != nil {
			s.queue.interrupted = append(s.queue.interrupted, p.task)
		} else {
			s.states[p.task.index].add(p)
			s.done += p.size
		}
	}
}

// Progress says how many bytes are checked, and whether the results are complete.
func (s *Sweep) Progress() (done, total int64, finished bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.done, s.total, s.finished
}

// Result returns what is known of the weight at the given index.
func (s *Sweep) Result(index int) Result {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if state := &s.states[index]; state.tasksLeft == 0 {
		return state.Result
	}
	return Result{}
}

// Duplicates lists the groups of intact weights, other than constants, that have the same dtype, shape and bytes, and
// are not all one value. Groups and their indices ascend. It is nil until the sweep has finished.
func (s *Sweep) Duplicates() [][]int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.duplicates
}
