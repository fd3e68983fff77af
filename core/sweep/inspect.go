package sweep

import (
	"fmt"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// inspect finds the faults that need no reading.
func inspect(w *weights.Weight) (Verdict, error) {
	for i := range w.Parts {
		part := &w.Parts[i]
		switch size, ok := part.Shape.Bytes(w.DType); {
		case part.Shard.Problem != nil:
			return NoShard, part.Shard.Problem
		case part.IsCutOff():
			return Truncated, part.Problem()
		case !w.IsEncoded() && w.DType.Size() > 0 && (!ok || size != part.Size):
			_, err := w.Tensor()
			return Unreadable, err
		}
	}
	if w.IsInSlices() && !tilesExactly(w.Entry) {
		file := "The checkpoint"
		if len(w.Parts) > 0 {
			file = w.Parts[0].Shard.Name
		}
		return SliceGap, &fault.Error{
			Kind: fault.Damaged, File: file,
			Problem: fmt.Sprintf("is damaged: the slices of tensor %q leave a gap or overlap", w.Name),
			Advice:  "Copy or save the checkpoint again.",
		}
	}
	return Intact, nil
}

// tilesExactly reports whether each element lies in one slice. It compares volumes on axes that
// are stretched at random, so that a gap cannot make up for an overlap.
func tilesExactly(entry *weights.Entry) bool {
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
