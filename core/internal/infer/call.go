package infer

import (
	"fmt"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A call is a node whose inputs are settled. The methods that demand something of an input record
// the first failure and return a stand-in that meets the demand, so a rule need not check them.
type call struct {
	table  *Table
	id     int32
	node   operation // the zero one at the seam of a function
	inputs []inline.Input
}

func (t *Table) callOf(id int32) call {
	node, isAdapted := t.adapted[id]
	if stored := t.flat.Nodes[id].Stored(); stored != nil && !isAdapted {
		node = operation{Op: stored.Op, stored: stored}
	}
	return call{t, id, node, t.flat.InputsOf(id)}
}

func (c call) input(position int) inline.Input {
	if position < 0 || position >= len(c.inputs) {
		return inline.Dangling
	}
	return c.inputs[position]
}

// in is the shape of an input, which the rule must not change.
func (c call) in(position int) tensor.Shape {
	if c.node.site != nil {
		return c.node.site.In(position)
	}
	if shape := c.table.output(c.input(position)).shape; len(shape) <= tensor.MaxRank {
		return shape
	}
	return nil
}

// count is the number of data inputs.
func (c call) count() int {
	if c.node.site != nil {
		return len(c.node.site.Inputs)
	}
	count := len(c.inputs)
	for count > 0 && c.inputs[count-1].Control {
		count--
	}
	return count
}

func (c call) graph() *graph.Graph { return c.table.flat.Nodes[c.id].Frame.Body.Graph() }

// attr is an attribute, or its default.
func (c call) attr(name string) graph.Attr {
	if c.node.site == nil {
		return c.graph().AttrOf(c.node.stored, name)
	}
	attr := c.node.Attr(name)
	if def := graph.TensorFlow.Def(c.node.Op); !attr.Present && def != nil && def.Attr(name) != nil && def.Attr(name).Default != nil {
		return graph.AttrFromBytes(name, def.Attr(name).Default)
	}
	return attr
}

// each gives the node these outputs.
func (c call) each(shapes ...tensor.Shape) tensor.Shape {
	c.table.scratch = append(c.table.scratch, shapes...)
	return nil
}

// held is the shape of what an input points to: a variable, or a list as if it were stacked.
func (c call) held(position int) tensor.Shape {
	if shape := c.table.held[c.input(position)]; len(shape) <= tensor.MaxRank {
		return shape
	}
	return nil
}

func (c call) hold(output int, shape tensor.Shape) {
	if shape != nil {
		c.table.held[inline.Input{Node: c.id, Output: int32(output)}] = shape
	}
}

// fail takes a lower-case clause.
func (c call) fail(format string, args ...any) tensor.Shape {
	if c.table.problem == "" {
		c.table.problem = fmt.Sprintf(format, args...)
	}
	return nil
}

func (c call) describe(problem string) string {
	const listed = 6
	shapes := make([]string, c.count())
	for position := range shapes {
		shapes[position] = c.in(position).String()
	}
	return strings.TrimSpace(fmt.Sprintf("The inputs of this %s (%s) do not fit it: %s.", c.node.stored.Op, prose.Series(shapes, listed), problem))
}

func (c call) withRank(position, rank int) tensor.Shape {
	shape := c.in(position)
	if shape != nil && len(shape) == rank {
		return shape
	}
	if shape != nil {
		c.fail("input %d must have rank %d, but has rank %d", position, rank, len(shape))
	}
	return unknownSizes(int64(rank))
}

// withAxes is an input that has at least that many axes, or nil.
func (c call) withAxes(position, least int) tensor.Shape {
	shape := c.in(position)
	if shape != nil && len(shape) < least {
		return c.fail("input %d must have rank %d or more, but has rank %d", position, least, len(shape))
	}
	return shape
}

func (c call) merge(a, b tensor.Shape) tensor.Shape {
	merged, agree := merge(a, b)
	if !agree {
		c.fail("the shapes %s and %s must be equal", a, b)
		return a
	}
	return merged
}

func (c call) mergeSize(a, b int64) int64 {
	if a >= 0 && b >= 0 && a != b {
		c.fail("two sizes must be equal, but are %d and %d", a, b)
	}
	return max(a, b)
}

func (c call) broadcast(a, b tensor.Shape) tensor.Shape {
	shape := broadcast(a, b)
	if shape == nil && a != nil && b != nil {
		c.fail("the shapes %s and %s cannot be broadcast together", a, b)
	}
	return shape
}

// axis resolves one that may count from the end. After a failure it is 0.
func (c call) axis(rank int, axis int64) int {
	at, ok := axisIn(rank, axis)
	if !ok {
		c.fail("there is no axis %d in a tensor of rank %d", axis, rank)
		return 0
	}
	return at
}

func (c call) minus(size, less int64, format string, args ...any) int64 {
	if !isKnown(size) || !isKnown(less) {
		return -1
	}
	if size < less {
		c.fail(format, args...)
		return -1
	}
	return size - less
}

// divide demands that there is no remainder.
func (c call) divide(size, parts int64) int64 {
	if !isKnown(size) || parts <= 0 {
		return -1
	}
	if size%parts != 0 {
		c.fail("the size %d must be a multiple of %d", size, parts)
	}
	return size / parts
}
