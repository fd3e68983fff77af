package sweep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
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
