package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// blocks reads the inputs of SpaceToBatchND and its inverse: a size, and two margins, for each spatial axis.
// The shape is a copy of the input's, or nil.
func (c call) blocks() (shape tensor.Shape, sizes, margins []int64) {
	count, pairs := c.withRank(1, 1)[0], c.withRank(2, 2)
	if c.mergeSize(pairs[1], 2); count < 0 || count >= tensor.MaxRank {
		return nil, nil, nil
	}
	c.mergeSize(pairs[0], count)
	if margins = c.partial(2); len(margins) != int(2*count) {
		margins = slices.Repeat([]int64{unknown}, int(2*count))
	}
	if c.node.Op == "SpaceToBatchND" && slices.ContainsFunc(margins, func(size int64) bool { return size < 0 && size != unknown }) {
		return c.fail("a padding is negative"), nil, nil
	}
	if sizes = c.partial(1); slices.ContainsFunc(sizes, func(size int64) bool { return size < 1 && size != unknown }) {
		return c.fail("the block sizes must be positive"), nil, nil
	}
	return slices.Clone(c.withAxes(0, int(count)+1)), sizes, margins
}

func spaceToBatch(c call) tensor.Shape {
	shape, sizes, margins := c.blocks()
	for i := 0; shape != nil && i < len(sizes); i++ {
		shape[0] = product(shape[0], sizes[i])
		shape[i+1] = c.divide(sum(shape[i+1], sum(margins[2*i], margins[2*i+1])), sizes[i])
	}
	return shape
}

func batchToSpace(c call) tensor.Shape {
	shape, sizes, margins := c.blocks()
	for i := 0; shape != nil && i < len(sizes); i++ {
		shape[0] = c.divide(shape[0], sizes[i])
		shape[i+1] = c.minus(product(shape[i+1], sizes[i]), sum(margins[2*i], margins[2*i+1]), "the crops are larger than axis %d", i+1)
	}
	return shape
}

// moveDepth is SpaceToDepth and its inverse.
func moveDepth(c call) tensor.Shape {
	channels, block := c.channelAxis(4), c.node.Attr("block_size").Int()
	if channels < 0 || block <= 0 {
		return nil
	}
	shape := slices.Clone(c.withRank(0, 4))
	for axis := 1; axis < len(shape); axis++ {
		factor := block
		if axis == channels {
			factor = product(block, block)
		}
		if (axis == channels) == (c.node.Op == "SpaceToDepth") {
			shape[axis] = product(shape[axis], factor)
		} else {
			shape[axis] = c.divide(shape[axis], factor)
		}
	}
	return shape
}
