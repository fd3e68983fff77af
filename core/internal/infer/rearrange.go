package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// knownPart multiplies the known sizes, and counts the others.
func knownPart(shape tensor.Shape) (elements int64, open int) {
	elements = 1
	for _, size := range shape {
		if size < 0 {
			open++
		} else {
			elements = product(elements, size)
		}
	}
	return elements, open
}

func reshape(c call) tensor.Shape {
	input, shape := c.in(0), c.asShape(1)
	had, openBefore := knownPart(input)
	has, openAfter := knownPart(shape)
	// One open size follows from the others, whether it is written as -1 or is not known.
	switch {
	case input == nil || shape == nil || had < 0 || has < 0:
	case openBefore+openAfter == 0 && had != has,
		openBefore == 0 && openAfter == 1 && has > 0 && had%has != 0,
		openBefore == 1 && openAfter == 0 && had > 0 && has%had != 0:
		return c.fail("the values of %s cannot fill the shape %s", input, shape)
	case openBefore == 0 && openAfter == 1 && has > 0:
		shape[slices.Index(shape, -1)] = had / has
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
		chosen[c.axis(len(input), axis)] = true
	}
	shape := make(tensor.Shape, 0, len(input))
	for axis, size := range input {
		if chosen[axis] && size >= 0 && size != 1 {
			return c.fail("axis %d has the size %d, so it cannot be squeezed", axis, size)
		}
		if !chosen[axis] && (len(axes) > 0 || size != 1) {
			shape = append(shape, size)
		}
	}
	return shape
}

func (c call) insert(shape tensor.Shape, axis, size int64) tensor.Shape {
	if shape == nil {
		return nil
	}
	at := c.axis(len(shape)+1, axis)
	return joined(shape[:at], tensor.Shape{size}, shape[at:])
}

func expandDims(c call) tensor.Shape {
	axes, known := c.integers(1)
	switch {
	case !known:
		return unknownSizes(sum(rankOf(c.in(0)), 1))
	case len(axes) != 1:
		return c.fail("input 1 must hold one axis")
	}
	return c.insert(c.in(0), axes[0], 1)
}

func transpose(c call) tensor.Shape {
	order, _ := c.integers(1)
	if c.in(0) == nil && len(c.in(1)) != 1 {
		return nil
	}
	rank := c.withRank(1, 1)[0]
	switch input := c.in(0); {
	case rank < 0 || rank > tensor.MaxRank:
		return unknownSizes(rankOf(input))
	case input == nil && rank <= 1:
		return nil
	}
	input, shape := c.withRank(0, int(rank)), unknownSizes(rank)
	for position := range order {
		shape[position] = input[c.axis(len(input), order[position])]
	}
	return shape
}

func reverse(c call) tensor.Shape {
	c.withRank(1, 1)
	input := c.in(0)
	var seen [tensor.MaxRank]bool
	if axes, _ := c.integers(1); input != nil {
		for _, axis := range axes {
			at := c.axis(len(input), axis)
			if seen[at] {
				c.fail("axis %d is named twice", at)
			}
			seen[at] = true
		}
	}
	return input
}

func reverseSequence(c call) tensor.Shape {
	input, lengths := c.in(0), c.withRank(1, 1)
	if input != nil {
		if along, batch := c.node.Attr("seq_dim").Int(), c.node.Attr("batch_dim").Int(); max(along, batch) >= rankOf(input) {
			return c.fail("there is no axis %d in input 0", max(along, batch))
		} else if batch >= 0 {
			return c.withSize(input, int(batch), lengths[0])
		}
	}
	return input
}

func pad(c call) tensor.Shape {
	pairs := c.withRank(1, 2)
	if c.mergeSize(pairs[1], 2); pairs[0] < 0 || pairs[0] > tensor.MaxRank {
		return unknownSizes(rankOf(c.in(0)))
	}
	input, amounts, shape := c.withRank(0, int(pairs[0])), c.partial(1), unknownSizes(pairs[0])
	if slices.ContainsFunc(amounts, func(amount int64) bool { return amount < 0 && amount != unknown }) {
		return c.fail("a padding is negative")
	}
	for axis := 0; len(amounts) == 2*len(shape) && axis < len(shape); axis++ {
		shape[axis] = sum(input[axis], sum(amounts[2*axis], amounts[2*axis+1]))
	}
	return shape
}

