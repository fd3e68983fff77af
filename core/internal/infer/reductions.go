package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func reduction(c call) tensor.Shape {
	const firstStrict = 21 // the graph version from which the axes must be a scalar or a vector
	if len(c.in(1)) > 1 && c.graph().Producer >= firstStrict {
		return c.fail("the axes must be a scalar or a vector")
	}
	input, keeps := c.in(0), c.node.Attr("keep_dims").Bool()
	axes, known := c.integers(1)
	switch {
	case input == nil:
		return nil
	case !known && keeps:
		return unknownSizes(rankOf(input))
	case !known:
		return nil
	}
	var reduced [tensor.MaxRank]bool
	for _, axis := range axes {
		reduced[c.axis(len(input), axis)] = true
	}
	shape := make(tensor.Shape, 0, len(input))
	for axis, size := range input {
		if !reduced[axis] {
			shape = append(shape, size)
		} else if keeps {
			shape = append(shape, 1)
		}
	}
	return shape
}

func argReduction(c call) tensor.Shape {
	input := c.in(0)
	switch axis, known := c.scalar(1); {
	case input == nil:
		return nil
	case len(input) <= 1:
		return tensor.Shape{}
	case known:
		at := c.axis(len(input), axis)
		return joined(input[:at], input[at+1:])
	}
	return unknownSizes(rankOf(input) - 1)
}

func unsortedSegments(c call) tensor.Shape {
	data, ids := c.withAxes(0, len(c.in(1))), c.in(1)
	if c.withRank(2, 0); data == nil || ids == nil {
		return nil
	}
	c.merge(data[:len(ids)], ids)
	return stacked(c.size(2), data[len(ids):])
}

func topK(c call) tensor.Shape {
	input, count := c.withAxes(0, 1), c.size(1)
	if input == nil {
		return nil
	}
	shape, last := slices.Clone(input), len(input)-1
	c.minus(input[last], count, "k is %d, but the last axis is shorter", count)
	shape[last] = count
	return c.each(shape, shape)
}
