package diff

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A Verdict is the answer in a sentence, with the reasons after it.
type Verdict struct {
	Severity Severity // Same if all is well, even where values differ
	Headline string   // without a full stop
	Detail   string
}

// A tally counts what the Verdict speaks of.
type tally struct {
	reshaped, retyped, renamed, missing, damaged, corrupt int // weights of B that get no value
	different, compared, changed, unreadable              int
}

func (d *Diff) tally() (n tally) {
	for _, tensors := range [][]Tensor{d.tensors, d.constants} {
		for i := range tensors {
			n.add(&tensors[i])
		}
	}
	return n
}

func (n *tally) add(t *Tensor) {
	if t.differs() {
		n.different++
	}
	if values, ok := t.Values(); values.Problem != nil && t.B != nil {
		n.unreadable++
	} else if ok && t.B != nil {
		n.compared, n.changed = n.compared+1, n.changed+int(min(values.Count, 1))
	}
	switch {
	case t.effect() == damaged && t.planned == restored:
		n.corrupt++
	case t.effect() == damaged:
		n.damaged++
	case t.effect() <= restored || t.B.need != needed:
	case t.effect() == mismatched && t.source.A.DType != t.B.DType:
		n.retyped++
	case t.effect() == mismatched:
		n.reshaped++
	case t.Partner != nil:
		n.renamed++
	default:
		n.missing++
	}
}

// verdictOfTensors is the whole answer where there is no computation to compare.
func (d *Diff) verdictOfTensors() Verdict {
	n := d.tally()
	_, _, finished := d.Progress()
	graphsDiffer := slices.ContainsFunc(d.ops, func(op Op) bool { return op.A != op.B }) || len(d.signatureSection(false).Entries) > 0
	v := d.verdictOfLoading()
	if n.different+n.unreadable == 0 && !graphsDiffer && finished && v.Severity != Error {
		return d.verdictOfSame(n)
	}
	if d.loading == nil {
		v = d.verdictOfRestore(n)
	}
	if v.Headline == "" {
		v.Severity, v.Headline = Info, "A and B differ"
		if n.different == 0 && !graphsDiffer {
			v.Severity, v.Headline = Pending, "A and B have the same structure"
			if finished {
				v.Severity = Warning
			}
		}
	}
	sentences := []string{v.Detail, n.valueSentence(finished), d.callerSentence()}
	v.Detail = strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
	if v.Severity == Same && (n.unreadable > 0 || slices.ContainsFunc(d.signatures, func(s Signature) bool { return s.breaksCallers() })) {
		v.Severity = Warning
	}
	return v
}

func (d *Diff) verdictOfSame(n tally) Verdict {
	var same []string
	addIf(&same, len(d.tensors) > 0, "keys")
	addIf(&same, len(d.constants) > 0, "constants")
	addIf(&same, len(d.tensors)+len(d.constants) > 0, "shapes")
	addIf(&same, n.compared > 0, "values")
	addIf(&same, len(d.signatures) > 0, "signatures")
	addIf(&same, len(d.ops) > 0, "op counts")
	v := Verdict{Same, noDifference, "The " + list(same) + " are the same."}
	switch {
	case len(same) == 0:
		v.Detail = "A and B have nothing that can be compared."
	case len(d.tensors) > 0 && n.compared == 0:
		v.Detail += " A side has no checkpoint, so there are no values to compare."
	}
	if d.loading != nil {
		v.Detail += " " + d.verdictOfLoading().Headline + "."
	}
	if d.outcome() == Complete && d.a.model.Checkpoint != nil {
		v.Detail += " The checkpoint of A restores into B."
	}
	return v
}

