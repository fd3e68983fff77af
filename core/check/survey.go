package check

import (
	"context"
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/imports"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// surveyed is what a Checker keeps of its survey.
type surveyed struct {
	usage             usage
	vocabularies      int // that were read
	compiled          compiled
	signaturesRun     int // that were checked for whether they run
	unregisteredTypes func() []string
}

// A survey visits every node of every meta graph once.
type survey struct {
	*Checker
	faults             faultGroups
	devices, platforms map[string]*tally
	neededCallbacks    map[string]bool    // by op
	hazards            map[string]*hazard // by op
	outside            map[string]*tally  // the files of tables, by path
}

// A program is one meta graph, with what the survey learns of its wiring.
type program struct {
	*savedmodel.MetaGraph
	index        int
	callers      map[string][]graph.NodeAt // by function
	suspects     []graph.NodeAt            // whose ops have effects
	callbacks    []graph.NodeAt            // into Python
	tableFillers []graph.NodeAt            // that fill a table from a dataset
}

func (c *Checker) checkGraphs(ctx context.Context) error {
	c.usage = usage{}
	c.unregisteredTypes = sync.OnceValue(func() []string { return findUnregisteredTypes(c.model.Main().Objects) })
	s := survey{
		Checker: c, devices: map[string]*tally{}, platforms: map[string]*tally{}, faults: faultGroups{}, neededCallbacks: map[string]bool{},
		hazards: map[string]*hazard{}, outside: map[string]*tally{},
	}
	for index, metaGraph := range c.model.MetaGraphs {
		p := &program{MetaGraph: metaGraph, index: index, callers: map[string][]graph.NodeAt{}}
		meter := progress.Start(ctx, "Checking the graph", int64(p.Graph.NodeCount()))
		for body := range p.Graph.Bodies() {
			for i := range body.Nodes {
				s.visit(p, graph.NodeAt{Body: body, Index: i})
				if err := meter.Tick(); err != nil {
					return err
				}
			}
		}
		faults, err := imports.Check(ctx, p.Graph)
		if err != nil {
			return err
		}
		s.faults.add(index, faults...)
		s.visitSignatures(p)
		if err := s.checkRunning(ctx, p); err != nil {
			return err
		}
		if err := s.audit(ctx, p); err != nil {
			return err
		}
	}
	s.addFaults(s.faults)
	s.reportDevices()
	s.reportOps()
	s.reportCallbacks()
	s.reportUnfrozen()
	s.reportHazards()
	return c.checkProtobuf(ctx)
}

func (s *survey) visit(p *program, ref graph.NodeAt) {
	node, site := ref.Node(), siteOf(p.index, ref.Body, ref.Index)
	attrs, err := node.Attrs()
	if err != nil {
		s.addProblem(fault.From(node.Stored().File(), err))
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
	if slices.Contains(pythonCallbacks, node.Op) {
		p.callbacks = append(p.callbacks, ref)
	}
	if node.Op == xla.Op {
		s.visitModule(ref, site)
	}
	if len(p.Graph.Functions) > 0 {
		for _, call := range p.Graph.Calls(node) {
			p.callers[call.Function] = append(p.callers[call.Function], ref)
		}
	}
}

func (s *survey) visitSignatures(p *program) {
	for _, signature := range p.Signatures {
		run := signature.Run()
		for _, name := range append(run.Feeds, run.Fetches...) {
			if name != "" && p.Graph.Resolve(name).IsDangling() {
				problem := "Signature " + quote(signature.Key) + " names this tensor, but there is no such node."
				s.faults.add(p.index, tfrules.Fault{Code: tfrules.DanglingInput, Subject: name, Problem: problem, Advice: tfrules.ExportAgain})
			}
		}
	}
}
