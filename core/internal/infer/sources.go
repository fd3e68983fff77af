package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func placeholder(c call) tensor.Shape {
	const firstWithScalars = 22 // before this graph version, an empty shape meant an unknown one
	shape := c.node.Attr("shape").Shape()
	if len(shape) == 0 && c.node.Op == "Placeholder" && c.graph().Producer < firstWithScalars {
		return nil
	}
	return shape
}

func variable(c call) tensor.Shape {
	if shape := c.node.Attr("shape").Shape(); len(shape) > 0 || c.node.Op != "Variable" {
		return shape
	}
	return nil
}

func handle(c call) tensor.Shape {
	c.hold(0, c.node.Attr("shape").Shape())
	return tensor.Shape{}
}

func assign(c call) tensor.Shape {
	if c.attr("validate_shape").Bool() {
		return c.merge(c.in(0), c.in(1))
	}
	return c.in(1)
}

func declaredOutputs(c call) tensor.Shape { return c.each(c.node.Attr("output_shapes").Shapes()...) }

func shapeOf(c call) tensor.Shape {
	for position := range c.count() {
		c.each(tensor.Shape{rankOf(c.in(position))})
	}
	return nil
}

func fill(c call) tensor.Shape {
	c.withRank(1, 0)
	if sizes, _ := c.integers(0); slices.Contains(sizes, -1) {
		c.fail("a size to fill is negative")
	}
	return c.asShape(0)
}

func sequence(c call) tensor.Shape {
	first, hasFirst := c.scalar(0)
	limit, hasLimit := c.scalar(1)
	step, hasStep := c.scalar(2)
	switch {
	case !hasFirst || !hasLimit || !hasStep || !isSmall(first) || !isSmall(limit) || !isSmall(step):
		return tensor.Shape{-1}
	case step == 0 || (limit-first)*step < 0:
		return c.fail("steps of %d never lead from %d to %d", step, first, limit)
	}
	return tensor.Shape{-floorDiv(first-limit, step)}
}

func oneHot(c call) tensor.Shape {
	depth, indices, axis := c.size(1), c.in(0), c.attr("axis").Int()
	if axis < -1 {
		return c.fail("its axis must be -1 or more")
	}
	if _, ok := axisIn(len(indices)+1, axis); indices == nil || !ok {
		return nil
	}
	return c.insert(indices, axis, depth)
}

func broadcastTo(c call) tensor.Shape {
	input, shape := c.in(0), c.asShape(1)
	if input == nil || shape == nil {
		return shape
	}
	if len(input) > len(shape) {
		return c.fail("input 0 has more axes than the shape %s", shape)
	}
	for axis, size := range input {
		if at := len(shape) - len(input) + axis; size > 1 {
			shape[at] = c.mergeSize(shape[at], size)
		}
	}
	return shape
}

// parseExample gives the shapes of the sparse, dense and ragged features, in that order.
func parseExample(c call) tensor.Shape {
	batch := c.in(0)
	if c.node.Op == "ParseExample" {
		batch = c.withRank(0, 1)
	} else if len(batch) > 1 {
		return c.fail("the examples must be a scalar or a vector")
	}
	if batch == nil {
		return nil
	}
	sparse, rank := len(c.node.Attr("sparse_types").DTypes()), rankOf(batch)+1
	for _, part := range []tensor.Shape{{-1, rank}, {-1}, {rank}} {
		for range sparse {
			c.each(part)
		}
	}
	for _, shape := range c.node.Attr("dense_shapes").Shapes() {
		if shape != nil {
			shape = joined(batch, shape)
		}
		c.each(shape)
	}
	for range 2 * len(c.node.Attr("ragged_value_types").DTypes()) {
		c.each(tensor.Shape{-1})
	}
	return nil
}
