// Package bundletest gives tests checkpoints: the fixtures, and ones made up in memory.
package bundletest

import (
	"bytes"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/textproto"
)

// Fixtures is test/fixtures, for the tests of a package directly below core.
func Fixtures() fs.FS { return os.DirFS(filepath.Join("..", "..", "test", "fixtures")) }

// Open opens a path among the Fixtures until the test ends.
func Open(t testing.TB, path string) *core.Model {
	t.Helper()
	model, err := core.Opener{ConvertText: textproto.Convert}.Open(t.Context(), Fixtures(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return model
}

// A Tensor is to be stored whole, or else as the given slices.
type Tensor struct {
	Key    string
	DType  tensor.DType
	Shape  tensor.Shape
	Data   []byte
	Slices []tensor.Slice
}

// New stores the tensors in one shard, whose bytes it returns for a test to damage.
func New(tensors ...Tensor) (*checkpoint.Checkpoint, []byte) {
	shard := &checkpoint.Shard{Name: "ckpt.data-00000-of-00001"}
	c := &checkpoint.Checkpoint{Prefix: "ckpt", Version: 2, Shards: []*checkpoint.Shard{shard}}
	var data []byte
	for _, t := range tensors {
		entry := checkpoint.Entry{Key: t.Key, DType: t.DType, Shape: t.Shape}
		store := func(stored []byte, start []int64, shape tensor.Shape) {
			crc := table.Mask(crc32.Checksum(stored, table.Castagnoli))
			entry.Parts = append(entry.Parts, checkpoint.Part{Shard: shard, Offset: int64(len(data)), Size: int64(len(stored)), CRC: crc, Start: start, Shape: shape})
			entry.Size += int64(len(stored))
			data = append(data, stored...)
		}
		if t.Slices == nil {
			store(t.Data, nil, t.Shape)
		}
		for _, slice := range t.Slices {
			store(t.Cut(slice), slice.Index(0), slice.Shape())
		}
		c.Entries = append(c.Entries, entry)
	}
	slices.SortFunc(c.Entries, func(a, b checkpoint.Entry) int { return strings.Compare(a.Key, b.Key) })
	shard.Size, shard.Data = int64(len(data)), bytes.NewReader(data)
	return c, data
}

// Cut copies out the elements of a slice one at a time, as the plainest reference.
func (t Tensor) Cut(slice tensor.Slice) []byte {
	if len(slice) == 0 {
		return t.Data
	}
	cut := []byte{}
	for i := range slice[0].Count {
		rowSize := int64(len(t.Data)) / t.Shape[0]
		row := Tensor{Shape: t.Shape[1:], Data: t.Data[slice[0].At(i)*rowSize:][:rowSize]}
		cut = append(cut, row.Cut(slice[1:])...)
	}
	return cut
}

// Partition cuts a shape of rank 1 or more into boxes, along any axes and in any order.
func Partition(t *rapid.T, shape tensor.Shape) []tensor.Slice {
	boxes := []tensor.Slice{tensor.Whole(shape)}
	for range rapid.IntRange(0, 6).Draw(t, "cuts") {
		box := boxes[rapid.IntRange(0, len(boxes)-1).Draw(t, "box")]
		axis := rapid.IntRange(0, len(shape)-1).Draw(t, "axis")
		if box[axis].Count < 2 {
			continue
		}
		kept, rest := rapid.Int64Range(1, box[axis].Count-1).Draw(t, "kept"), slices.Clone(box)
		rest[axis].Start, rest[axis].Count, box[axis].Count = box[axis].At(kept), box[axis].Count-kept, kept
		boxes = append(boxes, rest)
	}
	return rapid.Permutation(boxes).Draw(t, "order")
}
