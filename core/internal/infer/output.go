package infer

import "github.com/tfloupe/tfloupe/core/tensor"

// An output is small, since nearly always its stored and derived shapes are alike or one is unknown.
type output struct {
	shape                         tensor.Shape
	isStored, isDerived, conflict bool
	differing                     int32 // 1 + its place in the table's list of them, if the two are not alike
}

type shapePair struct{ stored, derived tensor.Shape }

func (t *Table) newOutput(stored, derived tensor.Shape) output {
	shape, agree := merge(stored, derived)
	found := output{shape: shape, isStored: stored != nil, isDerived: derived != nil, conflict: !agree}
	if found.conflict {
		found.shape = derived
	}
	if found.isStored && found.isDerived && !stored.Equal(derived) {
		t.differing = append(t.differing, shapePair{stored, derived})
		found.differing = int32(len(t.differing))
	}
	return found
}

func (t *Table) pair(found output) (pair shapePair) {
	if found.differing > 0 {
		return t.differing[found.differing-1]
	}
	if found.isStored {
		pair.stored = found.shape
	}
	if found.isDerived {
		pair.derived = found.shape
	}
	return pair
}
