package check

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// keyCodes are those whose subject can be a tensor's key.
var keyCodes = []Code{VariableMismatch, Truncated, SliceGap, Checksum, NonFinite, Damaged, DuplicateTensors}

// swept is what a sweep has found so far.
type swept struct {
	model     *core.Model
	findings  []Finding
	verdicts  map[sweep.Verdict]int // how many tensors with keys have each
	constants int                   // that it looks into
	shards    int                   // whose checksums it verifies
	finished  bool
}

func readSweep(model *core.Model, data *sweep.Sweep, list *weights.List) swept {
	w := swept{model: model, verdicts: map[sweep.Verdict]int{}}
	_, _, w.finished = data.Progress()
	var failed []*weights.Weight
	all := data.Weights()
	for i := range all {
		stored, result := &all[i], data.Result(i)
		if stored.IsConstant {
			w.addConstant(stored, result)
			continue
		}
		w.verdicts[result.Verdict]++
		switch result.Verdict {
		case sweep.BadChecksum:
			failed = append(failed, stored)
		case sweep.Truncated:
			w.findings = append(w.findings, truncatedFinding(stored.Entry))
		case sweep.SliceGap:
			w.findings = append(w.findings, newFinding(SliceGap, stored.Key, "Its slices do not cover its shape "+stored.Shape.String()+" exactly.",
				"Save again with every partition of the variable."))
		case sweep.Unreadable:
			w.findings = append(w.findings, faultFinding(Damaged, stored.Key, fault.From("The file", result.Problem)))
		case sweep.Intact:
			if stored.IsFault(result.NonFinite) {
				w.findings = append(w.findings, nonFiniteFinding(stored.Key, stored.Shape, result.NonFinite, goBack(result.NonFinite)))
			}
		}
	}
	var problems []*fault.Error
	w.shards, problems = data.Shards()
	for _, problem := range problems {
		w.findings = append(w.findings, faultFinding(Damaged, path.Base(problem.File), problem))
	}
	w.finished = w.finished || len(list.Keyed())+w.constants == 0
	problem, advice := "Its bytes are not those that were saved.", "Copy or download the checkpoint again."
	if w.isMixed() {
		problem = "Its checksum is wrong, as nearly all are: the index and the data probably come from different saves."
		advice = "Copy all the files of one save together."
	}
	wrong := newFinding(Checksum, "", problem, advice)
	w.findings = slices.Grow(w.findings, len(failed))
	for _, stored := range failed {
		wrong.Subject = stored.Key
		w.findings = append(w.findings, wrong)
	}
	for _, group := range data.Duplicates() {
		w.findings = append(w.findings, duplicatesFinding(all, group))
	}
	return w
}

// addConstant leaves damage to the check of the graph, which calls it a BadConstant.
func (w *swept) addConstant(constant *weights.Weight, result sweep.Result) {
	if constant.IsOperand() {
		return
	}
	w.constants++
	site := &tally{1, []Site{{constant.Node.MetaGraph, constant.Node.Function, constant.Node.Name}}}
	switch problem, _ := errors.AsType[*fault.Error](result.Problem); {
	case result.Problem != nil && (problem == nil || problem.Kind != fault.Damaged):
		w.findings = append(w.findings, faultFinding(Damaged, constant.Key, fault.From("The graph", result.Problem)).at(site))
	case constant.IsFault(result.NonFinite):
		subject, advice := constant.Key, "Export or freeze it again from an earlier checkpoint."
		if module := xla.Around(w.model.MetaGraphs[constant.Node.MetaGraph].Graph, constant.Node.Function); module != nil {
			if count, _ := constant.Shape.Elements(); count == 1 { // JAX writes a lone NaN into healthy programs
				return
			}
			subject, advice = module.Place, "That is its constant "+quote(constant.Node.Name)+". "+advice
		}
		w.findings = append(w.findings, nonFiniteFinding(subject, constant.Shape, result.NonFinite, advice).at(site))
	}
}

// isMixed reports whether too many checksums fail for local damage. Some hold even between
// two saves: those of the object graph and of settings such as the learning rate.
func (w *swept) isMixed() bool {
	bad, intact := w.verdicts[sweep.BadChecksum], w.verdicts[sweep.Intact]
	return w.finished && bad >= 2 && bad >= 3*(intact-1) && bad > intact
}

func truncatedFinding(stored *weights.Entry) Finding {
	problem := "It lies past the end of its shard."
	if i := slices.IndexFunc(stored.Parts, func(part weights.Part) bool { return part.IsCutOff() }); i >= 0 {
		shard := stored.Parts[i].Shard
		problem = fmt.Sprintf("It lies past the end of %s, which has only %s.", path.Base(shard.Name), plain.Count(shard.Size, "byte"))
	}
	return newFinding(Truncated, stored.Key, problem, "The download or copy probably stopped early; fetch it again.")
}

func goBack(found tensor.NonFinite) string {
	if found.NaN == 0 {
		return "Unless that is deliberate, go back to an earlier checkpoint."
	}
	return "Go back to an earlier checkpoint."
}

func nonFiniteFinding(subject string, shape tensor.Shape, found tensor.NonFinite, advice string) Finding {
	total, _ := shape.Elements()
	var kinds []string
	if found.NaN > 0 {
		kinds = append(kinds, plain.Count(found.NaN, "NaN"))
	}
	if found.Inf == 1 {
		kinds = append(kinds, "1 infinity")
	} else if found.Inf > 1 {
		kinds = append(kinds, plain.Number(found.Inf)+" infinities")
	}
	position, rest := make([]int64, len(shape)), found.First
	for axis, size := range slices.Backward(shape) {
		position[axis], rest = rest%size, rest/size
	}
	problem := fmt.Sprintf("%s among its %s, the first at %s.", series(kinds), plain.Count(total, "value"), tensor.Shape(position))
	switch {
	case total == 1 && found.NaN == 1:
		problem = "Its value is NaN."
	case total == 1:
		problem = "Its value is infinite."
	case found.NaN == total:
		problem = "All " + plain.Number(total) + " of its values are NaN."
	}
	finding := newFinding(NonFinite, subject, problem, advice)
	finding.Position = position
	return finding
}

// otherName tells a duplicate from the first of its group, whose name a second copy shares.
func otherName(first, other *weights.Weight) string {
	if other.Name == first.Name {
		return checkpoint.ShortKey(other.Key)
	}
	return other.Name
}

func duplicatesFinding(entries []weights.Weight, group []int) Finding {
	first := &entries[group[0]]
	others := quote(otherName(first, &entries[group[1]]))
	if len(group) > 2 {
		others += " and " + plain.Count(len(group)-2, "more key")
	}
	problem := fmt.Sprintf("The same %s of %s %s are also under %s.", plain.Bytes(first.Size), first.DType, first.Shape, others)
	finding := newFinding(DuplicateTensors, first.Key, problem, "Nothing needs to be done.")
	finding.Count, finding.IsSecondCopy = len(group), isOnlySecondCopy(entries, group)
	for _, index := range group[:min(len(group), maxListed)] {
		finding.Places = append(finding.Places, entries[index].Key)
	}
	return finding
}
