package inline

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
)

// Effects tells which nodes do more than compute their outputs, as by writing a variable or
// failing an assertion. A control input is worth keeping only if it leads to one.
type Effects struct {
	graph     *graph.Graph
	ops       map[string]effect
	functions map[*graph.Function]bool
}

type effect uint8

const (
	noEffect effect = iota + 1
	ownEffect
	effectOfFunctions
)

// NewEffects prepares to judge the nodes of a graph.
func NewEffects(g *graph.Graph) *Effects {
	return &Effects{graph: g, ops: map[string]effect{}, functions: map[*graph.Function]bool{}}
}

// Ignore takes an op for one without effect.
func (e *Effects) Ignore(op string) { e.ops[op] = noEffect }

// Has reports whether running a node may have an effect. An unknown op may.
func (e *Effects) Has(node *graph.Node) bool { return e.has(node, 0) }

func (e *Effects) has(node *graph.Node, depth int) bool {
	kind := e.ops[node.Op]
	if kind == 0 {
		kind = e.classify(node.Op)
		e.ops[node.Op] = kind
	}
	if kind != effectOfFunctions {
		return kind == ownEffect
	}
	return depth >= MaxDepth || slices.ContainsFunc(e.graph.Calls(node), func(call graph.Call) bool {
		return e.functionHas(e.graph.FunctionNamed(call.Function), depth+1)
	})
}

func (e *Effects) functionHas(function *graph.Function, depth int) bool {
	if has, known := e.functions[function]; known || function == nil {
		return has || function == nil
	}
	e.functions[function] = true // the answer for a function that calls itself
	for i := range function.Nodes {
		if e.has(&function.Nodes[i], depth) {
			return true
		}
	}
	e.functions[function] = false
	return false
}

// onlyReads lists the ops that are declared stateful, or take a reference, but change nothing.
var onlyReads = []string{
	"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape", "VarIsInitializedOp", "IsVariableInitialized",
	"RefSwitch", "RefEnter", "RefIdentity", "HashTableV2", "HashTable", "LookupTableFindV2", "LookupTableFind", "LookupTableSizeV2",
}

func (e *Effects) classify(op string) effect {
	def := e.graph.Def(op)
	switch {
	case IsCall(op) || IsLoop(op) || IsBranch(op) || e.graph.FunctionNamed(op) != nil:
		return effectOfFunctions
	case IsVariable(op) || IsIdentity(op) || slices.Contains(onlyReads, op) || strings.HasPrefix(op, "Random") || op == "XlaCallModule":
		return noEffect
	case def == nil || def.Stateful || slices.ContainsFunc(def.Inputs, func(arg ops.Arg) bool { return arg.IsRef }):
		return ownEffect
	}
	return noEffect
}
