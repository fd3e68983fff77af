// Package fold computes TensorFlow's ops on constants, as far as models use them to prepare their weights.
package fold

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An Array is a tensor in memory, of a type with a fixed size. Arrays may share their Data, so it is never changed.
type Array struct {
	DType tensor.DType
	Shape tensor.Shape
	Data  []byte // little-endian, in row-major order
}

// A Call is an op with its operands.
type Call struct {
	Op     string
	Inputs []Array
	Attr   func(name string) graph.Attr
	Limit  int64 // in bytes, of each result
}

// A rule gives nil where TensorFlow would fail, where its result is not certain, and past the limit.
type rule struct {
	inputs  int // the fewest
	compute func(Call) []Array
}

func ruleOf(op string) (rule, bool) {
	if found, ok := moves[op]; ok {
		return found, true
	}
	switch {
	case unaries[op].isDefined():
		return rule{1, unary}, true
	case binaries[op].isDefined():
		return rule{2, combine}, true
	case comparisons[op] != nil:
		return rule{2, comparison}, true
	case reductions[op].isDefined():
		return rule{2, reduce}, true
	}
	found, ok := others[op]
	return found, ok
}

// Knows reports whether Compute has a rule for an op.
func Knows(op string) bool {
	_, found := ruleOf(op)
	return found
}

// Compute returns the op's outputs, or nil if it must be left to the runtime.
func Compute(c Call) []Array {
	found, ok := ruleOf(c.Op)
	if !ok || len(c.Inputs) < found.inputs {
		return nil
	}
	return found.compute(c)
}

func (a Array) len() int64 { return int64(len(a.Data) / a.DType.Size()) }

// fits reports whether a result is possible and within the limit.
func (c Call) fits(dtype tensor.DType, shape tensor.Shape) bool {
	size, ok := shape.Bytes(dtype)
	return ok && size <= c.Limit && len(shape) <= tensor.MaxRank
}

// integers reads an input of sizes or axes. It is nil for another type, and for more than any shape needs.
func (c Call) integers(position int) []int64 {
	input := c.Inputs[position]
	if input.DType != tensor.Int32 && input.DType != tensor.Int64 || input.len() > 2*tensor.MaxRank {
		return nil
	}
	return input.ints()
}

// axis reads an input that is one axis of that rank, and may count from the end.
func (c Call) axis(position, rank int) (int, bool) {
	values := c.integers(position)
	if len(values) != 1 {
		return 0, false
	}
	return axisOf(values[0], rank)
}

func axisOf(axis int64, rank int) (int, bool) {
	if axis < 0 {
		axis += int64(rank)
	}
	return int(axis), axis >= 0 && axis < int64(rank)
}

// axisSet marks the axes in a list. It is nil if one is out of range.
func axisSet(axes []int64, rank int) []bool {
	marked := make([]bool, rank)
	for _, listed := range axes {
		axis, ok := axisOf(listed, rank)
		if !ok {
			return nil
		}
		marked[axis] = true
	}
	return marked
}

// offsets lists, for each element of a shape, the sum of its indices times the strides.
func offsets(shape tensor.Shape, strides []int64) func(yield func(position, offset int64) bool) {
	return func(yield func(position, offset int64) bool) {
		count, _ := shape.Elements()
		index, offset := make([]int64, len(shape)), int64(0)
		for position := range count {
			if !yield(position, offset) {
				return
			}
			for axis := len(shape) - 1; axis >= 0; axis-- {
				index[axis]++
				if offset += strides[axis]; index[axis] < shape[axis] {
					break
				}
				offset, index[axis] = offset-strides[axis]*shape[axis], 0
			}
		}
	}
}

// stridesIn gives the strides with which a shape is broadcast to that rank.
func stridesIn(shape tensor.Shape, rank int) []int64 {
	strides, step := make([]int64, rank), int64(1)
	for axis, size := range slices.Backward(shape) {
		if size != 1 {
			strides[rank-len(shape)+axis] = step
		}
		step *= size
	}
	return strides
}

// strided copies the elements that the strides lead to.
func (a Array) strided(shape tensor.Shape, strides []int64) Array {
	size, _ := shape.Bytes(a.DType)
	data, width := make([]byte, size), int64(a.DType.Size())
	for position, offset := range offsets(shape, strides) {
		copy(data[position*width:], a.Data[offset*width:][:width])
	}
	return Array{a.DType, shape, data}
}

// commonShape is the shape that all the given ones broadcast to, or nil.
func commonShape(shapes ...tensor.Shape) tensor.Shape {
	common := tensor.Shape{}
	for _, shape := range shapes {
		for len(common) < len(shape) {
			common = slices.Insert(common, 0, 1)
		}
		for axis, size := range shape {
			switch at := &common[len(common)-len(shape)+axis]; {
			case *at == 1:
				*at = size
			case size != 1 && size != *at:
				return nil
			}
		}
	}
	return common
}

// broadcast gives the inputs one shape, or returns nil.
func (c Call) broadcast(inputs ...Array) []Array {
	var shapes []tensor.Shape
	for _, input := range inputs {
		shapes = append(shapes, input.Shape)
	}
	common, widened := commonShape(shapes...), slices.Clone(inputs)
	for i, input := range inputs {
		if !c.fits(input.DType, common) {
			return nil
		}
		if !input.Shape.Equal(common) {
			widened[i] = input.strided(common, stridesIn(input.Shape, len(common)))
		}
	}
	return widened
}
