package check

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/runs"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// checkRunning asks whether the signatures of a meta graph will run.
func (s *survey) checkRunning(ctx context.Context, p *program) error {
	// A TF1 Hub module has an untagged meta graph, and its own loader, which fills its tables.
	isHubModule := slices.ContainsFunc(s.model.MetaGraphs, func(m *savedmodel.MetaGraph) bool { return len(m.Tags) == 0 })
	faults, checked, err := runs.Check(ctx, p.MetaGraph, s.model.Format == core.SavedModel && !isHubModule && !s.lacksVariables())
	s.faults.add(p.index, faults...)
	if s.signaturesRun += checked; err != nil || len(p.callbacks) == 0 {
		return err
	}
	for _, run := range append([]graph.Run{runs.Load(p.MetaGraph), initializing(p.MetaGraph)}, runsOf(p.PublicSignatures())...) {
		reach, err := p.Graph.Reach(ctx, run)
		if err != nil {
			return err
		}
		for _, node := range p.callbacks {
			if reach.Of(node) >= graph.MayRun {
				s.neededCallbacks[node.Node().Op] = true
			}
		}
	}
	return nil
}

// runsOf takes very many signatures as one that nothing feeds, which runs all that any of them does.
func runsOf(signatures []*savedmodel.Signature) (all []graph.Run) {
	const maxApart = 32
	var joined graph.Run
	for _, signature := range signatures {
		all = append(all, signature.Run())
		joined.Fetches = append(joined.Fetches, signature.Run().Fetches...)
	}
	if len(all) > maxApart {
		return []graph.Run{joined}
	}
	return all
}

var pythonCallbacks = []string{"PyFunc", "PyFuncStateless", "EagerPyFunc"}

func (s *survey) reportCallbacks() {
	hasSignature := slices.ContainsFunc(s.model.MetaGraphs, func(m *savedmodel.MetaGraph) bool { return len(m.PublicSignatures()) > 0 })
	for _, op := range pythonCallbacks {
		used := s.usage[op]
		switch {
		case used == nil:
		case s.model.Format != core.SavedModel || s.neededCallbacks[op] || !hasSignature:
			s.add(newFinding(PythonCallback, op, "Calls a Python function that was not saved, so it fails in any other process.",
				"Write that step with TensorFlow ops, and export again.").at(&used.tally))
		default:
			spare := newFinding(PythonCallback, op, "Calls a Python function that was not saved, but neither loading nor any signature needs it.",
				"Call only the signatures, or export again without it.").at(&used.tally)
			spare.Severity = Warning
			s.add(spare)
		}
	}
}

func (s *survey) reportUnfrozen() {
	var variables tally
	for _, op := range []string{"VarHandleOp", "VariableV2", "Variable"} {
		if used := s.usage[op]; used != nil {
			variables.merge(&used.tally)
		}
	}
	if s.model.Format == core.GraphDef && variables.count > 0 {
		s.add(newFinding(NotFrozen, "", "The graph has variables, but a GraphDef holds no values for them.",
			"Use it with its checkpoint, or freeze the SavedModel or .meta file that it came from. Run: tfloupe freeze PATH --out frozen.pb").at(&variables))
	} else if s.model.Format == core.GraphDef {
		s.reportHandleInputs()
	}
}

// reportHandleInputs finds what TensorFlow's own freezer leaves of a lookup table.
func (s *survey) reportHandleInputs() {
	var handles tally
	g := s.model.Main().Graph
	for i := range g.Nodes {
		if node := &g.Nodes[i]; node.Op == "Placeholder" && node.Attr("dtype").DType() == tensor.Resource && len(g.Uses(i)) > 0 {
			handles.add(Site{Node: node.Name})
		}
	}
	if handles.count > 0 {
		s.add(newFinding(NotFrozen, "", "A placeholder stands for a lookup table or a variable that is not in the file, so what reads it cannot run.",
			"Use the SavedModel that it came from, or do the lookup outside the graph.").at(&handles))
	}
}
