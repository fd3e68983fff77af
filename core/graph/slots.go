package graph

import (
	"strconv"

	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxListSize bounds a list whose length is a bare number in the file, such as Split's num_split.
const maxListSize = 1 << 16

// A Slot is one input or output tensor of a node, as its op declares it.
type Slot struct {
	Name   string // of the op's argument
	Item   int    // position in that argument, if it is a list
	IsList bool
	DType  tensor.DType // tensor.Invalid if that cannot be told
}

// String is the argument's name, with the position if it is a list: "values[1]".
func (s Slot) String() string {
	if s.IsList {
		return s.Name + "[" + strconv.Itoa(s.Item) + "]"
	}
	return s.Name
}

// InputSlots describes a node's data inputs in order. It is nil if the op is unknown.
func (g *Graph) InputSlots(node *Node) []Slot {
	if g.IsBuilt {
		var slots []Slot
		for _, name := range node.Attr("_input_names").Texts() {
			slots = append(slots, Slot{Name: name})
		}
		return slots
	}
	if def := g.Def(node.Op); def != nil {
		return g.slots(node, def.Inputs)
	}
	return nil
}

// OutputSlots describes a node's outputs by flat index. It is nil if the op is unknown.
func (g *Graph) OutputSlots(node *Node) []Slot {
	def := g.Def(node.Op)
	if def == nil {
		return nil
	}
	slots := g.slots(node, def.Outputs)
	if g.IsBuilt && len(slots) == 1 {
		slots[0].IsList = false
	}
	return slots
}

func (g *Graph) slots(node *Node, args []ops.Arg) []Slot {
	slots := make([]Slot, 0, len(args))
	for i := range args {
		arg := &args[i]
		if arg.TypeListAttr != "" {
			for item, dtype := range g.AttrOf(node, arg.TypeListAttr).DTypes() {
				slots = append(slots, Slot{arg.Name, item, true, dtype})
			}
			continue
		}
		dtype := arg.DType
		if arg.TypeAttr != "" {
			dtype = g.AttrOf(node, arg.TypeAttr).DType()
		}
		for item := range g.argSize(node, arg) {
			slots = append(slots, Slot{arg.Name, item, arg.NumberAttr != "", dtype})
		}
	}
	return slots
}

func (g *Graph) argSize(node *Node, arg *ops.Arg) int {
	switch {
	case arg.NumberAttr != "":
		return int(max(0, min(g.AttrOf(node, arg.NumberAttr).Int(), int64(max(maxListSize, len(node.Inputs))))))
	case arg.TypeListAttr != "":
		return len(g.AttrOf(node, arg.TypeListAttr).DTypes())
	}
	return 1
}
