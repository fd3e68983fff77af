package behaviour

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
)

// This file has the rules for variables and tables that a signature writes.
//
// TensorFlow orders all uses of one variable by control edges, so any walk from the inputs meets them in
// that order. Each use gets the write before it as one more operand, and is then compared like any other op.

// writtenBy lists the variables and tables that an op changes.
func (k *block) writtenBy(t *term) (targets []*Stored) {
	def := k.graph.Def(t.node.Op)
	if k.graph.IsBuilt || def == nil {
		return nil
	}
	for i := 0; i < min(len(def.Inputs), len(t.operands)) && isHandle(def.Inputs[i]); i++ {
		if s := k.at(t.operands[i]).stored; s != nil && k.model.effects.Has(t.node) {
			targets = append(targets, s)
		}
	}
	return targets
}

func (k *block) noteWrite(targets []*Stored, write ref) {
	for _, s := range targets {
		k.foundWrite = k.foundWrite || !s.isWritten
		s.isWritten, k.lastWrites[s] = true, write
	}
}

// stateOf lists the operands that some op writes, unless the op takes only the value that they had at first.
func (k *block) stateOf(t *term) (state []*Stored) {
	for _, r := range t.operands {
		if s := k.at(r).stored; s != nil && s.isWritten && (s.isRef || t.hasFunctions || k.takesHandle(t)) {
			state = append(state, s)
		}
	}
	return state
}

func (k *block) takesHandle(t *term) bool {
	def := t.body.Graph().Def(t.node.Op)
	return def == nil || slices.ContainsFunc(def.Inputs, isHandle)
}

// lastWritesOf gives an operand for each write that a use of the state comes after.
func (k *block) lastWritesOf(state []*Stored) (operands []ref) {
	for _, s := range state {
		if write, found := k.lastWrites[s]; found {
			operands = append(operands, ref{write.term, afterPort})
		}
	}
	return operands
}

// readsFirstValue reports whether an op only gives a variable's value before any write, for which the variable itself stands.
func (k *block) readsFirstValue(t *term) bool {
	return !k.graph.IsBuilt && k.graph.Role(t.node.Op) == graph.Reads && len(t.operands) == 1 && len(k.lastWritesOf(k.stateOf(t))) == 0
}

// areSeeds reports whether all are random seeds of Keras. An RNN with dropout advances its seed even if it draws nothing.
func areSeeds(targets []*Stored) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(s *Stored) bool { return !strings.Contains(s.Name, "seed_generator_state") })
}

// A stateUse is the variables or tables that two paired ops take in one place.
type stateUse struct {
	site   Site
	stored [2]*Stored
}

// compareSharing finds one variable that stands where the other side has two. Their values may be equal, but only until a write.
func (r *report) compareSharing() {
	firstMates := map[*Stored]*Stored{}
	for _, use := range r.stateUses {
		for side, s := range use.stored {
			mate, first := use.stored[1-side], firstMates[s]
			if first == nil {
				firstMates[s] = mate
			} else if first != mate && (s.isWritten || mate.isWritten || first.isWritten) {
				names := [2]string{}
				names[side], names[1-side] = s.Name, first.Name+" and "+mate.Name
				detail := "the state was kept in " + names[0] + ", and is now kept in " + names[1]
				r.add(&r.Changes, Change{Site: use.site, Kind: Inputs, Subject: "the state", A: names[0], B: names[1], Detail: detail})
			}
		}
	}
}
