package sweep

import (
	"fmt"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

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
