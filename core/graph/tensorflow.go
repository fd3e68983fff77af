package graph

import (
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

// TensorFlow is the dialect of a GraphDef.
var TensorFlow Dialect = tensorFlow{}

type tensorFlow struct{}

func (tensorFlow) Role(op string) Role {
	switch op {
	case "Placeholder", "PlaceholderV2":
		return Input
	case "Const":
		return Holds
	case "VarHandleOp", "VariableV2", "Variable":
		return Variable
	case "Identity", "IdentityN", "RefIdentity", "StopGradient", "PreventGradient", "Snapshot", "CheckNumerics", "CheckNumericsV2":
		return Passes
	case "ReadVariableOp":
		return Reads
	case "StatefulPartitionedCall", "PartitionedCall":
		return Calls
	case "While", "StatelessWhile":
		return Loop
	case "If", "StatelessIf", "Case", "StatelessCase":
		return Branch
	case "NextIteration", "RefNextIteration":
		return LoopEnd
	case "NoOp", "Assert", "All", "Any", "Enter", "Exit", "Switch", "Merge", "RefEnter", "RefExit", "RefSwitch", "RefMerge":
		return Bookkeeping
	case "GatherV2", "ResourceGather":
		return Lookup
	case "Rsqrt":
		return Rescales
	}
	return Computes
}

func (tensorFlow) Category(op string) ops.Category { return ops.CategoryOf(op) }

func (tensorFlow) Def(op string) *ops.Def { return ops.Lookup(op) }

func (tensorFlow) Knows(op string) bool { return ops.Lookup(op) != nil }

func (tensorFlow) Explain(op string) string {
	if provider := ops.Package(op); provider != "" {
		return "An op of " + provider + "."
	}
	return ops.Explain(op)
}

func (tensorFlow) Remarks(node *Node) []string {
	if node.Op == "XlaCallModule" {
		return []string{"StableHLO program, " + plain.Bytes(node.Attr("module").TextSize())}
	}
	return nil
}
