package runs

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// A run knows what one use of the graph needs, and follows its tensors back through calls.
type run struct {
	graph   *graph.Graph
	request graph.Run
	reach   *graph.Reach
	needed  []graph.NodeAt
	isFed   map[graph.NodeAt]bool

	bindings map[graph.Caller]inline.Binding
	callees  map[graph.NodeAt][]*graph.Function
	scalars  map[value]scalar
}

func newRun(ctx context.Context, g *graph.Graph, request graph.Run) (*run, error) {
	reach, err := g.Reach(ctx, request)
	if err != nil {
		return nil, err
	}
	r := &run{
		graph: g, request: request, reach: reach, needed: slices.Collect(reach.Nodes(graph.Needed)), isFed: map[graph.NodeAt]bool{},
		bindings: map[graph.Caller]inline.Binding{}, callees: map[graph.NodeAt][]*graph.Function{}, scalars: map[value]scalar{},
	}
	for _, name := range request.Feeds {
		r.isFed[graph.NodeAt{Body: &g.Body, Index: g.Resolve(name).Node}] = true
	}
	return r, nil
}

// A value is a tensor in a body. The zero value is one that cannot be followed.
type value struct {
	body *graph.Body
	graph.Source
}

func input(at graph.NodeAt, position int) value {
	if position < 0 || position >= len(at.Node().Inputs) {
		return value{}
	}
	if source := at.Body.SourceOf(at.Index, position); !source.Control && !source.IsDangling() {
		return value{at.Body, source}
	}
	return value{}
}

func result(function *graph.Function, position int) value {
	if function == nil || position < 0 || position >= len(function.Returns) {
		return value{}
	}
	return value{&function.Body, function.Resolve(function.Returns[position])}
}

func (v value) at() graph.NodeAt { return graph.NodeAt{Body: v.body, Index: v.Node} }

// op is "" for a value that no node computes.
func (r *run) op(v value) string {
	if v.body == nil || v.Node < 0 || r.isFed[v.at()] {
		return ""
	}
	return v.at().Node().Op
}

// passedFrom lists the values that a value may be an unchanged copy of. It is empty if its node makes it.
func (r *run) passedFrom(v value) (from []value) {
	if v.body != nil && v.Argument >= 0 {
		for _, caller := range r.reach.Callers(v.body.Function) {
			from = append(from, r.argument(caller, v.Argument)...)
		}
		return from
	}
	switch op := r.op(v); {
	case op == "":
	case inline.IsIdentity(op):
		from = append(from, input(v.at(), v.Output))
	case slices.Contains([]string{"Enter", "RefEnter", "Exit", "RefExit", "Switch", "RefSwitch", "NextIteration", "RefNextIteration"}, op):
		from = append(from, input(v.at(), 0))
	case op == "Merge" || op == "RefMerge":
		for position := range inline.DataInputs(v.at().Node()) {
			from = append(from, input(v.at(), position))
		}
	case inline.IsLoop(op):
		from = r.loopValues(v.at(), v.Output)
	case r.handsOn(op):
		for _, function := range r.calleesOf(v.at()) {
			from = append(from, result(function, v.Output))
		}
	}
	return from
}

// handsOn reports whether an op does nothing with its inputs but give them to its functions.
func (r *run) handsOn(op string) bool {
	return inline.IsCall(op) || inline.IsBranch(op) || inline.IsLoop(op) || r.graph.FunctionNamed(op) != nil
}

func (r *run) calleesOf(at graph.NodeAt) []*graph.Function {
	functions, known := r.callees[at]
	if !known {
		for _, call := range r.graph.Calls(at.Node()) {
			if !inline.IsLoop(at.Node().Op) || call.Attr == "body" {
				functions = append(functions, r.graph.FunctionNamed(call.Function))
			}
		}
		r.callees[at] = functions
	}
	return functions
}

func (r *run) argument(caller graph.Caller, position int) []value {
	if inline.IsLoop(caller.Node().Op) {
		return r.loopValues(caller.NodeAt, position)
	}
	binding, known := r.bindings[caller]
	if !known {
		binding = inline.Bind(r.graph, caller.Node(), caller.Call)
		r.bindings[caller] = binding
	}
	if offset := position - binding.Argument; offset >= 0 && offset < binding.Count {
		return []value{input(caller.NodeAt, binding.Input+offset)}
	}
	return []value{{}}
}

// loopValues gives a loop variable's first value, and its next unless the body hands it on unchanged.
func (r *run) loopValues(loop graph.NodeAt, position int) []value {
	values := []value{input(loop, position)}
	for _, body := range r.calleesOf(loop) {
		if position >= 0 && !inline.IsInvariant(body, position) {
			values = append(values, result(body, position))
		}
	}
	return values
}

// makers lists, each once, the nodes that make any of some values.
func (r *run) makers(pending []value) (nodes []graph.NodeAt) {
	for seen := map[value]bool{}; len(pending) > 0; pending = pending[1:] {
		if v := pending[0]; !seen[v] {
			from := r.passedFrom(v)
			if seen[v], pending = true, append(pending, from...); len(from) == 0 && r.op(v) != "" {
				nodes = append(nodes, v.at())
			}
		}
	}
	return nodes
}
