package infer

import "github.com/tfloupe/tfloupe/core/tensor"

// passed is same for the ops that a variable's handle or a list may go through.
func passed(c call) tensor.Shape {
	c.hold(0, c.held(0))
	return c.in(0)
}

func identityN(c call) tensor.Shape {
	for position := range c.count() {
		c.hold(position, c.held(position))
		c.each(c.in(position))
	}
	return nil
}

func switching(c call) tensor.Shape {
	c.withRank(1, 0)
	c.hold(1, c.held(0))
	return c.each(passed(c), c.in(0))
}

// either keeps what all inputs have in common.
func either(c call) tensor.Shape {
	shape := c.in(0)
	for position := 1; position < c.count(); position++ {
		shape = common(shape, c.in(position))
	}
	return c.each(shape, tensor.Shape{})
}

func loop(c call) tensor.Shape {
	if c.table.sizing != nil {
		return c.followLoop()
	}
	return declaredOutputs(c)
}

func branch(c call) tensor.Shape {
	if c.table.sizing != nil {
		return c.followBranches()
	}
	return declaredOutputs(c)
}

// itemShape reads the shape of a list's items, which is the scalar -1 if their rank is unknown.
func (c call) itemShape(position int) tensor.Shape {
	if len(c.in(position)) == 0 {
		if value, known := c.integer(position); known && value != -1 {
			c.fail("input %d must be a shape, or the scalar -1", position)
		}
		return nil
	}
	return c.asShape(position)
}

func stacked(length int64, item tensor.Shape) tensor.Shape {
	if item == nil {
		return nil
	}
	return joined(tensor.Shape{length}, item)
}

// openItems stands for the shape of a list's items where only its length is known.
const openItems = -2

func listOf(length int64, item tensor.Shape) tensor.Shape {
	if item == nil && length >= 0 {
		return tensor.Shape{length, openItems}
	}
	return stacked(length, item)
}

func splitList(list tensor.Shape) (length int64, item tensor.Shape) {
	switch {
	case len(list) == 0:
		return -1, nil
	case len(list) == 2 && list[1] == openItems:
		return list[0], nil
	}
	return list[0], list[1:]
}

// commonHeld is common for what a handle points to.
func commonHeld(a, b tensor.Shape) tensor.Shape {
	length, item := splitList(a)
	otherLength, otherItem := splitList(b)
	if len(a) == 0 || len(b) == 0 {
		return common(a, b)
	} else if length != otherLength {
		length = -1
	}
	return listOf(length, common(item, otherItem))
}

// newList tells lengths only where sizes are given. TensorFlow does not know them on import, so it refuses nothing because of them.
func newList(c call) tensor.Shape {
	length, item := int64(-1), tensor.Shape(nil)
	switch c.node.Op {
	case "TensorListFromTensor":
		if item = c.itemShape(1); len(c.in(0)) > 0 {
			length, item = c.in(0)[0], c.merge(item, c.in(0)[1:])
		}
	case "TensorListReserve":
		if count, known := c.integer(1); known {
			length = max(count, -1)
		}
		fallthrough
	default:
		item = c.itemShape(0)
	}
	if c.table.sizing == nil {
		length = -1
	}
	c.hold(0, listOf(length, item))
	return tensor.Shape{}
}

// listAt splits what is known of the list at an input.
func (c call) listAt(position int) (length int64, item tensor.Shape) {
	return splitList(c.held(position))
}

// setItem takes one item for all where sizes are given: a list that is stacked has items of one shape.
func setItem(c call) tensor.Shape {
	length, item := c.listAt(0)
	if merged := c.merge(item, c.in(2)); c.table.sizing != nil {
		item = merged
	}
	c.hold(0, listOf(length, item))
	return tensor.Shape{}
}

func getItem(c call) tensor.Shape {
	_, item := c.listAt(0)
	return c.merge(item, c.itemShape(2))
}

func stackList(c call) tensor.Shape {
	length, item := c.listAt(0)
	if declared := c.attr("num_elements"); declared.Present && declared.Int() >= 0 {
		length = declared.Int()
	}
	return stacked(length, c.merge(item, c.itemShape(1)))
}
