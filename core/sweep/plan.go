package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	// pieceSize is the most that is read at once: enough to hide the cost of a read in a
	// browser, and little enough to stay in the cache and to notice Cancel soon.
	pieceSize = 1 << 20
	// Neighbours with at most this much between them are read together.
	maxGap = 16 << 10
)

// A task is one part of an entry.
type task struct {
	index      int // of the entry
	entry      *checkpoint.Entry
	part       *checkpoint.Part
	size       int64
	layout     layout
	wantDigest bool

	crc       uint32 // of the pieces that are in
	bytesLeft int64
}

// A layout says how a part's bytes are read.
type layout int

const (
	numbers  layout = iota // in pieces, in any order
	framed                 // strings and variants, from start to end
	inRecord               // a V1 tensor, which is a protobuf message in a table block
)

// A piece is a range of a task, with what was found in it.
type piece struct {
	task         *task
	offset, size int64 // within the part
	findings
}

// Of is New for some of the checkpoint's entries. Indices then count within those.
func Of(c *checkpoint.Checkpoint, entries []checkpoint.Entry) *Sweep {
	s := &Sweep{source: c, entries: entries, states: make([]state, len(entries)), turn: make(chan struct{}, 1)}
	tasks := make([]task, 0, len(entries))
	sharedCRC := make(map[uint32]int, len(entries))
	for i := range entries {
		entry, state := &entries[i], &s.states[i]
		if state.Verdict, state.Problem = inspect(c, entry); state.Problem != nil {
			continue
		}
		state.tasksLeft = len(entry.Parts)
		for j := range entry.Parts {
			part := &entry.Parts[j]
			t := task{index: i, entry: entry, part: part, size: part.Size}
			if c.Version == 1 {
				t.layout = inRecord
				t.size, _ = part.Shape.Bytes(entry.DType)
				t.size = min(t.size, part.Size*8) // a false shape must not swamp the total
			} else if entry.DType == tensor.String || entry.DType == tensor.Variant {
				t.layout = framed
			}
			t.bytesLeft = t.size
			tasks = append(tasks, t)
			sharedCRC[part.CRC]++
			s.total += t.size
			s.anySliced = s.anySliced || part.Start != nil
		}
	}
	s.queue.tasks = make([]*task, len(tasks))
	for i := range tasks {
		// The index already tells most tensors apart, so only the others are hashed.
		t := &tasks[i]
		t.wantDigest = t.part.Start == nil && sharedCRC[t.part.CRC] > 1
		s.states[t.index].sharesCRC, s.queue.tasks[i] = t.wantDigest, t
	}
	slices.SortFunc(s.queue.tasks, func(a, b *task) int {
		if a.part.Shard != b.part.Shard {
			return strings.Compare(a.part.Shard.Name, b.part.Shard.Name)
		}
		return cmp.Compare(a.part.Offset, b.part.Offset)
	})
	return s
}

// inspect finds the faults that need no reading.
func inspect(c *checkpoint.Checkpoint, entry *checkpoint.Entry) (Verdict, error) {
	for i := range entry.Parts {
		part := &entry.Parts[i]
		switch shard := part.Shard; {
		case shard.Problem != nil:
			return NoShard, shard.Problem
		case part.IsCutOff():
			return Truncated, fault.CutOff(shard.Name, shard.Size, uint64(part.Offset)+uint64(part.Size))
		case c.Version == 1 || entry.DType.Size() == 0:
		default:
			if size, ok := part.Shape.Bytes(entry.DType); !ok || size != part.Size {
				_, err := c.PartTensor(entry, part)
				return Unreadable, err
			}
		}
	}
	if !tilesExactly(entry) {
		return SliceGap, &fault.Error{
			Kind: fault.Damaged, File: c.Prefix,
			Problem: fmt.Sprintf("is damaged: the slices of tensor %q leave a gap or overlap", entry.Key),
			Advice:  "Copy or save the checkpoint again.",
		}
	}
	return Intact, nil
}

// tilesExactly reports whether each element lies in one slice. It compares volumes on axes that
// are stretched at random, so that a gap cannot make up for an overlap.
func tilesExactly(entry *checkpoint.Entry) bool {
	if hasGap := entry.HasGap(); hasGap || len(entry.Parts) == 1 {
		return !hasGap
	}
	volume := func(start []int64, shape tensor.Shape) uint64 {
		product := uint64(1)
		for axis, size := range shape {
			var from int64
			if start != nil {
				from = start[axis]
			}
			stretch := mix(uint64(axis) + 1)
			product *= mix(uint64(from+size)+stretch) - mix(uint64(from)+stretch)
		}
		return product
	}
	missing := volume(nil, entry.Shape)
	for _, part := range entry.Parts {
		missing -= volume(part.Start, part.Shape)
	}
	return missing == 0
}

// A queue hands out the tasks in file order, as batches that take one read each.
type queue struct {
	tasks       []*task
	offset      int64   // how much of the first task is handed out
	interrupted []*task // streamed ones, which start again
}

func (q *queue) next(batch []piece) []piece {
	if last := len(q.interrupted) - 1; last >= 0 {
		t := q.interrupted[last]
		q.interrupted = q.interrupted[:last]
		return append(batch, piece{task: t, size: t.size})
	}
	for len(q.tasks) > 0 {
		t := q.tasks[0]
		p := piece{task: t, offset: q.offset, size: t.size - q.offset}
		if t.layout == numbers {
			p.size = min(p.size, pieceSize)
		}
		if len(batch) > 0 && !p.canJoin(batch) {
			break
		}
		batch = append(batch, p)
		if q.offset += p.size; q.offset == t.size {
			q.tasks, q.offset = q.tasks[1:], 0
		}
	}
	return batch
}

func (p *piece) start() int64 { return p.task.part.Offset + p.offset }
func (p *piece) end() int64   { return p.start() + p.size }

// isStreamed reports whether the piece does its own reading, in a batch of its own.
func (p *piece) isStreamed() bool { return p.task.layout == inRecord || p.size > pieceSize }

// canJoin refuses an overlap, because checking a piece may overwrite its bytes.
func (p *piece) canJoin(batch []piece) bool {
	first, last := &batch[0], &batch[len(batch)-1]
	gap := p.start() - last.end()
	return !p.isStreamed() && !first.isStreamed() && p.task.part.Shard == first.task.part.Shard &&
		gap >= 0 && gap <= maxGap && p.end()-first.start() <= pieceSize
}
