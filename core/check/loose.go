package check

import (
	"github.com/tfloupe/tfloupe/core/graph"
)

// A looseEnd is a name that the graph refers to but does not have.
type looseEnd struct {
	tally
	problem string
}

func (s *survey) visitInputs(p *program, ref graph.NodeAt, site Site) {
	for position, input := range ref.Node().Inputs {
		source := ref.Body.SourceOf(ref.Index, position)
		switch {
		case source.IsDangling():
			s.addLooseEnd(input, site, "This is used as an input, but there is no such node.")
		case ref.Body.Function == nil && !source.Control && !p.hasOutput(source):
			s.addLooseEnd(input, site, "This is used as an input, but its node has no such output.")
		}
		if source.Node >= 0 {
			p.addEdge(ref, source.Node)
		}
	}
}

// hasOutput reports whether a top-level node has the output, as far as its op is known.
func (p *program) hasOutput(source graph.Source) bool {
	node := &p.Graph.Nodes[source.Node]
	def := p.Graph.Def(node.Op)
	if def == nil || source.Output == 0 && len(def.Outputs) > 0 {
		return true
	}
	count, known := p.outputCounts[source.Node]
	if !known {
		count = len(p.Graph.OutputSlots(node))
		p.outputCounts[source.Node] = count
	}
	return source.Output < count
}

func (s *survey) visitReturns(function *graph.Function) {
	if function == nil {
		return
	}
	check := func(name, input string) {
		if name != "" && function.Resolve(input).IsDangling() {
			entry(s.loose, name).describe("Function " + quote(function.Name) + " returns this, but has no such node.")
		}
	}
	for _, name := range function.Returns {
		check(name, name)
	}
	for _, name := range function.ControlReturns {
		check(name, "^"+name)
	}
}

func (s *survey) visitSignatures(p *program) {
	for _, signature := range p.Signatures {
		run := signature.Run()
		for _, name := range append(run.Feeds, run.Fetches...) {
			if name != "" && p.Graph.Resolve(name).IsDangling() {
				entry(s.loose, name).describe("Signature " + quote(signature.Key) + " names this tensor, but there is no such node.")
			}
		}
	}
}

func (e *looseEnd) describe(problem string) {
	if e.problem == "" {
		e.problem = problem
	}
}

func (s *survey) addLooseEnd(name string, site Site, problem string) {
	end := entry(s.loose, name)
	end.describe(problem)
	if last := len(end.sites) - 1; last < 0 || end.sites[last] != site {
		end.add(site)
	}
}
