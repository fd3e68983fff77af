package flow

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// sideEffects are the nodes that the outputs need by control alone, and that do something, such as
// writing a variable. Only they get control edges: all other ordering is noise to a reader.
type sideEffects struct {
	*simplifier
	is      map[int32]bool
	visited []int32 // by which search each hidden node was last met
	search  int32
	budget  int
}

// addEffects extends a walk that has covered the outputs.
func (s *simplifier) addEffects(walk *inline.Walk) *sideEffects {
	found, judges := &sideEffects{simplifier: s, is: map[int32]bool{}}, map[*graph.Graph]*inline.Effects{}
	for _, frame := range s.flat.Frames {
		if g := frame.Body.Graph(); judges[g] == nil {
			judges[g] = inline.NewEffects(g)
		}
	}
	var order []int32
	for id := range int32(len(s.flat.Nodes)) {
		if node := &s.flat.Nodes[id]; !walk.Has(id) && node.Kind == inline.Op && node.Role == inline.Computes && judges[node.Frame.Body.Graph()].Has(node.Stored()) && !s.writesBack(id) {
			found.is[id], order = true, append(order, id)
		}
	}
	for _, id := range order {
		walk.From(id)
	}
	return found
}

// writesBack reports whether a node only gives a variable its own value, as Keras on JAX does with all its state.
func (s *simplifier) writesBack(id int32) bool {
	inputs := s.flat.InputsOf(id)
	return s.flat.Nodes[id].Op() == "AssignVariableOp" && len(inputs) >= 2 && s.chipBehind(inputs[0]) >= 0 && s.chipBehind(inputs[0]) == s.chipBehind(inputs[1])
}

// connect draws an edge from each side effect to the nodes that wait for it.
func (e *sideEffects) connect(outputs []inline.Input) {
	if len(e.is) == 0 {
		return
	}
	e.visited, e.budget = make([]int32, len(e.flat.Nodes)), 16*len(e.flat.Inputs)+1<<16
	firstOutput := len(e.Nodes) - len(outputs)
	for position := range e.Nodes[:firstOutput] {
		e.connectNode(&e.Nodes[position], e.flat.InputsOf(e.Nodes[position].id))
	}
	for i := range outputs {
		e.connectNode(&e.Nodes[firstOutput+i], outputs[i:i+1])
	}
}

// connectNode searches the hidden nodes behind some inputs. Many nodes may wait for one hidden
// node that waits for many, so once the budget is spent each hidden node is searched only once more.
func (e *sideEffects) connectNode(node *Node, inputs []inline.Input) {
	if e.budget > 0 {
		e.search++
	}
	for _, edge := range node.Inputs {
		e.visited[e.Nodes[edge.From].id] = e.search
	}
	for pending := append([]inline.Input(nil), inputs...); len(pending) > 0; e.budget-- {
		id := pending[0].Node
		if pending = pending[1:]; id < 0 || e.visited[id] == e.search {
			continue
		}
		e.visited[id] = e.search
		if e.drawn[id] < 0 {
			pending = append(pending, e.flat.InputsOf(id)...)
		} else if e.is[id] {
			node.Inputs = append(node.Inputs, Edge{From: e.drawn[id], Output: -1, Position: -1, Control: true})
		}
	}
}
