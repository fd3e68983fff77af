package shapes

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func reshape(c call) tensor.Shape {
	shape := c.asShape(1)
	// One open size follows from the others, whether it is written as -1 or is not known.
	open, others := -1, int64(1)
	for axis, size := range shape {
		switch {
		case size >= 0:
			others = product(others, size)
		case open >= 0:
			return shape
		default:
			open = axis
		}
	}
	if total, known := c.in(0).Elements(); known && open >= 0 && others > 0 && total%others == 0 {
		shape[open] = total / others
	}
	return shape
}

func squeeze(c call) tensor.Shape {
	input, axes := c.in(0), c.node.Attr("squeeze_dims").Ints()
	if input == nil || len(axes) == 0 && slices.Contains(input, -1) {
		return nil
	}
	var chosen [tensor.MaxRank]bool
	for _, axis := range axes {
		at, ok := axisIn(len(input), axis)
		if !ok {
			return nil
		}
		chosen[at] = true
	}
	shape := make(tensor.Shape, 0, len(input))
	for axis, size := range input {
		if !chosen[axis] && (len(axes) > 0 || size != 1) {
			shape = append(shape, size)
		}
	}
	return shape
}

func inserted(shape tensor.Shape, axis, size int64) tensor.Shape {
	at, ok := axisIn(len(shape)+1, axis)
	if shape == nil || !ok {
		return nil
	}
	return joined(shape[:at], tensor.Shape{size}, shape[at:])
}

func expandDims(c call) tensor.Shape {
	if axis, known := c.integer(1); known {
		return inserted(c.in(0), axis, 1)
	}
	return unknownSizes(sum(rankOf(c.in(0)), 1))
}

func transpose(c call) tensor.Shape {
	order, known := c.integers(1)
	if !known {
		return unknownSizes(rankOf(c.in(0)))
	}
	input := withRank(c.in(0), len(order))
	shape := slices.Clone(input)
	for position := range input {
		at, ok := axisIn(len(input), order[position])
		if !ok {
			return nil
		}
		shape[position] = input[at]
	}
	return shape
}

func pad(c call) tensor.Shape {
	amounts := c.partial(1)
	if amounts == nil || len(amounts)%2 != 0 {
		return unknownSizes(rankOf(c.in(0)))
	}
	shape := slices.Clone(withRank(c.in(0), len(amounts)/2))
	for axis, size := range shape {
		shape[axis] = sum(size, sum(amounts[2*axis], amounts[2*axis+1]))
	}
	return shape
}

func concat(c call) tensor.Shape {
	first, end, axisInput := 0, c.count()-1, c.count()-1
	if c.node.Op == "Concat" {
		first, end, axisInput = 1, c.count(), 0
	}
	rank := int64(-1)
	for position := first; position < end; position++ {
		rank = max(rank, rankOf(c.in(position)))
	}
	shape := unknownSizes(rank)
	axis, known := c.integer(axisInput)
	at, ok := axisIn(len(shape), axis)
	if !known || !ok {
		return shape
	}
	shape[at] = 0
	for position := first; position < end; position++ {
		part := withRank(c.in(position), len(shape))
		if part == nil {
			return nil
		}
		for axis, size := range part {
			if axis == at {
				shape[at] = sum(shape[at], size)
			} else {
				shape[axis] = max(shape[axis], size)
			}
		}
	}
	return shape
}

func pack(c call) tensor.Shape {
	return inserted(allAlike(c), c.node.Attr("axis").Int(), int64(c.count()))
}

// maxParts bounds the outputs that a bare number in the file can ask for.
const maxParts = 1 << 10

func unpack(c call) tensor.Shape {
	input := c.in(0)
	at, ok := axisIn(len(input), c.node.Attr("axis").Int())
	if !ok {
		return nil
	}
	part := joined(input[:at], input[at+1:])
	for range min(c.node.Attr("num").Int(), maxParts) {
		c.each(part)
	}
	return nil
}

func split(c call) tensor.Shape {
	input, axisInput, count := c.in(1), 0, c.node.Attr("num_split").Int()
	if c.node.Op == "SplitV" {
		input, axisInput = c.in(0), 2
	}
	axis, known := c.integer(axisInput)
	at, ok := axisIn(len(input), axis)
	if !known || !ok || count <= 0 {
		return nil
	}
	part := slices.Clone(input)
	if part[at] = -1; c.node.Op == "Split" && input[at] >= 0 {
		part[at] = input[at] / count
	}
	var sizes []int64
	if c.node.Op == "SplitV" {
		sizes, _ = c.integers(1)
	}
	for position := range min(count, maxParts) {
		if int64(len(sizes)) == count {
			part = slices.Clone(part)
			part[at] = splitSize(sizes, int(position), input[at])
		}
		c.each(part)
	}
	return nil
}

// splitSize resolves the one size of a SplitV that may be -1, for "the rest".
func splitSize(sizes []int64, position int, total int64) int64 {
	if sizes[position] >= 0 {
		return sizes[position]
	}
	var taken int64
	for _, size := range sizes {
		taken = sum(taken, max(size, 0))
	}
	if taken < 0 || total < taken {
		return -1
	}
	return total - taken
}

func tile(c call) tensor.Shape {
	times := c.asShape(1)
	if times == nil {
		return unknownSizes(rankOf(c.in(0)))
	}
	shape := slices.Clone(withRank(c.in(0), len(times)))
	for axis := range shape {
		shape[axis] = product(shape[axis], times[axis])
	}
	return shape
}

func gather(c call) tensor.Shape {
	input, indices, batch := c.in(0), c.in(1), c.node.Attr("batch_dims").Int()
	axis, known := batch, true
	switch c.node.Op {
	case "ResourceGather":
		input = c.held()
	case "GatherV2":
		axis, known = c.integer(2)
	}
	at, ok := axisIn(len(input), axis)
	if !known || !ok || indices == nil || batch < 0 || batch > int64(min(at, len(indices))) {
		return nil
	}
	return joined(input[:at], indices[batch:], input[at+1:])
}
