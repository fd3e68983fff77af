package diff

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// compareConstants compares what frozen graphs have in place of a checkpoint. Against a model
// with variables, only the constants that are named like one of its keys count.
func compareConstants(a, b *side) []Tensor {
	if !a.isFrozen() && !b.isFrozen() {
		return nil
	}
	merged := merge(a.constantsOrKeys(), b.constantsOrKeys())
	if !a.isFrozen() || !b.isFrozen() {
		merged = slices.DeleteFunc(merged, func(t Tensor) bool { return !t.inBoth() })
	}
	for i := range merged {
		merged[i].IsConstant = true
	}
	return merged
}

func (s *side) isFrozen() bool { return len(s.specs) == 0 && s.model.Main() != nil }

func (s *side) constantsOrKeys() []Spec {
	if !s.isFrozen() {
		return s.specs
	}
	var specs []Spec
	main := slices.Index(s.model.MetaGraphs, s.model.Main())
	for i := len(s.list.Keyed()); i < len(s.list.All); i++ {
		if w := &s.list.All[i]; w.Node.MetaGraph == main && s.isOwn(w) {
			spec := specOf(w)
			spec.key, spec.need = s.stableKey(w), needed
			specs = append(specs, spec)
		}
	}
	return sortedByKey(specs)
}

// isOwn leaves out a saver's constants, such as its temporary file name, which differ at every export.
func (s *side) isOwn(w *weights.Weight) bool {
	main := s.model.Main()
	if xla.Around(main.Graph, w.Node.Function) != nil { // it has no name of its own, so only its place in the computation pairs it
		return false
	}
	if w.Node.Function != "" {
		return !s.saverFunctions()[main.Graph.FunctionNamed(w.Node.Function)]
	}
	return main.Saver == nil || w.DType != tensor.String || len(w.Shape) > 0
}

// stableKey names a constant in a function without the number that TensorFlow gives the function anew at every export.
// Functions that differ only in that number go by their rank.
func (s *side) stableKey(w *weights.Weight) string {
	if w.Node.Function == "" {
		return w.Key
	}
	return s.stableNames()[w.Node.Function] + "/" + w.Node.Name
}

func stableNames(g *graph.Graph) map[string]string {
	stored := make([]string, len(g.Functions))
	for i, function := range g.Functions {
		stored[i] = function.Name
	}
	slices.SortFunc(stored, plain.CompareNaturally)
	stable, taken := make(map[string]string, len(stored)), inline.Names{}
	for _, name := range stored {
		stem := name
		if trimmed, isNumbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_"); isNumbered {
			stem = trimmed
		}
		stable[name] = taken.Take(stem)
	}
	return stable
}

func sortedByKey(specs []Spec) []Spec {
	slices.SortStableFunc(specs, func(a, b Spec) int { return strings.Compare(a.key, b.key) })
	return slices.CompactFunc(specs, func(a, b Spec) bool { return a.key == b.key })
}
