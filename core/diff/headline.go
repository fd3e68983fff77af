package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Verdict sums up what is known now. It answers the weightiest question that the two models allow.
func (d *Diff) Verdict() Verdict {
	switch {
	case d.isAcrossConversion:
		v := d.conversion.verdict()
		if !d.isBehaviourCompared() {
			v.add("Only the weights are compared, not what the graphs compute.")
		} else if changes := len(d.behaviour.Changes); changes > 0 {
			v.add("The computation has " + plain.Count(changes, "change") + ".")
		}
		return v
	case d.isBehaviourCompared():
		return d.verdictOfBehaviour()
	case d.isRekeyed:
		return d.verdictOfWeights()
	}
	v := d.verdictOfTensors()
	if d.behaviour != nil {
		if o := d.judgeBehaviour(); v.Headline == noDifference {
			v = Verdict{Warning, cannotTell, o.reason() + " " + v.Detail}
		} else {
			v.add(o.reason())
		}
	}
	return v
}

const (
	noDifference = "No difference was found"
	cannotTell   = "Whether B computes the same as A cannot be told"
)

func (v *Verdict) add(sentences ...string) {
	for _, sentence := range sentences {
		v.Detail = strings.TrimSpace(v.Detail + " " + sentence)
	}
}

// findAcrossConversion is false for two converted models of one precision, which differ as any two models do.
func (d *Diff) findAcrossConversion() bool {
	precisions := func(s *side) (found uint64) {
		for _, spec := range s.specs {
			if spec.weight != nil && spec.weight.Role == weights.Weights {
				found |= 1 << (spec.DType % 64)
			}
		}
		return found
	}
	return d.conversion != nil && (!d.isBehaviourCompared() || precisions(d.a) != precisions(d.b))
}

func (d *Diff) verdictOfBehaviour() (v Verdict) {
	o := d.judgeBehaviour()
	compared := "the ops, settings, constants, tables and weights of " + list(d.behaviour.Signatures)
	switch {
	case len(o.changes) > 0:
		v = Verdict{Warning, "B differs: " + sentenceOf(&o.changes[0]), ""}
		if more := len(o.changes) - 1; more > 0 {
			v.add("The computation has " + plain.Count(more, "more change") + ".")
		}
		if len(o.weights) > 0 {
			v.add(capital(d.weightSentence(o.weights)) + ".")
		} else if o.reason() == "" {
			v.add("The weights are the same" + d.toleranceClause() + ".")
		}
		v.add(o.reason())
	case len(o.weights) > 0:
		if v = (Verdict{Warning, "B differs: " + d.weightSentence(o.weights), o.reason()}); v.Detail == "" {
			v.Detail = "The computation is otherwise the same."
		}
	case o.isPending:
		v = Verdict{Pending, "B has the computation of A, and the weights are being compared", ""}
	case len(o.doubts) > 0:
		v = Verdict{Warning, cannotTell, o.reason() + " All that could be compared is the same."}
	default:
		v = Verdict{Same, "B computes the same as A" + d.toleranceClause(), "No difference was found in " + compared + "."}
		if len(d.behaviour.Training) > 0 {
			v.add("They differ in how they are trained.")
		} else if d.tally().different > 0 || slices.ContainsFunc(d.ops, func(op Op) bool { return op.A != op.B }) {
			v.add("The files differ in ways that do not change the results.")
		}
	}
	isFrozen := d.hasFrozenSide()
	if !isFrozen {
		v.add(d.callerSentence())
	}
	if v.add(d.loadingSentence()); !isFrozen && v.Severity == Same && slices.ContainsFunc(d.signatures, func(s Signature) bool { return s.breaksCallers() }) {
		v.Severity = Warning
	}
	return v
}

func (d *Diff) toleranceClause() string {
	if d.tolerance == 0 {
		return ""
	}
	return ", with a tolerance of " + strconv.FormatFloat(d.tolerance, 'g', -1, 64)
}

// loadingSentence says whether one side can take the weights of the other, if that is a question here.
func (d *Diff) loadingSentence() string {
	v := d.verdictOfLoading()
	if d.loading == nil && d.outcome() != NotApplicable && d.a.model.Checkpoint != nil || d.outcome() == Fails || d.outcome() == Partial {
		if d.isRekeyed && slices.ContainsFunc(d.paired, func(t Tensor) bool { return t.inBoth() && t.A.HasValues() && t.B.HasValues() && t.A.key != t.B.key }) {
			return "The checkpoints use other keys, so that of A cannot replace that of B."
		}
		v = d.verdictOfRestore(d.tally())
	}
	switch {
	case v.Headline == "":
		return ""
	case v.Severity == Same:
		return v.Headline + "."
	}
	return v.Headline + ". " + v.Detail
}

