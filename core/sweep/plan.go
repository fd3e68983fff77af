package sweep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const (
	// pieceSize is the most that is read at once: enough to hide the cost of a read in a
	// browser, and little enough to stay in the cache and to notice Cancel soon.
	pieceSize = 1 << 20
	// Neighbours with at most this much between them are read together.
	maxGap = 16 << 10
)

// A task is one part of a weight, or all of an encoded one.
type task struct {
	index      int // of the weight
	weight     *weights.Weight
	part       *weights.Part
	size       int64
	layout     layout
	wantDigest bool

	crc       uint32 // of the pieces that are in
	bytesLeft int64
}

// A layout says how a task's bytes are read.
type layout int

const (
	numbers layout = iota // in pieces, in any order
	framed                // from start to end, by the format's Verify
	encoded               // through the weight's own reader
)

// nowhere stands for the part of a weight that has no range of its own.
var nowhere = weights.Part{Shard: &weights.Shard{}}

func firstPart(w *weights.Weight) *weights.Part {
	if len(w.Parts) == 0 {
		return &nowhere
	}
	return &w.Parts[0]
}

// Over plans a sweep of some weights, and reads nothing. The faults that the index alone shows have their verdicts at once.
func Over(list []weights.Weight) *Sweep {
	s := &Sweep{weights: list, states: make([]state, len(list)), turn: make(chan struct{}, 1)}
	tasks := make([]task, 0, len(list))
	for i := range list {
		switch verdict, problem := inspect(&list[i]); {
		case problem != nil:
			s.states[i].Result = Result{Verdict: verdict, Problem: problem}
		case !list[i].IsOperand() && (list[i].DType != tensor.Invalid || list[i].HasChecksum()):
			s.states[i].Verdict, tasks = verdict, appendTasks(tasks, i, &list[i])
		}
	}
	// The index already tells most tensors apart, so only the others are hashed.
	hint := func(t *task) uint64 { return uint64(t.part.CRC)<<32 ^ uint64(t.size) }
	alike := make(map[uint64]int32, len(tasks))
	for i := range tasks {
		alike[hint(&tasks[i])]++
	}
	s.queue.tasks = make([]*task, len(tasks))
	for i := range tasks {
		t, state := &tasks[i], &s.states[tasks[i].index]
		t.bytesLeft, t.wantDigest = t.size, t.part.Start == nil && alike[hint(t)] > 1 && !t.weight.IsConstant
		state.tasksLeft, state.mayRepeat = state.tasksLeft+1, t.wantDigest
		s.queue.tasks[i], s.total, s.anySliced = t, s.total+t.size, s.anySliced || t.part.Start != nil
	}
	slices.SortFunc(s.queue.tasks, func(a, b *task) int {
		if a.part.Shard != b.part.Shard {
			return strings.Compare(a.part.Shard.Name, b.part.Shard.Name)
		}
		return cmp.Or(cmp.Compare(a.part.Offset, b.part.Offset), a.index-b.index)
	})
	return s
}

func appendTasks(tasks []task, index int, w *weights.Weight) []task {
	if w.IsEncoded() {
		size, _ := w.Shape.Bytes(w.DType)
		t := task{index: index, weight: w, part: firstPart(w), layout: encoded, size: min(size, w.Size*8)} // a false shape must not swamp the total
		return append(tasks, t)
	}
	for i := range w.Parts {
		t := task{index: index, weight: w, part: &w.Parts[i], size: w.Parts[i].Size}
		if w.Storage != nil && w.Storage.Verify != nil {
			t.layout = framed
		}
		tasks = append(tasks, t)
	}
	return tasks
}
