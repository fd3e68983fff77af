package tfjs

import (
	"io"
	"slices"
	"sort"

	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A group is some shards, which are read as one. Its weights follow each other without offsets or padding.
type group struct {
	shards []*weights.Shard // up to the first that cannot be read, after which nothing can be placed
	starts []int64
	size   int64 // of those that can be read
	next   int64 // where the next weight starts
}

func (g *group) add(shard *weights.Shard) {
	if last := len(g.shards) - 1; last < 0 || g.shards[last].Problem == nil {
		g.shards, g.starts, g.size = append(g.shards, shard), append(g.starts, g.size), g.size+shard.Size
	}
}

// parts splits a range among the shards. What lies past the end goes to the last.
func (g *group) parts(offset, size int64) (parts []weights.Part) {
	for i := sort.Search(len(g.starts), func(i int) bool { return g.starts[i] > offset }) - 1; parts == nil || size > 0; i++ {
		part := weights.Part{Shard: g.shards[i], Offset: offset - g.starts[i], Size: size}
		if i < len(g.shards)-1 {
			part.Size = min(size, part.Shard.Size-part.Offset)
		}
		parts, offset, size = append(parts, part), offset+part.Size, size-part.Size
	}
	return parts
}

func (g *group) ReadAt(data []byte, offset int64) (done int, err error) {
	for _, part := range g.parts(offset, int64(len(data))) {
		if problem := part.Problem(); problem != nil {
			return done, problem
		}
		if err := tensor.ReadFull(part.Shard.Data, data[done:][:part.Size], part.Offset); err != nil {
			return done, err
		}
		done += int(part.Size)
	}
	return done, nil
}

// place gives a weight the next bytes.
func (g *group) place(w *weights.Weight, name string, dtype tensor.DType, shape tensor.Shape, size int64) {
	w.Entry = &weights.Entry{Key: name, DType: dtype, Shape: shape, Size: size, Parts: g.parts(g.next, size)}
	if w.Parts[0].Shape = shape; len(w.Parts) > 1 {
		values := tensor.Tensor{DType: dtype, Shape: shape, Data: io.NewSectionReader(g, g.next, size)}
		w.Storage = &weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) { return values, nil }}
	}
	g.next = min(g.next+size, 1<<60)
}

// shortShard finds the one to blame if the weights do not fit and it is not the last: all others are cut to one size.
func (g *group) shortShard() *weights.Shard {
	if g.next <= g.size || len(g.shards) == 0 || g.shards[len(g.shards)-1].Problem != nil {
		return nil
	}
	var usual int64
	for _, shard := range g.shards {
		usual = max(usual, shard.Size)
	}
	if i := slices.IndexFunc(g.shards[:len(g.shards)-1], func(shard *weights.Shard) bool { return shard.Size < usual }); i >= 0 {
		return g.shards[i]
	}
	return nil
}
