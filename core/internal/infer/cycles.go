package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// The shapes in the loops that TF1 spells out in nodes, for a Sized table.

// cycleAt gives the two inputs of the Merge at which a loop's cycle closes.
func (t *Table) cycleAt(id int32) (entering, next inline.Input, isCycle bool) {
	if t.flat.Nodes[id].Op() != "Merge" {
		return inline.Dangling, inline.Dangling, false
	}
	inputs := t.flat.InputsOf(id)
	at := slices.IndexFunc(inputs, func(input inline.Input) bool {
		return input.Node >= 0 && t.flat.Nodes[input.Node].Role == inline.LoopEnd
	})
	if at < 0 {
		return inline.Dangling, inline.Dangling, false
	}
	return inputs[(at+1)%len(inputs)], inputs[at], true
}

// carry takes a loop to keep the shape that enters it, but for what settleCycles has found to change.
func carry(c call) tensor.Shape {
	entering, _, _ := c.table.cycleAt(c.id)
	shape, held := c.table.output(entering).shape, c.table.held[entering]
	if carried, isChanged := c.table.carried[c.id]; isChanged {
		shape = common(shape, carried.Shape)
		if _, item := splitList(held); item == nil {
			held = carried.Held
		}
	}
	c.hold(0, held)
	return c.each(shape, tensor.Shape{})
}

// settleCycles works the shapes out again until each cycle gives back what it took. If they do not settle, none is carried around.
func (s *sizing) settleCycles(flat *inline.Graph, given map[int32]Tensor) *Table {
	const maxPasses = 8
	t := s.table(flat, given)
	if !slices.ContainsFunc(flat.Nodes, func(node inline.Node) bool { return node.Role == inline.LoopEnd }) {
		return t
	}
	carried := map[int32]Tensor{}
	for range maxPasses {
		t.carried = carried
		changes := t.changesInCycles()
		if len(changes) == 0 {
			return t
		}
		for id, change := range changes {
			carried[id] = change
		}
		t = s.table(flat, given)
	}
	return t
}

func (t *Table) changesInCycles() map[int32]Tensor {
	changes := map[int32]Tensor{}
	for id := range int32(len(t.nodes)) {
		_, next, isCycle := t.cycleAt(id)
		if !isCycle {
			continue
		}
		before, after := t.Tensor(inline.Input{Node: id}), t.Tensor(next)
		_, item := splitList(before.Held)
		_, written := splitList(after.Held)
		if kept := common(before.Shape, after.Shape); !kept.Equal(before.Shape) || item == nil && written != nil {
			changes[id] = Tensor{Shape: kept, Held: after.Held}
		}
	}
	return changes
}

// A TensorArray is held as a list is, by the "flow" that orders the ops on it.

func newArray(c call) tensor.Shape {
	length := c.size(0)
	if c.node.Attr("dynamic_size").Bool() {
		length = -1
	}
	c.hold(1, listOf(length, c.node.Attr("element_shape").Shape()))
	return c.each(tensor.Shape{2}, tensor.Shape{})
}

func scatterArray(c call) tensor.Shape {
	length, _ := c.listAt(3)
	_, item := splitList(c.in(2))
	c.hold(0, listOf(length, item))
	return tensor.Shape{}
}

func writeArray(c call) tensor.Shape {
	length, item := c.listAt(3)
	c.hold(0, listOf(length, c.merge(item, c.in(2))))
	return tensor.Shape{}
}

func readArray(c call) tensor.Shape {
	_, item := c.listAt(2)
	return item
}

func gatherArray(c call) tensor.Shape {
	return stacked(c.withRank(1, 1)[0], c.merge(readArray(c), c.node.Attr("element_shape").Shape()))
}