func sentenceOf(c *behaviour.Change) string {
	const short = 120
	switch {
	case c.Transition != "" && len(c.Transition) < short:
		return c.Subject + " of " + c.Layer + " went " + c.Transition
	case c.Kind == behaviour.Added && c.OpCount > 1:
		return c.Layer + " has new ops: " + c.B
	case c.Kind == behaviour.Removed && c.OpCount > 1:
		return c.Layer + " lost its ops " + c.A
	case len(c.Detail) < short:
		return "in " + c.Layer + ", " + c.Detail
	case c.Kind == behaviour.Replaced:
		return c.Layer + " has other ops"
	case c.Kind == behaviour.Inputs:
		return c.Layer + " takes other inputs"
	}
	return c.Subject + " of " + c.Layer + " changed"
}

// weightSentence names a lone weight, and counts several.
func (d *Diff) weightSentence(changed []*Tensor) string {
	kinds, largest := map[string][]*Tensor{}, changed[0]
	var furthest float64
	for _, t := range changed {
		change, _ := t.weightChange()
		if kinds[change.Kind] = append(kinds[change.Kind], t); change.MaxAbs != nil && *change.MaxAbs > furthest {
			largest, furthest = t, *change.MaxAbs
		}
	}
	var parts []string
	add := func(kind, one, many string) {
		if found := kinds[kind]; len(found) == 1 {
			parts = append(parts, "the weight "+found[0].name+" "+one)
		} else if len(found) > 1 {
			parts = append(parts, plain.Count(len(found), "weight")+" "+many)
		}
	}
	add("added", "is new", "are new")
	add("removed", "is gone", "are gone")
	add("reshaped", "has another shape", "have another shape")
	add("retyped", "has another dtype or scale", "have another dtype or scale")
	add("values", "has other values", "have other values")
	sentence := list(parts)
	if furthest > 0 {
		if sentence += ", by at most " + strconv.FormatFloat(furthest, 'g', 4, 64); len(kinds["values"]) > 1 {
			sentence += " in " + largest.name
		}
	}
	return sentence
}

// verdictOfWeights is for two forms of a model whose keys have nothing to do with each other.
func (d *Diff) verdictOfWeights() (v Verdict) {
	var changed []*Tensor
	unread := 0
	for i := range d.paired {
		t := &d.paired[i]
		if _, differs := t.weightChange(); differs {
			changed = append(changed, t)
		} else if values, ok := t.Values(); !ok || values.Problem != nil {
			unread++
		}
	}
	switch _, _, finished := d.Progress(); {
	case len(changed) > 0:
		v = Verdict{Warning, "B differs: " + d.weightSentence(changed), ""}
	case !finished:
		v = Verdict{Pending, "B has the weights of A by name and shape, and their values are being compared", ""}
	case unread > 0:
		v = Verdict{Warning, "Whether B has the weights of A cannot be told", ""}
	default:
		v = Verdict{Same, "B has the same weights as A" + d.toleranceClause(), "All " + plain.Count(len(d.paired), "weight") + " were paired, and have equal values."}
	}
	if unread > 0 {
		v.add("The values of " + plain.Count(unread, "weight") + " could not be compared.")
	}
	if d.behaviour != nil && v.Severity == Same && behaviour.FamilyOf(d.a.model) == behaviour.FamilyOf(d.b.model) {
		v = Verdict{Warning, cannotTell, strings.Join(d.behaviour.Doubts, " ") + " " + v.Detail}
	} else if d.behaviour != nil {
		v.add("What they compute is not compared.", strings.Join(d.behaviour.Doubts, " "))
	}
	if len(d.copies) > 0 {
		v.Severity = Warning
		v.add(d.copies[0].sentence())
	}
	if load := d.verdictOfLoading(); load.Severity == Error {
		return Verdict{Error, load.Headline, load.Detail + " " + v.Headline + ". " + v.Detail}
	}
	v.add(d.loadingSentence())
	return v
}
