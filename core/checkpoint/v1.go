package checkpoint

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// v1Files holds what reading a V1 checkpoint needs beside its entries.
type v1Files struct {
	tables map[*Shard]*table.Table
	keys   map[v1Slice]string // in the table
	blocks sync.Map           // v1Block → whether its checksum matches, since tensors share blocks
}

type v1Slice struct{ key, start string }

func sliceOf(entry *Entry, part *Part) v1Slice {
	return v1Slice{entry.Key, tensor.Shape(part.Start).String() + part.Shape.String()}
}

type v1Block struct {
	shard  *Shard
	offset int64
}

func (c *Checkpoint) readV1(ctx context.Context) error {
	c.Version, c.v1.tables, c.v1.keys = 1, map[*Shard]*table.Table{}, map[v1Slice]string{}
	base, count, isPattern := strings.Cut(c.Prefix, "-?????-of-")
	shardCount, err := strconv.Atoi(count)
	if !isPattern || err != nil || len(count) != 5 || shardCount < 1 {
		isPattern, shardCount = false, 1
	}
	positions := map[string]int{}
	for id := range shardCount {
		shard := &Shard{Name: c.Prefix}
		if isPattern {
			shard.Name = fmt.Sprintf("%s-%05d-of-%s", base, id, count)
		}
		c.Shards = append(c.Shards, shard)
		if err := c.readV1File(shard, positions); err != nil {
			shard.Problem = fault.From(shard.Name, err)
			c.addProblem(shard.Problem)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if len(c.Entries) == 0 && len(c.Problems) > 0 {
		return c.Problems[0]
	}
	return nil
}

// readV1File adds the slices that one file holds; a tensor may continue in another file.
func (c *Checkpoint) readV1File(shard *Shard, positions map[string]int) error {
	file, err := c.files.Open(shard.Name)
	if err != nil {
		return err
	}
	if c.v1.tables[shard], err = table.Open(file); err != nil {
		return err
	}
	header, _, err := c.v1.tables[shard].Find("")
	if err != nil {
		return err
	}
	shard.Size, shard.Data = file.Size, file.ReaderAt
	var listed bool
	for r := header.Read(&err); r.Next(); {
		if r.Tag != wire.Bytes|1 {
			continue
		}
		listed = true
		for list := r.Nested(); list.Next(); {
			if list.Tag == wire.Bytes|1 {
				c.addV1Tensor(&list, shard, positions)
			}
		}
	}
	if err == nil && !listed {
		return fault.DamagedAt(shard.Name, 0, "it has no list of tensors")
	}
	return err
}

func (c *Checkpoint) addV1Tensor(r *wire.Reader, shard *Shard, positions map[string]int) {
	key := r.TextAt(1)
	position, known := positions[key]
	if !known {
		position, positions[key] = len(c.Entries), len(c.Entries)
		c.Entries = append(c.Entries, Entry{Key: key, Shape: tensor.DecodeShape(r.NestedAt(2)), DType: tensor.DType(r.Int32At(3))})
	}
	entry := &c.Entries[position]
	for fields := r.Nested(); fields.Next(); {
		if fields.Tag != wire.Bytes|4 {
			continue
		}
		cut := decodeExtents(fields.Nested())
		part, inTable := Part{Shard: shard}, sliceKey(key, cut)
		if block, found := c.v1.tables[shard].BlockFor(inTable); found && place(&part, cut, entry.Shape) {
			part.Offset, part.Size, c.v1.keys[sliceOf(entry, &part)] = block.Offset, block.Size, inTable
			size, _ := part.Shape.Bytes(entry.DType)
			entry.Parts, entry.Size = append(entry.Parts, part), entry.Size+size
		}
	}
}

func (c *Checkpoint) v1Part(entry *Entry, part *Part) (tensor.Tensor, error) {
	stored, found, err := c.v1.tables[part.Shard].Find(c.v1.keys[sliceOf(entry, part)])
	if err != nil {
		return tensor.Tensor{}, err
	}
	// A V1 file spells out every value, so a shape with more elements than bytes is false.
	if count, ok := part.Shape.Elements(); !found || !ok || count > stored.Size() {
		return tensor.Tensor{}, c.damaged(entry.Key, "is listed but not stored in full")
	}
	var values wire.Message
	for r := stored.Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|2 {
			values = r.MessageAt(3)
		}
	}
	if err != nil {
		return tensor.Tensor{}, err
	}
	return tensor.DecodeAs(values, entry.DType, part.Shape)
}

// verifyBlock checks a V1 tensor, which has no checksum but that of its table block.
func (c *Checkpoint) verifyBlock(part *Part, stored io.Reader) (bool, error) {
	block := v1Block{part.Shard, part.Offset}
	if intact, known := c.v1.blocks.Load(block); known {
		return intact.(bool), nil
	}
	crc := crc32.New(table.Castagnoli)
	var trailer [5]byte // the byte that names the compression, which the checksum covers, and the checksum
	if _, err := io.CopyBuffer(crc, stored, make([]byte, max(1, min(part.Size, maxRead)))); err != nil {
		return false, err
	}
	if err := tensor.ReadFull(part.Shard.Data, trailer[:], part.Offset+part.Size); err != nil {
		return false, err
	}
	intact := table.Mask(crc32.Update(crc.Sum32(), table.Castagnoli, trailer[:1])) == binary.LittleEndian.Uint32(trailer[1:])
	c.v1.blocks.Store(block, intact)
	return intact, nil
}
