package freeze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A port is an end, with its place in the flat graph.
type port struct {
	flow.End
	at inline.Input
}

// topLevel rewrites the top-level nodes that the outputs need.
func (f *freezer) topLevel(chosen ends) (*Frozen, []Node, error) {
	r, inputs, outputs, err := f.cutOut(chosen)
	if err == nil {
		err = r.rewrite()
	}
	if err != nil {
		return nil, nil, err
	}
	declared := map[string]bool{}
	tensors := func(ports []port) map[string]string {
		names := map[string]string{}
		for _, port := range ports {
			name := r.names[port.at.Node]
			names[port.Key], declared[name] = name+":"+strconv.Itoa(int(port.at.Output)), true
		}
		return names
	}
	frozen := &Frozen{Inputs: tensors(inputs)}
	for i := range r.nodes {
		if node := &r.nodes[i]; node.Op == "Placeholder" && !declared[node.Name] && frozen.Inputs[node.Name] == "" {
			frozen.Inputs[node.Name], declared[node.Name] = node.Name+":0", true
		}
	}
	frozen.Outputs = tensors(outputs)
	nodes := prune(r.nodes, declared)
	if f.folds {
		if nodes, err = r.foldConstants(nodes, declared); err != nil {
			return nil, nil, err
		}
	}
	r.describe(frozen, nodes, declared)
	return frozen, nodes, nil
}

// describe notes what a user might not expect to find in the graph.
func (r *rewriter) describe(frozen *Frozen, nodes []Node, declared map[string]bool) {
	var unfolded []string
	if frozen.Foldable, unfolded = r.constantOps(nodes); r.folds {
		frozen.Unfolded = unfolded
	}
	computes, isUsed := reached(nodes, declared, false), make(map[string]bool, len(nodes))
	for i := range nodes {
		if node := &nodes[i]; !computes[node.Name] && node.stored != nil && r.effects.Has(node.stored) {
			frozen.Effects = append(frozen.Effects, node.Name)
		}
		for _, input := range nodes[i].Inputs {
			isUsed[nodeOf(input)] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(frozen.Outputs)) {
		if isUsed[nodeOf(frozen.Outputs[key])] {
			frozen.Interior = append(frozen.Interior, key)
		}
	}
}

// cutOut flattens the graph, and leaves as its roots and feeds only the ends that are to be written.
func (f *freezer) cutOut(chosen ends) (r *rewriter, inputs, outputs []port, err error) {
	request := inline.Request{Body: &f.graph.Body}
	for _, end := range slices.Concat(chosen.outputs, chosen.inputs) {
		if end.Tensor != "" {
			if err := f.checkEnd(end); err != nil {
				return nil, nil, nil, err
			}
		}
		request.Roots = append(request.Roots, end.Tensor)
	}
	request.Roots = append(request.Roots, tensorsOf(chosen.around)...)
	for _, input := range chosen.inputs {
		// A placeholder stays as it is, with any default.
		if !strings.HasPrefix(f.graph.Node(nodeOf(input.Tensor)).Op, "Placeholder") {
			request.Feeds = append(request.Feeds, input.Tensor)
		}
	}
	if r, err = f.newRewriter(request, 0); err != nil {
		return nil, nil, nil, err
	}
	needed := r.flat.Walk(func(_ int32, input inline.Input) int32 { return input.Node })
	for i, output := range chosen.outputs {
		at, name := r.flat.Roots[i], output.Key
		if inner, isInner := chosen.inner[output.Key]; isInner {
			if at, name = r.innerTensor(inner), nodeOf(name); at.Node < 0 {
				return nil, nil, nil, &Refusal{link.Place{Node: name}, "is in a call that cannot be inlined, so it cannot be an output"}
			}
		}
		if at.Node >= 0 && r.names[at.Node] == "" {
			r.names[at.Node] = r.taken.Take(nodeName(name))
		}
		needed.From(at.Node)
		outputs = append(outputs, port{output, at})
	}
	for i, input := range chosen.inputs {
		if at := r.flat.Roots[len(outputs)+i]; !chosen.optional[input.Key] || at.Node >= 0 && needed.Has(at.Node) {
			inputs, r.fedShapes[at.Node] = append(inputs, port{input, at}), input.Shape
		}
	}
	r.flat.Roots, r.flat.Feeds = nil, nil
	for _, end := range slices.Concat(outputs, inputs) {
		if end.at.Node >= 0 && r.flat.Nodes[end.at.Node].Kind == inline.Fed {
			r.flat.Feeds = append(r.flat.Feeds, end.at)
		} else {
			r.flat.Roots = append(r.flat.Roots, end.at)
		}
	}
	return r, inputs, outputs, nil
}

func (r *rewriter) innerTensor(inner flow.Inner) inline.Input {
	frame := r.flat.Frames[0]
	for _, call := range inner.Calls {
		at := slices.IndexFunc(r.flat.Frames, func(child *inline.Frame) bool { return child.Parent == frame && child.Call == call })
		if at < 0 {
			return inline.Dangling
		}
		frame = r.flat.Frames[at]
	}
	id, _ := frame.ID(inline.Op, inner.Index)
	return inline.Input{Node: id, Output: int32(inner.Output)}
}

func (f *freezer) checkEnd(end flow.End) error {
	name, output := graph.SplitTensorName(end.Tensor)
	node := f.graph.Node(name)
	if node == nil || nodeOf(end.Tensor) != name {
		return &Refusal{link.Place{Node: name}, fmt.Sprintf("should be %q, but is not in the graph", end.Key)}
	}
	if slots := f.graph.OutputSlots(node); slots != nil && output >= len(slots) {
		return &Refusal{link.Place{Node: name}, fmt.Sprintf("(%s) has no output %d", node.Op, output)}
	}
	return nil
}

// nodeName makes a key into a name that TensorFlow accepts for a node.
func nodeName(key string) string {
	name := strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || strings.ContainsRune("./-", c) {
			return c
		}
		return '_'
	}, key)
	return cmp.Or(strings.TrimLeft(name, "_/-"), "output")
}

// placeholder stands in for a tensor that is fed.
func (r *rewriter) placeholder(id int32, node *Node) error {
	flat := &r.flat.Nodes[id]
	if r.storedShapes == nil {
		var err error
		if r.storedShapes, err = shapes.Of(r.ctx, flat.Frame.Body); err != nil {
			return err
		}
	}
	fact := r.storedShapes.Output(int(flat.Index), int(flat.Port))
	if fact.DType == tensor.Invalid {
		return r.refuse(id, "is an input, but its type is not known")
	}
	if declared := r.fedShapes[id]; declared != nil {
		fact.Shape = declared
	}
	node.Op = "Placeholder"
	node.set("dtype", r.dtype(fact.DType.Base()))
	node.set("shape", r.message().nested(int(graph.AttrShape), r.shapeProto(fact.Shape)))
	return nil
}
