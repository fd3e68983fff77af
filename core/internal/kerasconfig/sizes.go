package kerasconfig

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// Arithmetic on sizes, where -1 is one that is not known.

const (
	maxRank = 32
	maxAxis = 1 << 47
)

func product(sizes ...int64) int64 {
	count, ok := append(tensor.Shape{}, sizes...).Elements()
	if !ok || count > maxAxis {
		return -1
	}
	return count
}

func sum(sizes ...int64) (total int64) {
	for _, size := range sizes {
		if total += size; size < 0 || total > maxAxis {
			return -1
		}
	}
	return total
}

func quotient(size, divisor int64) int64 {
	if size < 0 || divisor <= 0 {
		return -1
	}
	return size / divisor
}

// axisOf turns an axis that may count from the end into an index, or -1.
func axisOf(shape tensor.Shape, axis int64) int {
	if axis < 0 {
		axis += int64(len(shape))
	}
	if axis < 0 || axis >= int64(len(shape)) {
		return -1
	}
	return int(axis)
}

func sizeAt(shape tensor.Shape, axis int64) int64 {
	if i := axisOf(shape, axis); i >= 0 {
		return shape[i]
	}
	return -1
}

// withSize changes one axis. The result is nil if there is no such axis.
func withSize(shape tensor.Shape, axis, size int64) tensor.Shape {
	i := axisOf(shape, axis)
	if i < 0 {
		return nil
	}
	shape = slices.Clone(shape)
	shape[i] = size
	return shape
}

// without removes some axes. The result is nil if there is no such axis.
func without(shape tensor.Shape, axes ...int64) tensor.Shape {
	const removed = -2
	for _, axis := range axes {
		shape = withSize(shape, axis, removed)
	}
	return slices.DeleteFunc(slices.Clone(shape), func(size int64) bool { return size == removed })
}

// withAxis inserts an axis, which counts as in the result.
func withAxis(shape tensor.Shape, axis, size int64) tensor.Shape {
	i := axisOf(make(tensor.Shape, len(shape)+1), axis)
	if shape == nil || i < 0 {
		return nil
	}
	return slices.Insert(slices.Clone(shape), i, size)
}

func join(parts ...[]int64) tensor.Shape { return append(tensor.Shape{}, slices.Concat(parts...)...) }

// pick is the sizes of some axes.
func pick(shape tensor.Shape, axes []int64) tensor.Shape {
	picked := make(tensor.Shape, len(axes))
	for i, axis := range axes {
		picked[i] = sizeAt(shape, axis)
	}
	return picked
}

// tail is the sizes from an axis on.
func tail(shape tensor.Shape, axis int) tensor.Shape { return shape[min(axis, len(shape)):] }

func broadcast(a, b tensor.Shape) tensor.Shape {
	if a == nil || b == nil {
		return nil
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	result := slices.Clone(a)
	for i, size := range b {
		if own := &result[len(a)-len(b)+i]; *own == 1 || *own < 0 && size != 1 {
			*own = size
		}
	}
	return result
}

func concatenated(inputs []Tensor, axis int64) (result tensor.Shape) {
	var total int64
	for i, input := range inputs {
		if input.Shape == nil || len(input.Shape) != len(inputs[0].Shape) {
			return nil
		}
		if total = sum(total, sizeAt(input.Shape, axis)); i == 0 {
			result = input.Shape
		}
		result = broadcast(result, input.Shape)
	}
	return withSize(result, axis, total)
}

// reshaped works out the one size of a target that may be left open.
func reshaped(shape, target tensor.Shape) tensor.Shape {
	if open := slices.Index(target, -1); open >= 0 && shape != nil {
		return withSize(target, int64(open), quotient(product(shape...), product(without(target, int64(open))...)))
	}
	return target
}

// shifted adds to a size, unless it is unknown or would fall below nothing.
func shifted(size, by int64) int64 {
	if size < 0 {
		return -1
	}
	return max(-1, size+by)
}
