package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A gatherer reads one side of a batch in few reads, whatever order its tensors lie in.
// In a browser every read costs about the same, however small.
type gatherer struct {
	data   [][]byte // by span; nil for those that must read for themselves
	ranges []byteRange
	room   []byte
}

type byteRange struct {
	span       int
	shard      *weights.Shard
	start, end int64
}

func (g *gatherer) gather(batch []span, sideOf func(*pairing) *Spec) {
	g.data, g.ranges = append(g.data[:0], make([][]byte, len(batch))...), g.ranges[:0]
	for i, s := range batch {
		if !s.a.isPlain() || !s.b.isPlain() || s.size > batchSize || s.size == 0 {
			continue
		}
		part := &sideOf(s.pairing).weight.Parts[0]
		g.ranges = append(g.ranges, byteRange{i, part.Shard, part.Offset + s.offset, part.Offset + min(part.Size, s.offset+s.size)})
	}
	slices.SortFunc(g.ranges, func(a, b byteRange) int {
		if a.shard != b.shard {
			return strings.Compare(a.shard.Name, b.shard.Name)
		}
		return cmp.Compare(a.start, b.start)
	})
	const maxGap = 16 << 10
	spare := int64(3 * batchSize) // for the gaps that are read along
	g.room = g.room[:0]
	for rest := g.ranges; len(rest) > 0; {
		count, end := 1, rest[0].end
		for ; count < len(rest) && rest[count].shard == rest[0].shard && rest[count].start-end <= min(maxGap, spare); count++ {
			spare -= max(0, rest[count].start-end)
			end = max(end, rest[count].end)
		}
		g.read(rest[:count], end)
		rest = rest[count:]
	}
}

// read leaves a failure for each span to meet again, so that only those at fault are blamed.
func (g *gatherer) read(neighbours []byteRange, end int64) {
	start, used := neighbours[0].start, len(g.room)
	g.room = slices.Grow(g.room, int(end-start))[:used+int(end-start)]
	data := g.room[used:]
	if tensor.ReadFull(neighbours[0].shard.Data, data, start) != nil {
		return
	}
	for _, r := range neighbours {
		g.data[r.span] = data[r.start-start : r.end-start]
	}
}
