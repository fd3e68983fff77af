package link

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A Taken is a variable or a constant whose values an op works with.
type Taken struct {
	Variable *Variable // nil for a constant
	Constant Place
	IsBias   bool // it is the next op that takes it
	IsTable  bool // it fills a lookup table

	table graph.NodeAt // in place of both, while the search goes on
}

// Takes lists what a node takes that is stored in the model: through casts, reshapes, arguments and any other
// op that no input of the model feeds. A function that several layers share takes the weights of them all.
func (t *Table) Takes(at graph.NodeAt) []Taken {
	s := &search{Table: t, known: map[value][]Taken{}}
	found := s.inputsOf(at)
	if isTable(at.Node().Op) {
		found = append(found, Taken{table: at})
	}
	if next, isAdded := biasAfter(at); isAdded {
		for _, bias := range s.inputsOf(next) {
			bias.IsBias = true
			found = append(found, bias)
		}
	}
	return s.withTablesFilled(found)
}

// Arguments is Takes for all that a function is given.
func (t *Table) Arguments(function *graph.Function) []Taken {
	s := &search{Table: t, known: map[value][]Taken{}}
	var found []Taken
	for argument := range function.Signature.Inputs {
		found = append(found, s.behind(value{&function.Body, -1, argument}, 0)...)
	}
	return s.withTablesFilled(found)
}

func isTable(op string) bool { return strings.Contains(op, "HashTable") }

// biasAfter finds the one op that adds something to the result of a convolution or a product.
func biasAfter(at graph.NodeAt) (graph.NodeAt, bool) {
	const maxSteps = 4 // such as the Squeeze of a Conv1D
	g := at.Body.Graph()
	for step := 0; step < maxSteps && (step > 0 || g.Dialect.Category(at.Node().Op) == ops.Linear); step++ {
		uses := slices.DeleteFunc(slices.Clone(at.Body.Uses(at.Index)), func(use graph.Use) bool {
			return at.Body.SourceOf(int(use.Node), int(use.Input)).Control || at.Body.Nodes[use.Node].Op == "Shape"
		})
		if len(uses) != 1 {
			break
		}
		at.Index = int(uses[0].Node)
		switch op := at.Node().Op; {
		case op == "BiasAdd" || op == "Add" || op == "AddV2" || op == "add":
			return at, true
		case g.Role(op) != graph.Passes && op != "Squeeze" && op != "Reshape" && op != "Cast" && op != "BatchToSpaceND":
			return at, false
		}
	}
	return at, false
}

// A search goes back from a tensor to the stored values that it is made of.
type search struct {
	*Table
	known map[value][]Taken // nil for what an input of the model feeds, and for what is being searched
}

func (s *search) inputsOf(at graph.NodeAt) (found []Taken) {
	for position := range inline.DataInputs(at.Node()) {
		found = append(found, s.input(at, position, 0)...)
	}
	return found
}

func (s *search) input(at graph.NodeAt, position, depth int) []Taken {
	if position < 0 || position >= inline.DataInputs(at.Node()) {
		return nil
	}
	return s.behind(valueOf(at.Body, at.Body.SourceOf(at.Index, position)), depth+1)
}

func (s *search) behind(v value, depth int) []Taken {
	const maxDepth = 64 // weights are prepared in a few steps
	found, isKnown := s.known[v]
	if isKnown || depth > maxDepth || v.node < 0 && (v.body.Function == nil || v.output < 0) {
		return found
	}
	s.known[v] = nil
	if variable := s.handles()[v].variable; variable != nil {
		found = []Taken{{Variable: variable}}
	} else if v.node < 0 {
		found = s.passedFor(v, depth)
	} else {
		found = s.madeBy(graph.NodeAt{Body: v.body, Index: v.node}, v.output, depth)
	}
	s.known[v] = unique(found)
	return s.known[v]
}

// capturedConstant finds the constant that Python passes for an argument, even if no node calls the function.
func (t *Table) capturedConstant(argument value) []Taken {
	function := argument.body.Function
	if t.Objects == nil || t.Objects.Traces[function.Name] == nil {
		return nil
	}
	captures := t.Objects.Traces[function.Name].Captures
	if at := argument.output - len(function.Signature.Inputs) + len(captures); at >= 0 && at < len(captures) {
		if object := t.Objects.Object(captures[at]); object != nil && object.Kind == objects.KindConstant {
			return []Taken{{Constant: Place{Node: object.Node}}}
		}
	}
	return nil
}

