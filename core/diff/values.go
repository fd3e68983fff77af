package diff

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/parallel"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Stage is what Run calls its progress.
const Stage = "Comparing values"

// batchSize is the most that a worker reads of each side at once: enough to hide the cost of a
// read in a browser, and little enough to stay in the cache and to notice Cancel soon.
const batchSize = 1 << 20

// A comparison hands the values out to workers in the order of A's files, and keeps what they find.
type comparison struct {
	turn      chan struct{} // held by the one Run that is at work
	tolerance float64

	mutex       sync.Mutex
	queue       []*pairing
	offset      int64  // how much of the first pairing is handed out
	interrupted []span // to be handed out again
	done, total int64
	unfinished  int
}

// A pairing is two tensors of one dtype and shape.
type pairing struct {
	a, b  *Spec
	owner *comparison
	size  int64 // bytes of one side

	// Guarded by the owner's mutex.
	Values
	left   int64
	opened *opened
}

// Values says how the values of a tensor differ, as far as that is known.
type Values struct {
	tensor.Difference
	IsDone  bool
	Problem error // why they could not be compared
}

// A span is a range of a pairing's bytes, with what was found in it.
type span struct {
	*pairing
	offset, size int64
	found        tensor.Difference
	failure      error
}

func (d *Diff) planComparison() {
	c := &comparison{turn: make(chan struct{}, 1), tolerance: d.tolerance}
	planned := map[[2]*weights.Weight]*pairing{}
	plan := func(t *Tensor) {
		a, b := t.Pair()
		if t.A == nil || b == nil || !a.isLike(b) || !a.HasValues() || !b.HasValues() {
			return
		}
		both := [2]*weights.Weight{a.weight, b.weight}
		if planned[both] == nil {
			planned[both] = c.add(a, b)
		}
		if t.values = planned[both]; t.Partner != nil {
			t.Partner.values = t.values
		}
	}
	for _, tensors := range [][]Tensor{d.tensors, d.constants, d.paired} {
		for i := range tensors {
			plan(&tensors[i])
		}
	}
	for _, p := range d.placed {
		plan(p.Tensor)
	}
	slices.SortStableFunc(c.queue, func(p, q *pairing) int {
		shardP, offsetP := p.a.place()
		shardQ, offsetQ := q.a.place()
		return cmp.Or(strings.Compare(shardP, shardQ), cmp.Compare(offsetP, offsetQ))
	})
	c.unfinished, d.values = len(c.queue), c
}

func (c *comparison) add(a, b *Spec) *pairing {
	p := &pairing{a: a, b: b, owner: c}
	for _, spec := range []*Spec{a, b} {
		if spec.isDamaged() {
			_, p.Problem = spec.Values()
			p.IsDone = true
			return p
		}
	}
	p.size = max(a.storedSize(), b.storedSize())
	if a.DType.Size() > 0 {
		p.size = p.spelledLen() * int64(a.DType.Size())
	}
	p.left = p.size
	c.queue, c.total = append(c.queue, p), c.total+p.size
	return p
}

// next hands out a batch: many small tensors, or a part of a large one.
func (c *comparison) next(batch []span) []span {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := len(c.interrupted) - 1; last >= 0 {
		batch, c.interrupted = append(batch, c.interrupted[last]), c.interrupted[:last]
		return batch
	}
	const leastCost = 64 // so that empty tensors fill a batch too
	for room := int64(batchSize); len(c.queue) > 0; {
		s := span{pairing: c.queue[0], offset: c.offset, size: c.queue[0].size - c.offset}
		if s.a.DType.Size() > 0 {
			s.size = min(s.size, batchSize)
		}
		if room -= max(s.size, leastCost); room < 0 && len(batch) > 0 {
			break
		}
		batch = append(batch, s)
		if c.offset += s.size; c.offset == s.pairing.size || s.Problem != nil {
			c.skipRest(s)
		}
	}
	return batch
}

// skipRest moves on to the next pairing. Something is left of this one only if it cannot be read.
func (c *comparison) skipRest(last span) {
	rest := last.pairing.size - c.offset
	last.left, c.done = last.left-rest, c.done+rest
	c.queue, c.offset = c.queue[1:], 0
}

// record keeps what a batch found, and returns its size. If it was interrupted it is put back.
func (c *comparison) record(batch []span, interruption error) (size int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, s := range batch {
		if interruption != nil {
			c.interrupted = append(c.interrupted, span{pairing: s.pairing, offset: s.offset, size: s.size})
			continue
		}
		s.Add(s.found, s.offset/int64(max(1, s.a.DType.Size())))
		s.Problem = cmp.Or(s.Problem, s.failure)
		if s.left -= s.size; s.left == 0 {
			if s.IsDone, s.opened = true, nil; c.tolerates(s.pairing) {
				s.Difference = tensor.Difference{}
			}
			c.unfinished--
		}
		size += s.size
	}
	c.done += size
	return size
}

// tolerates leaves out the constants that are settings, such as an epsilon.
func (c *comparison) tolerates(p *pairing) bool {
	isWeight := p.b.DType.Class() == tensor.ClassFloat && (p.a.weight.Role != weights.Graph || p.b.weight.Role != weights.Graph)
	return c.tolerance > 0 && isWeight && p.NonFinite == 0 && p.MaxAbs <= c.tolerance
}

// Run compares the values that are left, on every core, and reports its progress in bytes of one
// side. Then it verifies the checksums of what a restore reads. It fails only with the context's error, and may then be called again.
func (d *Diff) Run(ctx context.Context) error {
	c := d.values
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	done, total, _ := d.Progress()
	meter := progress.Start(ctx, Stage, total)
	if err := meter.Add(done); err != nil {
		return err
	}
	if parallel.OnEachCore(func() error { return c.work(meter) }) != nil {
		return ctx.Err()
	}
	return cmp.Or(d.conversion.run(ctx), d.restore.checksums.Run(ctx))
}

func (c *comparison) work(meter *progress.Meter) error {
	r := reader{meter: meter}
	for batch := c.next(nil); len(batch) > 0; batch = c.next(batch[:0]) {
		err := r.compare(batch)
		size := c.record(batch, err)
		if err = cmp.Or(err, meter.Add(size)); err != nil {
			return err
		}
	}
	return nil
}

// Progress says how many bytes of one side are compared, and whether the results are complete.
func (d *Diff) Progress() (done, total int64, finished bool) {
	c := d.values
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, _, isVerified := d.restore.checksums.Progress()
	return c.done, c.total, c.unfinished == 0 && isVerified && d.conversion.isDone()
}

// Values returns what Run has found in the tensor's Pair. It is not ok if there is nothing to
// compare: a side is absent, has no checkpoint, or has another dtype or shape.
func (t *Tensor) Values() (found Values, ok bool) {
	if t.values == nil {
		if t.inBoth() && (t.A.lost != nil || t.B.lost != nil) {
			return Values{IsDone: true, Problem: cmp.Or(t.A.lost, t.B.lost)}, true
		}
		return Values{}, false
	}
	t.values.owner.mutex.Lock()
	defer t.values.owner.mutex.Unlock()
	if !t.values.IsDone || t.values.Problem != nil {
		return Values{IsDone: t.values.IsDone, Problem: t.values.Problem}, true
	}
	return t.values.Values, true
}
