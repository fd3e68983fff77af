package infer

import "github.com/tfloupe/tfloupe/core/tensor"

func same(c call) tensor.Shape { return c.in(0) }

func broadcasting(c call) tensor.Shape {
	shape := c.in(c.count() - 1)
	for position := c.count() - 2; position >= 0; position-- {
		shape = c.broadcast(c.in(position), shape)
	}
	return shape
}

func comparing(c call) tensor.Shape {
	// Without this check, operands that do not fit give one scalar.
	if strict := c.node.Attr("incompatible_shape_error"); strict.Present && !strict.Bool() {
		return nil
	}
	return broadcasting(c)
}

func allAlike(c call) (shape tensor.Shape) {
	for position := range c.count() {
		shape = c.merge(shape, c.in(position))
	}
	return shape
}

// choose is the old Select, whose condition is a scalar, chooses rows, or has the shape of the values.
func choose(c call) tensor.Shape {
	condition, shape := c.in(0), c.merge(c.in(1), c.in(2))
	switch {
	case len(condition) == 0 || shape == nil:
		return shape
	case len(condition) == 1 && len(shape) > 0:
		c.mergeSize(condition[0], shape[0])
		return shape
	}
	return c.merge(shape, condition)
}

// stringJoin takes scalars among inputs of one shape.
func stringJoin(c call) (shape tensor.Shape) {
	allScalars := true
	for position := range c.count() {
		input := c.in(position)
		if allScalars = allScalars && input != nil && len(input) == 0; len(input) > 0 {
			shape = c.merge(shape, input)
		}
	}
	if allScalars {
		return tensor.Shape{}
	}
	return shape
}
