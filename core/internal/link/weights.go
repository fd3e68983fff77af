package link

import (
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// OfWeights is the table of a format whose graph holds each weight in a node. The meta graph may be nil.
func OfWeights(list *weights.List, metaGraph *savedmodel.MetaGraph) *Table {
	t := newTable(metaGraph)
	t.inFunction = map[*graph.Body]map[int]*Variable{}
	for i := range list.Keyed() {
		w := &list.All[i]
		if w.Node == nil || metaGraph == nil || w.Role == weights.Graph {
			continue
		}
		body := metaGraph.Graph.BodyNamed(w.Node.Function)
		node, _ := body.Index(w.Node.Name)
		variable := t.add(Variable{Name: w.Name, DType: w.DType, Shape: w.Shape, Key: w.Key})
		if w.NotTrained {
			variable.Trainable = TrainableNo
		}
		switch {
		case body.Function == nil:
			variable.Node, t.byNode[node] = w.Node.Name, variable
		case t.inFunction[body] == nil:
			t.inFunction[body] = map[int]*Variable{node: variable}
		default:
			t.inFunction[body][node] = variable
		}
	}
	return t
}

// appendInFunctions adds the weights of the functions that a node runs, and that no earlier node has entered.
func (t *Table) appendInFunctions(variables []*Variable, node *graph.Node, entered map[*graph.Function]bool) []*Variable {
	g := t.MetaGraph.Graph
	for calls := g.Calls(node); len(calls) > 0; calls = calls[1:] {
		function := g.FunctionNamed(calls[0].Function)
		if function == nil || entered[function] {
			continue
		}
		entered[function], variables = true, slices.AppendSeq(variables, maps.Values(t.inFunction[&function.Body]))
		for i := range function.Nodes {
			calls = append(calls, g.Calls(&function.Nodes[i])...)
		}
	}
	return variables
}
