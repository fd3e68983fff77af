package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
)

// A Place is a node, by name.
type Place struct {
	Function string // "" for the top level
	Node     string
}

// A value is an output of a node, or with node -1 an argument of a function.
type value struct {
	body         *graph.Body
	node, output int
}

// A holding says which variable a value is. A function that is called with several holds none.
type holding struct {
	variable *Variable // nil if there are several
	isRead   bool      // it is the variable's contents, and no longer its handle
}

func valueOf(body *graph.Body, source graph.Source) value {
	if source.Argument >= 0 {
		return value{body, -1, source.Argument}
	}
	return value{body, source.Node, source.Output}
}

// Of returns the variable that a node is, passes on or reads, if that is always the same one, and otherwise nil.
func (t *Table) Of(body *graph.Body, node int) *Variable {
	if op := body.Nodes[node].Op; body.Graph().Role(op) == graph.Loop || op == "IdentityN" {
		return nil
	}
	return t.handles()[value{body, node, 0}].variable
}

// OfInput is Of for a tensor of a body, spelled as in a node's inputs: a function's argument too.
func (t *Table) OfInput(body *graph.Body, input string) *Variable {
	return t.handles()[valueOf(body, body.Resolve(input))].variable
}

// Readers lists the nodes that always take a variable as an input and do more than pass it on.
// Savers and initializers are among them.
func (t *Table) Readers(variable *Variable) []Place { return t.readers()[variable] }

func usesOf(v value) []graph.Use {
	if v.node < 0 {
		return v.body.ArgumentUses(v.output)
	}
	return v.body.Uses(v.node)
}

func (t *Table) indexReaders() map[*Variable][]Place {
	readers, handles := map[*Variable][]Place{}, t.handles()
	visited := map[value]bool{}
	for v := range handles {
		if v.node >= 0 {
			v.output = 0 // uses are listed by node
		}
		if visited[v] {
			continue
		}
		visited[v] = true
		for _, use := range usesOf(v) {
			node := &v.body.Nodes[use.Node]
			variable := t.OfInput(v.body, node.Inputs[use.Input])
			role := v.body.Graph().Role(node.Op)
			handsOn := role == graph.Passes || role == graph.Reads || role == graph.Calls || node.Op == inline.Sharding || xla.Main(v.body, node) != nil
			if variable != nil && !handsOn {
				readers[variable] = append(readers[variable], Place{v.body.FunctionName(), node.Name})
			}
		}
	}
	for variable, places := range readers {
		slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Node, b.Node)) })
		readers[variable] = slices.Compact(places)
	}
	return readers
}

// A follower carries variables from their nodes along the edges, and into functions.
type follower struct {
	holdings map[value]holding
	pending  []value
	bindings map[*graph.Node][]inline.Binding
	uses     map[value][]graph.Use // of the nodes with many outputs, by output
}

func (t *Table) followHandles() map[value]holding {
	if t.MetaGraph == nil {
		return nil
	}
	g := t.MetaGraph.Graph
	f := follower{holdings: map[value]holding{}, bindings: map[*graph.Node][]inline.Binding{}, uses: map[value][]graph.Use{}}
	for node, variable := range t.byNode {
		f.hold(value{&g.Body, node, 0}, holding{variable: variable})
	}
	for body, variables := range t.inFunction {
		for node, variable := range variables {
			f.hold(value{body, node, 0}, holding{variable: variable})
		}
	}
	if t.Objects != nil {
		t.holdCaptures(&f)
	}
	for len(f.pending) > 0 {
		v := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		for _, use := range f.usesOfOutput(v) {
			f.pass(v.body, use, f.holdings[v])
		}
	}
	return f.holdings
}

// holdCaptures reaches the functions that only Python calls.
func (t *Table) holdCaptures(f *follower) {
	inGraph := map[*Variable]*Variable{}
	for _, variable := range t.Variables {
		if variable.Twin != nil {
			inGraph[variable.Twin] = variable
		}
	}
	for name, trace := range t.Objects.Traces {
		function := t.MetaGraph.Graph.FunctionNamed(name)
		if function == nil || len(trace.Captures) > len(function.Signature.Inputs) {
			continue
		}
		for position, id := range trace.Captures {
			if variable := t.byObject[id]; variable != nil {
				argument := len(function.Signature.Inputs) - len(trace.Captures) + position
				f.hold(value{&function.Body, -1, argument}, holding{variable: cmp.Or(inGraph[variable], variable)})
			}
		}
	}
}

func (f *follower) hold(v value, held holding) {
	if earlier, found := f.holdings[v]; found {
		if earlier.variable == nil || earlier.variable == held.variable {
			return
		}
		held.variable = nil
	}
	f.holdings[v], f.pending = held, append(f.pending, v)
}

// usesOfOutput sorts the uses of a node by output once, since a loop may carry thousands of variables.
func (f *follower) usesOfOutput(v value) []graph.Use {
	if sorted := (value{v.body, v.node, -2}); v.node >= 0 && f.uses[sorted] == nil {
		f.uses[sorted] = []graph.Use{}
		for _, use := range usesOf(v) {
			used := valueOf(v.body, v.body.Resolve(v.body.Nodes[use.Node].Inputs[use.Input]))
			f.uses[used] = append(f.uses[used], use)
		}
	}
	if v.node < 0 {
		return usesOf(v)
	}
	return f.uses[v]
}

func (f *follower) pass(body *graph.Body, use graph.Use, held holding) {
	node, position := &body.Nodes[use.Node], int(use.Input)
	output := func(index int) value { return value{body, int(use.Node), index} }
	switch op, role := node.Op, body.Graph().Role(node.Op); {
	case strings.HasPrefix(node.Inputs[position], "^"):
	case role == graph.Passes:
		f.hold(output(position), held)
	case position == 0 && (op == "Enter" || op == "RefEnter"):
		f.hold(output(0), held)
	case position == 0 && (op == "Switch" || op == "RefSwitch"):
		f.hold(output(0), held)
		f.hold(output(1), held)
	case position == 0 && (role == graph.Reads || op == inline.Sharding):
		f.hold(output(0), holding{held.variable, true})
	case held.isRead && role == graph.Loop && !inline.IsInvariant(body.Graph().FunctionNamed(node.Attr("body").Func().Name), position):
	case !held.isRead || op == xla.Op || body.Graph().Host.Body != nil: // a module has no handles, and takes the values
		if role == graph.Loop {
			f.hold(output(position), held)
		}
		for _, binding := range f.bindingsOf(body, node) {
			if offset := position - binding.Input; offset >= 0 && offset < binding.Count {
				f.hold(value{&binding.Function.Body, -1, binding.Argument + offset}, held)
			}
		}
	}
}

func (f *follower) bindingsOf(body *graph.Body, node *graph.Node) []inline.Binding {
	bindings, known := f.bindings[node]
	if !known {
		bindings = xla.Bindings(body, node)
		f.bindings[node] = bindings
	}
	return bindings
}
