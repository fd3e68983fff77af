package query

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A reach is what a call of a signature runs.
type reach struct {
	graph     *graph.Graph
	nodes     []bool // of the top level
	functions map[string]bool
}

func (s *Scope) reachOf(signature *savedmodel.Signature) reach {
	found, _ := Once(s, "reach "+signature.Key, func() (reach, error) {
		g := s.Meta.Graph
		var ends []string
		isFed := make([]bool, len(g.Nodes))
		for _, port := range signature.Inputs {
			for _, name := range port.Tensors() {
				if node := g.Resolve(name).Node; node >= 0 {
					isFed[node], ends = true, append(ends, name)
				}
			}
		}
		for _, port := range signature.Outputs {
			ends = append(ends, port.Tensors()...)
		}
		r := reach{g, g.Needed(ends, func(node int) bool { return isFed[node] }), map[string]bool{}}
		if len(g.Functions) > 0 {
			r.addCalled(isFed)
		}
		return r, nil
	})
	return found
}

func (r reach) addCalled(isFed []bool) {
	var called []*graph.Function
	enter := func(node *graph.Node) {
		for _, call := range r.graph.Calls(node) {
			if function := r.graph.FunctionNamed(call.Function); function != nil && !r.functions[call.Function] {
				r.functions[call.Function], called = true, append(called, function)
			}
		}
	}
	for i, isRun := range r.nodes {
		if isRun && !isFed[i] {
			enter(&r.graph.Nodes[i])
		}
	}
	for ; len(called) > 0; called = called[1:] {
		for i := range called[0].Nodes {
			enter(&called[0].Nodes[i])
		}
	}
}

// running yields the nodes that run.
func (r reach) running(yield func(*graph.Node) bool) {
	for body := range r.graph.Bodies() {
		isCalled := r.functions[body.FunctionName()]
		for i := range body.Nodes {
			if (isCalled || body.Function == nil && r.nodes[i]) && !yield(&body.Nodes[i]) {
				return
			}
		}
	}
}

// runs reports whether a call of the signature runs a function, or a node or the function that it is in.
func (s *Scope) runs(signature *savedmodel.Signature, ref Ref) bool {
	r := s.reachOf(signature)
	switch {
	case ref.Kind == KindFunction:
		return r.functions[ref.Name]
	case ref.In != "":
		return r.functions[ref.In]
	}
	position, found := s.Meta.Graph.Index(ref.Name)
	return found && r.nodes[position]
}
