package flow

import (
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
)

// An Inner is an output of an op that a computation draws in place of a call.
type Inner struct {
	Node   int   // position in Graph.Nodes
	Calls  []int // positions of the calling nodes in their bodies, from the top level in
	Index  int   // of the op in the last function
	Output int
}

// SplitOutputs parts names of tensors into those of the top level and the rest, which may be Inner.
func SplitOutputs(g *graph.Graph, names []string) (top []End, rest []string) {
	var found []string
	for _, name := range names {
		if node, _ := graph.SplitTensorName(name); g.Node(node) != nil {
			found = append(found, name)
		} else if !slices.Contains(rest, name) {
			rest = append(rest, name)
		}
	}
	top, _ = Named(g, found) // they all exist
	return top, rest
}

// Inner finds a tensor by the name that its op is drawn under, as in "dense/Relu" or "split:1".
func (g *Graph) Inner(name string) (Inner, error) {
	node, output := graph.SplitTensorName(name)
	position := slices.IndexFunc(g.Nodes, func(drawn Node) bool { return drawn.Kind == Op && drawn.Name == node })
	if position < 0 {
		return Inner{}, fmt.Errorf("the graph has no top-level node %q, and its computation has no op of that name outside loops and branches", node)
	}
	drawn := &g.Nodes[position]
	if drawn.Origin.Body.Graph() != g.Body.Graph() {
		return Inner{}, fmt.Errorf("op %q is inside a StableHLO module, which runs only as a whole", node)
	}
	if slots := g.Body.Graph().OutputSlots(drawn.Origin.Node); g.Body.Graph().Def(drawn.Op) != nil && output >= len(slots) {
		return Inner{}, fmt.Errorf("node %q (%s) has no output %d", node, drawn.Op, output)
	}
	flat := &g.flat.Nodes[drawn.id]
	inner := Inner{Node: position, Index: int(flat.Index), Output: output}
	for frame := flat.Frame; frame.Parent != nil; frame = frame.Parent {
		inner.Calls = append(inner.Calls, frame.Call)
	}
	slices.Reverse(inner.Calls)
	return inner, nil
}