func (d *Diff) verdictOfRestore(n tally) Verdict {
	r := d.countEffects()
	switch d.outcome() {
	case Fails:
		return Verdict{Error, "The checkpoint of A will not restore into B", n.causes()}
	case Partial:
		headline := "The checkpoint of A restores only part of B"
		if r.weights[restored] == 0 {
			headline = "The checkpoint of A restores none of the weights of B"
		}
		return Verdict{Error, headline, n.causes() + " TensorFlow raises no error for that, and leaves initial values in place."}
	case WeightsOnly:
		count := r.optimizer[unmatched] + r.optimizer[mismatched] + r.optimizer[damaged]
		detail := plain.Count(count, "tensor") + " of B's optimizer would start afresh."
		if d.restore.isStrict || count > r.optimizer[unmatched] {
			detail = "Leave the optimizer out of the restore, or it fails on " + plain.Count(count, "tensor") + "."
		}
		return Verdict{Warning, "The weights of A restore into B, but not all optimizer state does", detail}
	case Complete:
		v := Verdict{Same, "The checkpoint of A restores into B", ""}
		if _, _, isVerified := d.restore.checksums.Progress(); !isVerified {
			v.Severity, v.Headline = Pending, "The checkpoint of A fits B, and its checksums are not verified yet"
		}
		if d.restore.matching == byName {
			v.Detail = "Only one side is object-based, so TensorFlow matches the variables by name."
		}
		return v
	}
	switch {
	case !d.isTensorFlow():
	case len(d.a.specs) > 0:
		return Verdict{Detail: "B has no variables to restore into."}
	case len(d.b.specs) > 0:
		return Verdict{Detail: "A has no variables to restore from."}
	}
	return Verdict{}
}

// causes words why weights get no value: "1 tensor has another shape and 1 seems to be renamed."
func (n *tally) causes() string {
	var parts []string
	add := func(count int, one, many string) {
		subject := plain.Number(count)
		if len(parts) == 0 {
			subject = plain.Count(count, "tensor")
		}
		addIf(&parts, count > 0, subject+" "+agree(count, one, many))
	}
	add(n.reshaped, "has another shape", "have another shape")
	add(n.retyped, "has another dtype", "have another dtype")
	add(n.renamed, "seems to be renamed", "seem to be renamed")
	add(n.missing, "is not in A", "are not in A")
	add(n.damaged, "cannot be read in A", "cannot be read in A")
	add(n.corrupt, "has a wrong checksum in A", "have wrong checksums in A")
	return list(parts) + "."
}

func (n *tally) valueSentence(finished bool) string {
	var sentences []string
	shared := agree(n.compared, "the one shared tensor", "all "+plain.Count(n.compared, "shared tensor"))
	switch {
	case !finished || n.compared == 0:
	case n.changed == 0:
		sentences = append(sentences, "The values are the same in "+shared+".")
	case n.changed == n.compared:
		sentences = append(sentences, "Values differ in "+shared+".")
	default:
		sentences = append(sentences, "Values differ in "+plain.Number(n.changed)+" of "+plain.Count(n.compared, "shared tensor")+".")
	}
	addIf(&sentences, n.unreadable > 0, "The values of "+plain.Count(n.unreadable, "tensor")+" could not be compared.")
	return strings.Join(sentences, " ")
}

func (d *Diff) callerSentence() string {
	var broken, moved []string
	for i := range d.signatures {
		s := &d.signatures[i]
		addIf(&broken, s.B == nil, s.Key+" is gone")
		addIf(&broken, s.B != nil && s.breaksCallers(), s.Key+" has other "+s.brokenPorts())
		addIf(&moved, slices.ContainsFunc(s.ports, func(p Port) bool { return p.isMoved() }), s.Key)
	}
	switch {
	case len(broken) > 0:
		return "Callers must change: " + list(broken) + "."
	case len(moved) > 0:
		return "Callers that use tensor names must change: ports of " + list(moved) + " moved."
	}
	return ""
}

func (s *Signature) brokenPorts() string {
	var kinds []string
	for _, port := range s.ports {
		addIf(&kinds, port.breaksCallers(), port.direction()+"s")
	}
	return list(slices.Compact(kinds))
}

// list joins phrases as a sentence does, and counts those past the first few.
func list(phrases []string) string { return prose.Series(phrases, 5) }
