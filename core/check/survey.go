package check

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A survey visits every node of every meta graph once.
type survey struct {
	*Checker
	devices, platforms, duplicates map[string]*tally
	cycles                         map[string]*tally // by their first node
	loose                          map[string]*looseEnd
	hazards                        map[string]*hazard // by op
	outside                        map[string]*tally  // the files of tables, by path
}

// A program is one meta graph, with what the survey learns of its wiring.
type program struct {
	*savedmodel.MetaGraph
	index        int
	callers      map[string][]graph.NodeAt // by function
	suspects     []graph.NodeAt            // whose ops have effects
	tableFillers []graph.NodeAt            // that fill a table from a dataset
	storesShapes bool                      // a node of the body that is being visited does
	edges        []edge                    // of that body
	outputCounts map[int]int               // of top-level nodes
}

func (c *Checker) checkGraphs(ctx context.Context) error {
	c.usage = usage{}
	s := survey{
		Checker: c, devices: map[string]*tally{}, platforms: map[string]*tally{}, duplicates: map[string]*tally{},
		cycles: map[string]*tally{}, loose: map[string]*looseEnd{}, hazards: map[string]*hazard{}, outside: map[string]*tally{},
	}
	for index, metaGraph := range c.model.MetaGraphs {
		p := &program{
			MetaGraph: metaGraph, index: index,
			callers: map[string][]graph.NodeAt{}, outputCounts: map[int]int{},
		}
		meter := progress.Start(ctx, "Checking the graph", int64(p.Graph.NodeCount()))
		for body := range p.Graph.Bodies() {
			p.storesShapes, p.edges = false, p.edges[:0]
			for i := range body.Nodes {
				s.visit(p, graph.NodeAt{Body: body, Index: i})
				if err := meter.Tick(); err != nil {
					return err
				}
			}
			s.visitReturns(body.Function)
			s.reportCycle(p, body)
			if p.storesShapes {
				if err := c.checkShapes(ctx, index, body); err != nil {
					return err
				}
			}
		}
		s.visitSignatures(p)
		if err := s.audit(ctx, p); err != nil {
			return err
		}
	}
	s.reportNodes()
	s.reportDevices()
	s.reportOps()
	s.reportHazards()
	return ctx.Err()
}

func (s *survey) visit(p *program, ref graph.NodeAt) {
	node, site := ref.Node(), siteOf(p.index, ref.Body, ref.Index)
	attrs, err := node.Attrs()
	if err != nil {
		s.addProblem(fault.From(node.Stored().File(), err))
	}
	p.storesShapes = p.storesShapes || slices.ContainsFunc(attrs, func(attr graph.Attr) bool { return attr.Name == "_output_shapes" })
	if first, _ := ref.Body.Index(node.Name); first != ref.Index {
		entry(s.duplicates, site.String()).add(site)
	}
	if node.Device != "" {
		entry(s.devices, node.Device).add(site)
	}
	// TensorFlow refuses a function that is named like one of its ops, so such a name hides nothing.
	if _, found := effects[node.Op]; found {
		p.suspects = append(p.suspects, ref)
	}
	if p.Graph.FunctionNamed(node.Op) == nil {
		s.usage.add(p.Graph, node.Op, attrs, site)
	}
	if node.Op == "InitializeTableFromDataset" {
		p.tableFillers = append(p.tableFillers, ref)
	}
	if node.Op == "Const" || node.Op == "HostConst" {
		s.checkConstant(node, site)
	}
	if node.Op == "XlaCallModule" {
		for _, platform := range node.Attr("platforms").Texts() {
			entry(s.platforms, platform).add(site)
		}
	}
	s.visitInputs(p, ref, site)
	for _, call := range p.Graph.Calls(node) {
		callee := p.Graph.FunctionNamed(call.Function)
		if callee == nil {
			s.addLooseEnd(call.Function, site, "This function is called, but is not in the graph's library.")
			continue
		}
		p.callers[callee.Name] = append(p.callers[callee.Name], ref)
	}
}

func (s *survey) reportNodes() {
	for name, end := range s.loose {
		s.add(newFinding(DanglingInput, name, end.problem, "Export the graph again, or mend the step that edited it.").at(&end.tally))
	}
	for name, nodes := range s.duplicates {
		s.add(newFinding(DuplicateNode, name, "More than one node has this name.", "Rename all but one, or export the graph again.").at(nodes))
	}
	for name, nodes := range s.cycles {
		s.add(newFinding(Cycle, name, "This node depends on its own result.", "Export the graph again, or mend the step that edited it.").at(nodes))
	}
}
