package summary

import (
	"context"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A weigher gives each weight to the first step that takes it.
type weigher struct {
	stored         *weights.List // for a built graph, whose format says what its weights are
	inConstants    bool
	isTaken        map[*graph.Node]bool
	isTakenAt      map[storedRange]bool // tensors with equal values may share their bytes
	unsizedWeights []string
}

type storedRange struct {
	shard  *weights.Shard
	offset int64
}

func newWeigher(ctx context.Context, model *core.Model, g *graph.Graph) (w *weigher, err error) {
	w = &weigher{inConstants: !g.IsBuilt && !hasVariables(g), isTaken: map[*graph.Node]bool{}, isTakenAt: map[storedRange]bool{}}
	if g.IsBuilt {
		w.stored, err = model.Weights(ctx)
	}
	return w, err
}

func (w *weigher) weigh(s *step) {
	node := &s.graph.Nodes[s.node]
	for _, chip := range node.Chips {
		w.take(s, chip)
	}
	g := node.Origin.Body.Graph()
	// A custom op may have weights compiled into it. Those of a custom layer are seen, if the file has any at all.
	if w.stored != nil && !g.Dialect.Knows(node.Op) && (w.stored.Parameters == 0 || !infer.RulesOf(g, node.Op).IsLayer) {
		w.unsizedWeights = append(w.unsizedWeights, s.name)
	}
	if role := g.Role(node.Op); role == graph.Holds || role == graph.Variable { // it is an output itself
		w.take(s, flow.Chip{Name: node.Name, Origin: node.Origin, IsVariable: role == graph.Variable})
	}
}

func (w *weigher) take(s *step, chip flow.Chip) {
	if !chip.IsVariable && !w.inConstants || w.isTaken[chip.Origin.Node] {
		return
	}
	dtype, shape := chip.Type()
	if w.isTaken[chip.Origin.Node] = true; !w.isParameter(chip, dtype.Base(), shape) {
		return
	}
	count, isKnown := shape.Elements()
	if !isKnown {
		count, w.unsizedWeights = 0, append(w.unsizedWeights, chip.Name)
	}
	s.parameters, s.weights = plus(s.parameters, count), append(s.weights, chip)
}

func (w *weigher) isParameter(chip flow.Chip, dtype tensor.DType, shape tensor.Shape) bool {
	if w.stored == nil {
		return weights.IsWeightType(dtype) && (chip.IsVariable || len(shape) > 0)
	}
	place := chip.Origin.Place()
	index, isStored := w.stored.IndexOfNode(weights.Node{Function: place.Function, Name: place.Node})
	if !isStored { // a weight that a config calls for has no type, and a runtime's state has one
		return dtype == tensor.Invalid
	}
	weight := &w.stored.All[index]
	if len(weight.Parts) == 1 && !weight.IsEncoded() {
		at := storedRange{weight.Parts[0].Shard, weight.Parts[0].Offset}
		if w.isTakenAt[at] && weight.Size > 0 {
			return false
		}
		w.isTakenAt[at] = true
	}
	return weight.Role == weights.Weights
}
