package scene

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// FromFlow words a model's graph. Nodes keep their positions. Their chips begin with
// their bodies, so that those are shown, and end with their own.
func FromFlow(f *flow.Graph) Graph {
	edgeCount, chipCount := 0, 0
	for i := range f.Nodes {
		edgeCount, chipCount = edgeCount+len(f.Nodes[i].Inputs), chipCount+len(f.Nodes[i].Chips)
	}
	g := Graph{Nodes: make([]Node, len(f.Nodes)), Edges: make([]Edge, 0, edgeCount), Dialect: flow.DialectWith(f.Body.Graph())}
	carried, chips := make([]*flow.Edge, 0, edgeCount), make([]Chip, 0, chipCount)
	for i := range f.Nodes {
		node, first := &f.Nodes[i], len(chips)
		chips = appendChips(chips, f, i)
		g.Nodes[i] = Node{Name: node.Name, Op: node.Op, Chips: chips[first:len(chips):len(chips)]}
		if node.Kind != flow.Op {
			g.Nodes[i].Name, g.Nodes[i].Kind = node.Key, picture.Input
			if node.Kind == flow.Output {
				g.Nodes[i].Kind = picture.Output
			}
		}
		for j := range node.Inputs {
			in := &node.Inputs[j]
			edge := Edge{From: int(in.From), Output: max(int(in.Output), 0), To: i, Back: g.Dialect.Role(f.Nodes[in.From].Op) == graph.LoopEnd}
			if in.Control {
				edge.Output = Control
			}
			g.Edges, carried = append(g.Edges, edge), append(carried, in)
		}
	}
	g.EdgeText = func(edge int) (string, bool) {
		fact := f.Carries(*carried[edge])
		isSize := fact.DType == tensor.Int32 && fact.Shape != nil && (len(fact.Shape) == 0 || len(fact.Shape) == 1 && fact.Shape[0] >= 0)
		return factText(fact), isSize
	}
	g.WeightShape = func(node, chip int) (tensor.Shape, bool) {
		if c := g.Nodes[node].Chips[chip]; c.IsInput() {
			return WeightShape(f.Nodes[node].Chips[c.Position])
		}
		return nil, false
	}
	g.ChipText = func(node, chip int) string {
		c := g.Nodes[node].Chips[chip]
		if c.IsInput() {
			return inputText(&f.Nodes[node], f.Nodes[node].Chips[c.Position])
		}
		return c.Name
	}
	return g
}

func appendChips(chips []Chip, f *flow.Graph, position int) []Chip {
	node := &f.Nodes[position]
	for _, body := range f.Bodies(position) {
		chips = append(chips, Chip{Kind: picture.Body, Name: BodyName(body) + " ›"})
	}
	for _, name := range node.Missing {
		chips = append(chips, Chip{Kind: picture.Missing, Name: "missing: " + name})
	}
	if node.Kind == flow.Op {
		for _, remark := range node.Origin.Body.Graph().Dialect.Remarks(node.Origin.Node) {
			chips = append(chips, Chip{Kind: picture.Remark, Name: remark})
		}
	}
	for i, input := range node.Chips {
		chip := Chip{Kind: picture.Constant, Position: int32(i), Name: input.Name, holder: input.Origin.Node}
		if input.IsVariable {
			chip.Kind = picture.Weight
		}
		chips = append(chips, chip)
	}
	return chips
}

// WeightShape is the shape of a variable, or of a constant that may be a frozen one.
func WeightShape(chip flow.Chip) (_ tensor.Shape, isWeight bool) {
	dtype, shape := chip.Type()
	count, _ := shape.Elements()
	return shape, chip.IsVariable || count > 1 && weights.IsWeightType(dtype)
}

// BodyName is the part that a function plays, such as "then_branch", or its name where that says more.
func BodyName(body graph.Call) string {
	switch body.Attr {
	case "", "f", "branches", "function_list":
		return body.Function[strings.LastIndexByte(body.Function, '@')+1:] // without the place of its module
	}
	return body.Attr
}

func factText(fact shapes.Fact) string {
	switch {
	case fact.Conflict:
		return fact.Derived.String() + " but stored as " + fact.Stored.String()
	case fact.DType == tensor.Resource || fact.DType == tensor.Variant:
		return fact.DType.String() // the shape of a handle is not that of its contents
	case fact.Shape != nil:
		return fact.Shape.String()
	}
	return ""
}

// inputText is a short name with the shape of a weight, or with the value of a small constant.
func inputText(node *flow.Node, chip flow.Chip) string {
	name, value := chip.Name[strings.LastIndexByte(chip.Name, '/')+1:], ""
	_, shape := chip.Type()
	g := node.Origin.Body.Graph()
	if g.IsBuilt { // a converter's names for tensors say nothing
		if slot := g.InputSlots(node.Origin.Node)[chip.Position].Name; strings.Trim(slot, "0123456789") != "" {
			name = slot
		}
	}
	if !chip.IsVariable {
		if value = valueText(chip.Origin.Node.Attr("value").Constant()); value != "" && g.Host.Body != nil {
			return strings.TrimPrefix(value, " = ") // in a module neither a constant nor an input has a name
		}
		// TensorFlow makes these names up, and the op's own word for the input says more.
		stem, _, _ := strings.Cut(name, "_")
		isMadeUp := slices.Contains([]string{"Const", "ReadVariableOp", "resource", "unknown", "stack"}, stem) || strings.Trim(name, "0123456789") == ""
		if slots := g.InputSlots(node.Origin.Node); int(chip.Position) < len(slots) {
			if slot := slots[chip.Position]; isMadeUp || value != "" && !slot.IsList && len(slot.Name) > 1 {
				name = slot.String()
			}
		}
	}
	return picture.Shorten(name, 24) + cmp.Or(value, " "+shape.String())
}

// valueText spells a scalar or a few integers after "=". Anything else gives "".
func valueText(constant graph.Constant) string {
	const maxValues, maxText = 5, 16
	count, known := constant.Shape.Elements()
	isFewIntegers := len(constant.Shape) == 1 && count <= maxValues && (constant.DType == tensor.Int32 || constant.DType == tensor.Int64)
	if known && count == 0 {
		return " = []"
	}
	if !known || len(constant.Shape) > 0 && !isFewIntegers {
		return ""
	}
	stored, err := constant.Tensor()
	if err != nil {
		return ""
	}
	values, err := stored.Values(0, int(count), maxText)
	if err != nil {
		return ""
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	if isFewIntegers {
		return " = [" + strings.Join(texts, ", ") + "]"
	}
	return " = " + strings.Join(texts, "")
}
