package diff

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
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
	main := s.model.Main()
	var specs []Spec
	for i := range main.Graph.Nodes {
		node := &main.Graph.Nodes[i]
		if node.Op != "Const" {
			continue
		}
		// A saver's own scalar strings, such as its temporary file name, differ at every export.
		value := node.Attr("value").Constant()
		if main.Saver == nil || value.DType != tensor.String || len(value.Shape) > 0 {
			specs = append(specs, Spec{DType: value.DType, Shape: value.Shape, key: node.Name, constant: &value})
		}
	}
	return sortedByKey(specs)
}

func sortedByKey(specs []Spec) []Spec {
	slices.SortStableFunc(specs, func(a, b Spec) int { return strings.Compare(a.key, b.key) })
	return slices.CompactFunc(specs, func(a, b Spec) bool { return a.key == b.key })
}
