package diff

import (
	"context"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/objects"
)

// A role says how much it matters that a tensor is restored.
type role int

const (
	roleWeight      role = iota // anything that the model may compute with
	roleOptimizer               // needed only to resume training
	roleBookkeeping             // TensorFlow's own, which a restore does without
)

const metricsScope = "keras_api/metrics/"

// A side is one model's tensors: its checkpoint's, or else those that its graph would restore.
type side struct {
	model         *core.Model
	specs         []Spec // by ascending key
	isObjectBased bool
	objects       *objects.Graph                // nil also if it cannot be read
	stored        func(id int) []objects.Stored // where an object's values are kept
}

func newSide(ctx context.Context, model *core.Model) (*side, error) {
	s := &side{model: model}
	switch {
	case model.Checkpoint != nil:
		s.readCheckpoint()
	case model.Main() != nil:
		table, err := link.New(ctx, model, model.Main())
		if err != nil {
			return nil, err
		}
		s.readGraph(table)
	}
	return s, ctx.Err()
}

func (s *side) readCheckpoint() {
	c := s.model.Checkpoint
	s.isObjectBased = c.Entry(checkpoint.ObjectGraphKey) != nil
	s.objects, _ = c.Objects() // if it is damaged, keys match as they are spelled
	s.stored = func(id int) []objects.Stored { return s.objects.Objects[id].Stored }
	declared, _ := s.model.Objects()
	keys := inventory.Of(s.model).Keys
	s.specs = make([]Spec, 0, len(keys))
	for i := range keys {
		key := &keys[i]
		if key.Key == checkpoint.ObjectGraphKey {
			continue
		}
		spec := Spec{DType: key.DType.Base(), Shape: key.Shape, key: key.Key, accepts: key.Shape, checkpoint: c, entry: key.Entry}
		spec.role = roleOf(key.Key, key.Role == inventory.Optimizer)
		if object := declared.Object(key.Object); key.Role == inventory.Tables {
			spec.accepts = nil
		} else if object != nil && object.Variable != nil && key.Shape.Fits(object.Variable.Shape) {
			spec.accepts = object.Variable.Shape // which may leave sizes open
		}
		s.specs = append(s.specs, spec)
	}
}

func (s *side) readGraph(table *link.Table) {
	s.objects, s.isObjectBased = table.Objects, table.Objects != nil
	s.stored = func(id int) []objects.Stored {
		if variable := table.ByObject(id); variable != nil {
			return []objects.Stored{{Attribute: "VARIABLE_VALUE", FullName: variable.Name, Key: variable.Key}}
		}
		return nil
	}
	lost := indexProblem(s.model)
	for _, read := range table.Restores {
		if read.Key != checkpoint.ObjectGraphKey {
			isOptimizer := read.Variable != nil && read.Variable.Optimizer
			s.specs = append(s.specs, Spec{
				DType: read.DType.Base(), Shape: read.Shape, key: read.Key, accepts: read.Shape, role: roleOf(read.Key, isOptimizer), lost: lost,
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

func roleOf(key string, isOptimizer bool) role {
	switch {
	case key == "save_counter"+checkpoint.ValueSuffix || strings.HasSuffix(key, "/.ATTRIBUTES/OBJECT_CONFIG_JSON"):
		return roleBookkeeping
	case isOptimizer || key == "global_step" || strings.HasPrefix(key, metricsScope):
		return roleOptimizer
	}
	return roleWeight
}
