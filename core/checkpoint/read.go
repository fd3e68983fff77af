package checkpoint

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/aligned"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Tensor prepares to read the values of a key. It fails if a shard that they need is missing
// or too short, but reads none of them and verifies no checksum.
func (c *Checkpoint) Tensor(key string) (tensor.Tensor, error) {
	entry := c.Entry(key)
	if entry == nil {
		return tensor.Tensor{}, fmt.Errorf("the checkpoint has no key %q", key)
	}
	return c.open(entry)
}

func (c *Checkpoint) open(entry *Entry) (tensor.Tensor, error) {
	if entry.HasGap() {
		return tensor.Tensor{}, c.damaged(entry.Key, "is not covered by its slices")
	}
	pieces := make([]piece, len(entry.Parts))
	for i := range entry.Parts {
		values, err := c.PartTensor(entry, &entry.Parts[i])
		if err != nil || entry.Parts[i].Start == nil {
			return values, err
		}
		pieces[i] = piece{values, &entry.Parts[i]}
	}
	whole := tensor.Tensor{DType: entry.DType, Shape: entry.Shape}
	joined := &sliced{Entry: entry, pieces: pieces, gap: c.damaged(entry.Key, "has slices that overlap")}
	if entry.DType.Class() == tensor.ClassString {
		whole.Strings = joined
	} else if _, ok := entry.Shape.Bytes(entry.DType); ok {
		whole.Data = joined
	}
	return whole, nil
}

// PartTensor is Tensor for one part of an entry. It is for this module only.
func (c *Checkpoint) PartTensor(entry *Entry, part *Part) (tensor.Tensor, error) {
	values := tensor.Tensor{DType: entry.DType, Shape: part.Shape}
	switch {
	case part.Shard.Problem != nil:
		return values, part.Shard.Problem
	case c.Version == 1:
		return c.v1Part(entry, part)
	case part.IsCutOff():
		return values, part.Problem()
	case entry.DType.Class() == tensor.ClassOpaque:
		return values, nil
	}
	stored := io.NewSectionReader(part.Shard.Data, part.Offset, part.Size)
	if count, ok := part.Shape.Elements(); ok && count <= part.Size && entry.DType.Class() == tensor.ClassString {
		const checksumSize = 4
		damaged := fault.DamagedAt(part.Shard.Name, part.Offset, fmt.Sprintf("the strings of %q do not match their lengths", entry.Key))
		reader, _ := c.strings.LoadOrStore(part, tensor.PackedStrings(stored, count, checksumSize, damaged))
		values.Strings = reader.(tensor.StringReader)
		return values, nil
	}
	if size, ok := part.Shape.Bytes(entry.DType); !ok || size != part.Size {
		return values, c.damaged(entry.Key, fmt.Sprintf("is %s %s, which does not match its %d bytes", entry.DType, part.Shape, part.Size))
	}
	values.Data = stored
	if c.BigEndian {
		width := int64(entry.DType.Size())
		if entry.DType.Class() == tensor.ClassComplex {
			width /= 2
		}
		values.Data = swapped{stored, width}
	}
	return values, nil
}

// swapped reverses the bytes of each number.
type swapped struct {
	stored *io.SectionReader
	width  int64
}

func (s swapped) ReadAt(data []byte, offset int64) (int, error) {
	return aligned.ReadAt(data, offset, s.stored.Size(), s.width, func(whole []byte, first int64) error {
		err := tensor.ReadFull(s.stored, whole, first*s.width)
		for number := range slices.Chunk(whole, int(s.width)) {
			slices.Reverse(number)
		}
		return err
	})
}
