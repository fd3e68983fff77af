package diff

import (
	"context"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A side is one model's tensors: those that it stores under keys, or else those that its graph would restore.
type side struct {
	model *core.Model
	list  *weights.List
	specs []Spec      // by ascending key
	table *link.Table // of a graph that stands in for a checkpoint

	saverFunctions func() map[*graph.Function]bool
	stableNames    func() map[string]string
}

func newSide(ctx context.Context, model *core.Model) (*side, error) {
	list, err := model.Weights(ctx)
	if err != nil {
		return nil, err
	}
	s := &side{model: model, list: list, specs: make([]Spec, 0, len(list.Keyed()))}
	s.saverFunctions = sync.OnceValue(func() map[*graph.Function]bool { return saverFunctions(model.Main()) })
	s.stableNames = sync.OnceValue(func() map[string]string { return stableNames(model.Main().Graph) })
	for i := range list.Keyed() {
		if weight := &list.All[i]; weight.Key != checkpoint.ObjectGraphKey {
			s.specs = append(s.specs, specOf(weight))
		}
	}
	if list.Store == nil && model.Main() != nil {
		if s.table, err = link.New(ctx, model, model.Main()); err != nil {
			return nil, err
		}
		s.listRestores()
	}
	return s, ctx.Err()
}

func specOf(weight *weights.Weight) Spec {
	return Spec{
		DType: weight.DType.Base(), Shape: weight.Shape, key: weight.Key, name: weight.Name, weight: weight,
		need: needOf(weight.Key, weight.Role == weights.Optimizer),
	}
}

func (s *side) listRestores() {
	lost := indexProblem(s.model)
	for _, read := range s.table.Restores {
		if read.Key != checkpoint.ObjectGraphKey {
			isOptimizer := read.Variable != nil && read.Variable.Optimizer
			s.specs = append(s.specs, Spec{
				DType: read.DType.Base(), Shape: read.Shape, key: read.Key, name: checkpoint.ShortKey(read.Key), need: needOf(read.Key, isOptimizer), lost: lost,
			})
		}
	}
	s.specs = sortedByKey(s.specs)
}

// indexProblem tells a checkpoint that could not be opened from one that was never there.
func indexProblem(model *core.Model) error {
	for _, problem := range model.Problems {
		if strings.HasSuffix(problem.File, ".index") && problem.Kind != fault.Missing {
			return problem
		}
	}
	return nil
}

func (s *Spec) isDamaged() bool {
	if s.weight == nil {
		return s.lost != nil
	}
	return s.weight.Problem() != nil || s.weight.IsInSlices() && s.weight.HasGap()
}
