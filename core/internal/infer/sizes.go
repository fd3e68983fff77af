package infer

import (
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxSize keeps sums of sizes from overflowing. A larger size counts as unknown.
const maxSize = math.MaxInt64 / 8

func isKnown(size int64) bool { return size >= 0 && size <= maxSize }

func sum(a, b int64) int64 {
	if !isKnown(a) || !isKnown(b) {
		return -1
	}
	return a + b
}

func product(a, b int64) int64 {
	switch {
	case a == 0 || b == 0:
		return 0
	case !isKnown(a) || !isKnown(b) || a > maxSize/b:
		return -1
	}
	return a * b
}

func rankOf(shape tensor.Shape) int64 {
	if shape == nil {
		return -1
	}
	return int64(len(shape))
}

// unknownSizes is a shape of which only the rank is known, or nil if that is no rank.
func unknownSizes(rank int64) tensor.Shape {
	if rank < 0 || rank > tensor.MaxRank {
		return nil
	}
	return slices.Repeat(tensor.Shape{-1}, int(rank))
}

// axisIn resolves an axis that may count from the end.
func axisIn(rank int, axis int64) (int, bool) {
	if axis < 0 {
		axis += int64(rank)
	}
	return int(axis), axis >= 0 && axis < int64(rank)
}

// joined is never nil, since no sizes at all make a scalar.
func joined(parts ...tensor.Shape) tensor.Shape {
	if shape := slices.Concat(parts...); shape != nil {
		return shape
	}
	return tensor.Shape{}
}

// merge combines two descriptions of one tensor, if they can both be right.
func merge(a, b tensor.Shape) (merged tensor.Shape, agree bool) {
	switch {
	case a == nil:
		return b, true
	case b == nil:
		return a, true
	case len(a) != len(b):
		return nil, false
	}
	merged = a
	for axis, size := range b {
		switch {
		case size < 0 || size == a[axis]:
		case a[axis] >= 0:
			return nil, false
		case &merged[0] == &a[0]:
			merged = slices.Clone(a)
			fallthrough
		default:
			merged[axis] = size
		}
	}
	return merged, true
}

// common keeps what two shapes both say.
func common(a, b tensor.Shape) tensor.Shape {
	if a == nil || b == nil || len(a) != len(b) {
		return nil
	}
	shape := slices.Clone(a)
	for axis := range shape {
		if shape[axis] != b[axis] {
			shape[axis] = -1
		}
	}
	return shape
}

// broadcast is nil if a rank is unknown, or if the shapes do not fit.
func broadcast(a, b tensor.Shape) tensor.Shape {
	switch {
	case a == nil || b == nil:
		return nil
	case len(a) < len(b):
		a, b = b, a
	}
	if slices.Equal(a[len(a)-len(b):], b) {
		return a
	}
	shape := slices.Clone(a)
	tail := shape[len(a)-len(b):]
	for axis, size := range b {
		switch other := tail[axis]; {
		case size == other || size == 1:
		case other == 1 || other < 0:
			tail[axis] = size
		case size >= 0:
			return nil
		}
	}
	return shape
}
