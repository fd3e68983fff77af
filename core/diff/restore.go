package diff

import (
	"context"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// An effect is what restoring A's checkpoint does to a tensor of B.
type effect int

const (
	noEffect   effect = iota // the tensor is not in B, or nothing is restored at all
	restored                 // it gets its value
	unmatched                // A has nothing for it
	mismatched               // what A has is of another dtype or shape
	damaged                  // what A has lies in a shard that is missing or cut off, or has a wrong checksum
	effectCount
)

// A matching is how TensorFlow finds the stored value of a variable.
type matching string

const (
	byKey     matching = "key"     // tf.compat.v1.train.Saver
	byObjects matching = "objects" // tf.train.Checkpoint
	byName    matching = "name"    // either of them, given the other's kind of checkpoint
)

// An Outcome says how far A's checkpoint restores into B.
type Outcome string

// The outcomes. Later releases may add more.
const (
	Complete      Outcome = "complete"       // every tensor of B gets its value
	WeightsOnly   Outcome = "weights-only"   // every tensor but some of the optimizer's
	Partial       Outcome = "partial"        // TensorFlow raises no error, but some weights get no value
	Fails         Outcome = "fails"          // TensorFlow raises an error
	NotApplicable Outcome = "not-applicable" // a side has no variables
)

// A need says how much it matters that a tensor is restored.
type need int

const (
	needed        need = iota // the model may compute with it
	neededToTrain             // only to resume training
	notNeeded                 // TensorFlow's own, which a restore does without
)

const metricsScope = "keras_api/metrics/"

func needOf(key string, isOptimizer bool) need {
	switch {
	case key == "save_counter"+checkpoint.ValueSuffix || strings.HasSuffix(key, "/.ATTRIBUTES/OBJECT_CONFIG_JSON"):
		return notNeeded
	case isOptimizer || key == "global_step" || strings.HasPrefix(key, metricsScope):
		return neededToTrain
	}
	return needed
}

// A restore is what TensorFlow does on loading A's checkpoint into B. Other formats have none.
type restore struct {
	matching  matching
	isStrict  bool         // an unmatched tensor is an error, as it is to a Saver
	checksums *sweep.Sweep // of the tensors of A that it reads
}

// A saved side is a side as TensorFlow's loaders see it.
type saved struct {
	*side
	isObjectBased bool
	objects       *objects.Graph                // nil also if it cannot be read
	stored        func(id int) []objects.Stored // where an object's values are kept
}

func savedOf(s *side) *saved {
	if table := s.table; table != nil {
		return &saved{s, table.Objects != nil, table.Objects, func(id int) []objects.Stored {
			if variable := table.ByObject(id); variable != nil {
				return []objects.Stored{{Attribute: "VARIABLE_VALUE", FullName: variable.Name, Key: variable.Key}}
			}
			return nil
		}}
	}
	stored := s.list.Objects // if it is damaged, keys match as they are spelled
	return &saved{s, s.list.Key(checkpoint.ObjectGraphKey) != nil, stored, func(id int) []objects.Stored { return stored.Objects[id].Stored }}
}

// noteAccepted works out the shapes that a restore may put into each tensor.
func (s *saved) noteAccepted() {
	declared, _ := s.model.Objects()
	for i := range s.specs {
		spec := &s.specs[i]
		spec.accepts = spec.Shape
		if spec.DType == tensor.Variant || spec.weight != nil && spec.weight.Role == weights.Tables { // an iterator's state grows too
			spec.accepts = nil
		} else if spec.weight != nil {
			if object := declared.Object(spec.weight.Object); object != nil && object.Variable != nil && spec.Shape.Fits(object.Variable.Shape) {
				spec.accepts = object.Variable.Shape // which may leave sizes open
			}
		}
	}
}

func (d *Diff) planRestore(ctx context.Context) error {
	r := &d.restore
	r.checksums = sweep.Over(nil)
	for i := 0; i < len(d.tensors) && d.isTensorFlow(); i++ {
		d.tensors[i].restore = r
	}
	if len(d.a.specs) == 0 || len(d.b.specs) == 0 || !d.isTensorFlow() {
		return r.checksums.Run(ctx)
	}
	a, b := savedOf(d.a), savedOf(d.b)
	b.noteAccepted()
	r.isStrict = !b.isObjectBased
	var sources map[string]string
	switch {
	case a.isObjectBased != b.isObjectBased:
		r.matching, sources = byName, matchNames(a, b)
	case a.isObjectBased:
		r.matching, sources = byObjects, matchObjects(a, b)
	default:
		r.matching = byKey
	}
	for i := range d.tensors {
		t := &d.tensors[i]
		if key, isDecided := sources[t.Key]; t.B != nil && !isDecided {
			t.restoreFrom(t)
		} else if t.B != nil {
			t.restoreFrom(d.Tensor(key))
		}
	}
	var read []weights.Weight
	for i := range d.tensors {
		if t := &d.tensors[i]; t.isRead && t.A.weight != nil {
			read, t.checkedAt = append(read, *t.A.weight), len(read)+1
		}
	}
	if r.checksums = sweep.Over(read); len(read) == 0 {
		return r.checksums.Run(ctx)
	}
	return nil
}

func (d *Diff) isTensorFlow() bool {
	return d.a.model.Format.IsTensorFlow() && d.b.model.Format.IsTensorFlow()
}

// effect is what a restore does to B's tensor, as far as A's checksums are known.
func (t *Tensor) effect() effect {
	if t.planned == restored && t.source.checkedAt > 0 && t.restore.checksums.Result(t.source.checkedAt-1).Problem != nil {
		return damaged
	}
	return t.planned
}

// An effectCounts says how many tensors of B meet each effect.
type effectCounts struct{ weights, optimizer [effectCount]int }

func (d *Diff) countEffects() (r effectCounts) {
	for i := range d.tensors {
		if t := &d.tensors[i]; t.B != nil && t.B.need == needed {
			r.weights[t.effect()]++
		} else if t.B != nil && t.B.need == neededToTrain {
			r.optimizer[t.effect()]++
		}
	}
	return r
}

func (t *Tensor) restoreFrom(source *Tensor) {
	if source == nil || source.A == nil {
		t.planned = unmatched
		return
	}
	t.source, source.isRead = source, true
	if t.A == nil && source.B == nil && source.Partner == nil {
		t.Partner, source.Partner = source, t
	}
	switch {
	case source.A.DType != t.B.DType || !source.A.Shape.Fits(t.B.accepts) && !source.A.hasShapeOf(t.B):
		t.planned = mismatched
	case source.A.isDamaged():
		t.planned = damaged
	default:
		t.planned = restored
	}
}

func (d *Diff) outcome() Outcome {
	switch r := d.countEffects(); {
	case d.restore.matching == "":
		return NotApplicable
	case r.weights[mismatched]+r.weights[damaged]+r.optimizer[damaged] > 0, d.restore.isStrict && r.weights[unmatched] > 0:
		return Fails
	case r.weights[unmatched] > 0:
		return Partial
	case r.optimizer[unmatched]+r.optimizer[mismatched] > 0:
		return WeightsOnly
	}
	return Complete
}
