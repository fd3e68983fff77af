package inline

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
)

// Sharding is the op that jax2tf may put between a variable and its module. It changes no value.
const Sharding = "XlaSharding"

// IsCall reports whether an op does nothing but call the function in its attribute "f".
func IsCall(op string) bool { return graph.TensorFlow.Role(op) == graph.Calls }

// IsLoop reports whether an op runs the functions "cond" and "body" on its inputs.
func IsLoop(op string) bool { return graph.TensorFlow.Role(op) == graph.Loop }

// IsBranch reports whether an op runs one of its functions, which its first input chooses.
func IsBranch(op string) bool { return graph.TensorFlow.Role(op) == graph.Branch }

// IsVariable reports whether an op is a variable, or the handle of one.
func IsVariable(op string) bool { return graph.TensorFlow.Role(op) == graph.Variable }

// DeliversData reports whether an op ends an input pipeline, which feeding its outputs replaces.
func DeliversData(op string) bool {
	return strings.HasPrefix(op, "IteratorGetNext") || strings.HasPrefix(op, "QueueDequeue")
}

// IsPlaceholder reports whether an op fails unless it is fed.
func IsPlaceholder(op string) bool { return op == "Placeholder" || op == "PlaceholderV2" }

// IsSource reports whether an op is where data enters a graph.
func IsSource(op string) bool {
	return IsPlaceholder(op) || op == "PlaceholderWithDefault" || DeliversData(op)
}

// IsIdentity reports whether each output of an op has the value of the input at the same position.
func IsIdentity(op string) bool { return graph.TensorFlow.Role(op) == graph.Passes }

// DataInputs counts the inputs of a node that come before its control inputs.
func DataInputs(node *graph.Node) int {
	count := len(node.Inputs)
	for count > 0 && strings.HasPrefix(node.Inputs[count-1], "^") {
		count--
	}
	return count
}

// Callee returns the function that a node plainly calls, if its inputs fit that function's arguments.
func Callee(g *graph.Graph, node *graph.Node) *graph.Function {
	name := node.Op
	if g.Role(name) == graph.Calls {
		name = node.Attr("f").Func().Name
	}
	function := g.FunctionNamed(name)
	if function == nil || DataInputs(node) != len(function.Signature.Inputs) {
		return nil
	}
	isList := func(arg ops.Arg) bool { return arg.NumberAttr != "" || arg.TypeListAttr != "" }
	if len(function.Signature.Attrs) > 0 && (slices.ContainsFunc(function.Signature.Inputs, isList) || slices.ContainsFunc(function.Signature.Outputs, isList)) {
		return nil
	}
	return function
}

// A Binding says that Count inputs of a node, from Input on, are a function's arguments from Argument on.
type Binding struct {
	Function               *graph.Function
	Input, Argument, Count int
}

// Bind matches a node's inputs to the arguments of a function that it refers to.
// Count is 0 if the function is missing, or if the op passes its inputs in an unknown way.
func Bind(g *graph.Graph, node *graph.Node, call graph.Call) Binding {
	binding := Binding{Function: g.FunctionNamed(call.Function)}
	if binding.Function == nil {
		return binding
	}
	count := DataInputs(node)
	switch role := g.Role(node.Op); {
	case role == graph.Branch:
		binding.Input, count = 1, count-1
	case node.Op == "For":
		binding.Input, count = 3, count-3
	case call.Attr == "" || role == graph.Calls || role == graph.Loop || node.Op == "BatchFunction" || node.Op == "TPUPartitionedCall":
		count = min(count, len(binding.Function.Signature.Inputs))
	default:
		binding.Input, count = captures(g, node, call.Attr)
	}
	// What a function captures always comes last among its arguments.
	if binding.Argument = len(binding.Function.Signature.Inputs) - count; binding.Argument >= 0 && count > 0 {
		binding.Count = count
	}
	return binding
}

// captures finds the inputs that a dataset op hands on to the function in an attribute.
func captures(g *graph.Graph, node *graph.Node, attr string) (first, count int) {
	slots := g.InputSlots(node)
	for i, slot := range slots[:min(len(slots), DataInputs(node))] {
		if name := strings.TrimPrefix(slot.Name, attr+"_"); name == "other_arguments" || name == "other_args" || name == "captured_inputs" {
			first, count = i-slot.Item, slot.Item+1
		}
	}
	return first, count
}

// IsInvariant reports whether a loop's body returns an argument unchanged in its own position.
func IsInvariant(body *graph.Function, argument int) bool {
	if body == nil || argument >= len(body.Returns) {
		return false
	}
	source := body.Resolve(body.Returns[argument])
	for range MaxDepth {
		if source.Node < 0 {
			break
		}
		node := &body.Nodes[source.Node]
		if !IsIdentity(node.Op) || source.Output < 0 || source.Output >= len(node.Inputs) {
			break
		}
		source = body.Resolve(node.Inputs[source.Output])
	}
	return source.Argument == argument
}