func (s *search) passedFor(argument value, depth int) []Taken {
	found := s.capturedConstant(argument)
	for _, caller := range s.callers()[argument.body.Function] {
		g, node, offset := caller.at.Body.Graph(), caller.at.Node(), argument.output-caller.Argument
		changes := g.Role(node.Op) == graph.Loop && !inline.IsInvariant(g.FunctionNamed(node.Attr("body").Func().Name), offset)
		if offset >= 0 && offset < caller.Count && !changes {
			found = append(found, s.input(caller.at, caller.Input+offset, depth)...)
		}
	}
	return found
}

func (s *search) madeBy(at graph.NodeAt, output, depth int) (found []Taken) {
	g, node := at.Body.Graph(), at.Node()
	switch role, def := g.Role(node.Op), g.Def(node.Op); {
	case role == graph.Holds:
		return []Taken{{Constant: Place{at.Body.FunctionName(), node.Name}}}
	case isTable(node.Op):
		return []Taken{{table: at}}
	case role == graph.Passes:
		return s.input(at, output, depth)
	case role == graph.Reads || slices.Contains([]string{"Enter", "RefEnter", "Switch", "RefSwitch", "Reshape"}, node.Op):
		return s.input(at, 0, depth)
	case role == graph.Calls:
		if callee := inline.Callee(g, node); callee != nil && output >= 0 && output < len(callee.Returns) {
			return s.behind(valueOf(&callee.Body, callee.Resolve(callee.Returns[output])), depth+1)
		}
		return nil
	case inline.IsSource(node.Op) || def != nil && def.Stateful:
		return nil
	}
	for position := range inline.DataInputs(node) {
		more := s.input(at, position, depth)
		if more == nil {
			return nil
		}
		found = append(found, more...)
	}
	return found
}

// withTablesFilled replaces each lookup table by the constants that it is filled from.
func (s *search) withTablesFilled(found []Taken) (filled []Taken) {
	for _, taken := range unique(found) {
		if taken.table.Body == nil {
			filled = append(filled, taken)
			continue
		}
		for _, filler := range s.fillers() {
			if !slices.ContainsFunc(s.input(filler, 0, 0), func(other Taken) bool { return isSameTable(other.table, taken.table) }) {
				continue
			}
			for _, part := range s.inputsOf(filler) {
				if part.IsTable = true; part.table.Body == nil {
					filled = append(filled, part)
				}
			}
		}
	}
	return unique(filled)
}

func isSameTable(a, b graph.NodeAt) bool {
	if a.Body == nil || a == b {
		return a == b
	}
	name := a.Node().Attr("shared_name").Text()
	return name != "" && name == b.Node().Attr("shared_name").Text()
}

func unique(all []Taken) []Taken {
	seen := make(map[Taken]bool, len(all))
	return slices.DeleteFunc(all, func(taken Taken) bool {
		taken.IsBias, taken.IsTable = false, false
		isRepeat := seen[taken]
		seen[taken] = true
		return isRepeat
	})
}

// A caller is a node that runs a function.
type caller struct {
	at graph.NodeAt
	inline.Binding
}

func (t *Table) indexCallers() map[*graph.Function][]caller {
	callers := map[*graph.Function][]caller{}
	for _, body := range xla.AllBodies(t.MetaGraph.Graph) {
		for i := range body.Nodes {
			for _, binding := range xla.Bindings(body, &body.Nodes[i]) {
				callers[binding.Function] = append(callers[binding.Function], caller{graph.NodeAt{Body: body, Index: i}, binding})
			}
		}
	}
	return callers
}

func (t *Table) listFillers() (fillers []graph.NodeAt) {
	for body := range t.MetaGraph.Graph.Bodies() {
		for i := range body.Nodes {
			if op := body.Nodes[i].Op; strings.HasPrefix(op, "LookupTableImport") || strings.HasPrefix(op, "InitializeTable") {
				fillers = append(fillers, graph.NodeAt{Body: body, Index: i})
			}
		}
	}
	return fillers
}
