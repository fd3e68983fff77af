package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// maxProblems keeps a checkpoint that is damaged throughout from listing every block or shard.
const maxProblems = 100

// A bundleReader turns the table of a V2 index into entries.
type bundleReader struct {
	*Checkpoint
	index      string
	shardCount int
	shards     map[int]*Shard
	pieces     map[string]Part // their keys start with a zero byte, so they precede their tensors
	spareParts []Part
}

func (c *Checkpoint) readBundle(ctx context.Context) error {
	c.Version = 2
	b := bundleReader{Checkpoint: c, index: c.Prefix + ".index", shards: map[int]*Shard{}, pieces: map[string]Part{}}
	file, err := c.files.Open(b.index)
	if err != nil {
		return err
	}
	index, err := table.Open(file)
	if err != nil {
		return err
	}
	meter := progress.Start(ctx, "Reading the checkpoint's index", file.Size)
	for i, block := range index.Blocks {
		if i == 1 {
			// The first block tells how many entries the others hold.
			c.Entries = slices.Grow(c.Entries, int(min(int64(len(c.Entries)*len(index.Blocks)), file.Size/8)))
		}
		entry := wire.Embedded(b.index, block.Offset, nil)
		if err := index.Each(block, func(key string, value []byte) { b.add(key, entry.Refill(value)) }); err != nil {
			c.addProblem(fault.From(b.index, err))
		}
		if err := meter.Add(block.Size); err != nil {
			return err
		}
	}
	switch {
	case len(c.Entries) == 0 && len(c.Problems) > 0:
		return c.Problems[0]
	case b.shardCount <= 0 && len(c.Problems) == 0:
		return fault.DamagedAt(b.index, 0, "it has no header that counts its shards")
	}
	b.openShards()
	return nil
}

func (c *Checkpoint) addProblem(problem *fault.Error) {
	if len(c.Problems) < maxProblems {
		c.Problems = append(c.Problems, problem)
	}
}

func (b *bundleReader) add(key string, value wire.Message) {
	var err error
	if key == "" {
		b.readHeader(value.Read(&err))
	} else {
		b.readEntry(key, value.Read(&err), &err)
	}
	if err != nil {
		b.addProblem(b.damaged(key, "has an entry that cannot be read"))
	}
}

func (b *bundleReader) readHeader(r wire.Reader) {
	for r.Next() {
		switch r.Tag {
		case wire.Varint | 1:
			b.shardCount = r.Int32()
		case wire.Varint | 2:
			b.BigEndian = r.Bool()
		}
	}
}

func (b *bundleReader) readEntry(key string, r wire.Reader, err *error) {
	entry := Entry{Key: key, Shape: tensor.Shape{}}
	var part Part
	var shard int
	var cuts [][]extent
	for r.Next() {
		switch r.Tag {
		case wire.Varint | 1:
			entry.DType = tensor.DType(r.Int32())
		case wire.Bytes | 2:
			entry.Shape = tensor.DecodeShape(r.Nested())
		case wire.Varint | 3:
			shard = r.Int32()
		case wire.Varint | 4:
			part.Offset = r.Int()
		case wire.Varint | 5:
			part.Size = r.Int()
		case wire.Fixed32 | 6:
			part.CRC = uint32(r.Uint())
		case wire.Bytes | 7:
			cuts = append(cuts, decodeExtents(r.Nested()))
		}
	}
	if part.Offset < 0 || part.Size < 0 {
		r.Fail("a negative offset or size")
	}
	switch {
	case *err != nil:
		return
	case cuts != nil:
		b.gatherSlices(&entry, cuts)
	case key[0] == 0:
		part.Shard = b.shard(shard)
		b.pieces[key] = part
		return
	default:
		part.Shard, part.Shape = b.shard(shard), entry.Shape
		entry.Size, entry.Parts = part.Size, b.only(part)
	}
	b.Entries = append(b.Entries, entry)
}

// only returns a list of one part, cut from a larger allocation.
func (b *bundleReader) only(part Part) []Part {
	if len(b.spareParts) == 0 {
		b.spareParts = make([]Part, min(len(b.Entries)+1, 1024))
	}
	parts := b.spareParts[:1:1]
	parts[0], b.spareParts = part, b.spareParts[1:]
	return parts
}

// gatherSlices leaves out slices that have no data or do not fit, which then show as a gap.
func (b *bundleReader) gatherSlices(entry *Entry, cuts [][]extent) {
	for _, cut := range cuts {
		key := sliceKey(entry.Key, cut)
		if part, found := b.pieces[key]; found && place(&part, cut, entry.Shape) {
			delete(b.pieces, key)
			entry.Parts = append(entry.Parts, part)
			entry.Size += part.Size
		}
	}
}

func (b *bundleReader) shard(id int) *Shard {
	shard := b.shards[id]
	if shard == nil {
		shard = &Shard{}
		b.shards[id] = shard
	}
	return shard
}

func (b *bundleReader) openShards() {
	if b.shardCount <= 0 { // the header lay in a damaged block
		for id := range b.shards {
			b.shardCount = max(b.shardCount, id+1)
		}
	}
	for id, shard := range b.shards {
		shard.Name = fmt.Sprintf("%s.data-%05d-of-%05d", b.Prefix, id, b.shardCount)
		b.Shards = append(b.Shards, shard)
	}
	slices.SortFunc(b.Shards, func(a, b *Shard) int { return strings.Compare(a.Name, b.Name) })
	needed := map[*Shard]uint64{}
	for i := range b.Entries {
		for _, part := range b.Entries[i].Parts {
			needed[part.Shard] = max(needed[part.Shard], uint64(part.Offset)+uint64(part.Size))
		}
	}
	for _, shard := range b.Shards {
		file, err := b.files.Open(shard.Name)
		if err != nil {
			shard.Problem = weights.ShardProblem(shard.Name, err)
			b.addProblem(shard.Problem)
			continue
		}
		shard.Size, shard.Data = file.Size, file.ReaderAt
		if needed[shard] > uint64(file.Size) {
			b.addProblem(fault.CutOff(shard.Name, file.Size, needed[shard]))
		}
	}
}
