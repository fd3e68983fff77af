package diff

// An effect is what restoring A's checkpoint does to a tensor of B.
type effect int

const (
	noEffect   effect = iota // the tensor is not in B, or nothing is restored at all
	restored                 // it gets its value
	unmatched                // A has nothing for it
	mismatched               // what A has is of another dtype or shape
	damaged                  // what A has lies in a shard that is missing or cut off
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

type restore struct {
	matching           matching
	isStrict           bool             // an unmatched tensor is an error, as it is to a Saver
	weights, optimizer [effectCount]int // how many tensors of B meet each effect
}

func (d *Diff) planRestore() {
	if len(d.a.specs) == 0 || len(d.b.specs) == 0 {
		return
	}
	r := &d.restore
	r.isStrict = !d.b.isObjectBased
	var sources map[string]string
	switch {
	case d.a.isObjectBased != d.b.isObjectBased:
		r.matching, sources = byName, matchNames(d.a, d.b)
	case d.a.isObjectBased:
		r.matching, sources = byObjects, matchObjects(d.a, d.b)
	default:
		r.matching = byKey
	}
	for i := range d.tensors {
		t := &d.tensors[i]
		if t.B == nil {
			continue
		}
		if key, isDecided := sources[t.Key]; !isDecided {
			t.restoreFrom(t)
		} else {
			t.restoreFrom(d.Tensor(key))
		}
		switch t.B.role {
		case roleOptimizer:
			r.optimizer[t.effect]++
		case roleWeight:
			r.weights[t.effect]++
		}
	}
}

func (t *Tensor) restoreFrom(source *Tensor) {
	if source == nil || source.A == nil {
		t.effect = unmatched
		return
	}
	t.source, source.isRead = source, true
	if t.A == nil && source.B == nil && source.Partner == nil {
		t.Partner, source.Partner = source, t
	}
	switch {
	case source.A.DType != t.B.DType || !source.A.Shape.Fits(t.B.accepts) && !source.A.hasShapeOf(t.B):
		t.effect = mismatched
	case source.A.isDamaged():
		t.effect = damaged
	default:
		t.effect = restored
	}
}

func (s *Spec) isDamaged() bool {
	if s.entry == nil {
		return s.lost != nil
	}
	for i := range s.entry.Parts {
		if part := &s.entry.Parts[i]; part.Shard.Problem != nil || part.IsCutOff() {
			return true
		}
	}
	return s.entry.HasGap()
}

func (r *restore) outcome() Outcome {
	switch {
	case r.matching == "":
		return NotApplicable
	case r.weights[mismatched]+r.weights[damaged] > 0, r.isStrict && r.weights[unmatched] > 0:
		return Fails
	case r.weights[unmatched] > 0:
		return Partial
	case r.optimizer[unmatched]+r.optimizer[mismatched]+r.optimizer[damaged] > 0:
		return WeightsOnly
	}
	return Complete
}