func concat(c call) tensor.Shape {
	first, end, axisInput := 0, c.count()-1, c.count()-1
	if c.node.Op == "Concat" {
		first, end, axisInput = 1, c.count(), 0
	}
	axis, known := c.scalar(axisInput)
	rank := -1
	for position := first; position < end && rank < 0; position++ {
		rank = int(rankOf(c.withAxes(position, 1)))
	}
	if rank < 0 {
		return nil
	}
	shape, at := unknownSizes(int64(rank)), 0
	if known {
		at = c.axis(rank, axis)
		shape[at] = 0
	}
	for position := first; position < end; position++ {
		for axis, size := range c.withRank(position, rank) {
			if known && axis == at {
				shape[at] = sum(shape[at], size)
			} else if known {
				shape[axis] = c.mergeSize(shape[axis], size)
			}
		}
	}
	return shape
}

func pack(c call) tensor.Shape {
	return c.insert(allAlike(c), c.node.Attr("axis").Int(), int64(c.count()))
}

// maxParts bounds the outputs that a bare number in the file can ask for.
const maxParts = 1 << 10

func unpack(c call) tensor.Shape {
	input, count := c.withAxes(0, 1), c.node.Attr("num")
	if input == nil || !count.Present {
		return nil
	}
	at := c.axis(len(input), c.node.Attr("axis").Int())
	c.mergeSize(input[at], count.Int())
	part := joined(input[:at], input[at+1:])
	for range min(count.Int(), maxParts) {
		c.each(part)
	}
	return nil
}

func split(c call) tensor.Shape {
	valueInput, axisInput, count := 1, 0, c.node.Attr("num_split").Int()
	if c.node.Op == "SplitV" {
		valueInput, axisInput = 0, 2
	}
	axis, known := c.constant(axisInput)
	input := c.in(valueInput)
	if known || c.node.Op == "SplitV" {
		input = c.withAxes(valueInput, 1)
	}
	if input == nil || count <= 0 {
		return nil
	}
	part, at, sizes := unknownSizes(rankOf(input)), 0, []int64(nil)
	if known {
		part, at = slices.Clone(input), c.axis(len(input), axis)
		if part[at] = -1; c.node.Op == "Split" {
			part[at] = c.divide(input[at], count)
		} else {
			sizes = c.splitSizes(input[at], count)
		}
	}
	for position := range min(count, maxParts) {
		if sizes != nil {
			part = slices.Clone(part)
			part[at] = sizes[position]
		}
		c.each(part)
	}
	return nil
}

// splitSizes resolves the one size of a SplitV that may be -1, for "the rest".
func (c call) splitSizes(total, count int64) []int64 {
	sizes, known := c.integers(1)
	if !known {
		return nil
	}
	if int64(len(sizes)) != count {
		return c.fail("it has %d outputs, but %d sizes", count, len(sizes))
	}
	rest, taken := slices.Index(sizes, -1), int64(0)
	for i, size := range sizes {
		if taken = sum(taken, max(size, 0)); size < 0 && i != rest {
			return c.fail("only one of the sizes may be negative, and it must be -1")
		}
	}
	if rest < 0 {
		c.mergeSize(total, taken)
		return sizes
	}
	sizes = slices.Clone(sizes)
	sizes[rest] = c.minus(total, taken, "the sizes add up to more than %d", total)
	return sizes
}

func tile(c call) tensor.Shape {
	times := c.asShape(1)
	if times == nil {
		return unknownSizes(rankOf(c.in(0)))
	}
	for axis, size := range c.withRank(0, len(times)) {
		times[axis] = product(size, times[axis])
	}
	return times
}
