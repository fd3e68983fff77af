package flow

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/ops"
)

// Bodies lists the functions that can be opened from a node, such as the branches of an If.
func (g *Graph) Bodies(node int) (bodies []graph.Call) {
	drawn := &g.Nodes[node]
	if drawn.Kind != Op || !refersToFunctions(drawn.Origin.Body.Graph(), drawn.Op) {
		return nil
	}
	stored := drawn.Origin.Body.Graph()
	for _, call := range stored.Calls(drawn.Origin.Node) {
		if stored.FunctionNamed(call.Function) != nil {
			bodies = append(bodies, call)
		}
	}
	return bodies
}

// refersToFunctions spares most nodes a search of their attributes.
func refersToFunctions(g *graph.Graph, op string) bool {
	if len(g.Functions) == 0 {
		return false
	}
	def := g.Def(op)
	return def == nil || g.FunctionNamed(op) != nil || hasFunctionAttr(def)
}

func hasFunctionAttr(def *ops.Def) bool {
	for i := range def.Attrs {
		if strings.Contains(def.Attrs[i].Type, "func") {
			return true
		}
	}
	return false
}

// Open shows one of a node's Bodies in the manner of this graph. In a computation, the variables
// and constants that the node passes in are chips there too.
func (g *Graph) Open(ctx context.Context, node int, body graph.Call) (*Graph, error) {
	drawn := &g.Nodes[node]
	if drawn.Kind != Op || drawn.Origin.Body.Graph().FunctionNamed(body.Function) == nil {
		return nil, fmt.Errorf("node %q does not open a function %q", drawn.Name, body.Function)
	}
	stored := drawn.Origin.Body.Graph()
	function := stored.FunctionNamed(body.Function)
	if g.isStored {
		return Stored(ctx, g.links, &function.Body)
	}
	binding := inline.Bind(stored, drawn.Origin.Node, body)
	bound, arguments := g.boundChips(drawn, binding), g.argumentEnds(drawn, binding)
	isLoopBody := stored.Role(drawn.Op) == graph.Loop && body.Attr == "body"
	request, outputs := inline.Request{Body: &function.Body, Opens: xla.Main}, []End(nil)
	for i, result := range function.Returns {
		// A loop's body hands its weights on to the next round, which is not worth a port.
		if _, isChip := bound[int32(i)]; isChip && isLoopBody {
			continue
		}
		output := End{Key: "result " + strconv.Itoa(i), Tensor: result}
		if isLoopBody && i < len(arguments) {
			output.Key = arguments[i].Key
		}
		request.Roots, outputs = append(request.Roots, result), append(outputs, output)
	}
	for _, name := range function.ControlReturns {
		request.Roots = append(request.Roots, "^"+name)
	}
	flat, err := inline.Expand(ctx, request)
	if err != nil {
		return nil, err
	}
	opened := newGraph(g.links, flat)
	if opened.bound = bound; g.isSized {
		opened.isSized, opened.shapes = true, sync.OnceValue(func() *infer.Table { return g.shapes().Enter(drawn.id, flat) })
	}
	return opened, opened.simplify(ctx, arguments, outputs)
}

// boundChips finds, by argument, the chips of a node that a function gets unchanged each time it runs.
func (g *Graph) boundChips(node *Node, binding inline.Binding) map[int32]Chip {
	stored, bound := node.Origin.Body.Graph(), map[int32]Chip{}
	repeats := stored.Role(node.Op) == graph.Loop || node.Op == "For"
	loopBody := stored.FunctionNamed(node.Origin.Node.Attr("body").Func().Name)
	for _, chip := range node.Chips {
		offset := int(chip.Position) - binding.Input
		if offset >= 0 && offset < binding.Count && (!repeats || node.Op != "For" && inline.IsInvariant(loopBody, offset)) {
			bound[int32(binding.Argument+offset)] = chip
		}
	}
	return bound
}

// argumentEnds names each argument by its position and by what the node passes for it, as in
// "4 zeros". The stored names, such as "lstm_while_placeholder_2", tell a reader nothing.
func (g *Graph) argumentEnds(node *Node, binding inline.Binding) []End {
	ends := make([]End, len(binding.Function.Signature.Inputs))
	for i, argument := range binding.Function.Signature.Inputs {
		ends[i].Key = argument.Name
	}
	rename := func(position int32, name string) {
		if offset := int(position) - binding.Input; offset >= 0 && offset < binding.Count {
			name = name[strings.LastIndexAny(name, "/ ")+1:]
			ends[binding.Argument+offset].Key = strconv.Itoa(binding.Argument+offset) + " " + name
		}
	}
	for _, edge := range node.Inputs {
		rename(edge.Position, cmp.Or(g.Nodes[edge.From].Key, g.Nodes[edge.From].Name))
	}
	for _, chip := range node.Chips {
		rename(chip.Position, chip.Name)
	}
	return ends
}
