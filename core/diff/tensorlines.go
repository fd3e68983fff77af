package diff

import (
	"errors"
	"path"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (t *Tensor) severity() Severity {
	values, isCompared := t.Values()
	switch {
	case t.effect() > restored && t.B.need == needed:
		return Error
	case t.either().need == notNeeded && !t.inBoth():
		return Info
	case t.effect() > restored, values.Problem != nil, values.NonFinite > 0, t.B == nil && !t.isRead && t.restore != nil:
		return Warning
	case !t.inBoth(), !t.A.isLike(t.B), t.isRescaled(), values.Count > 0:
		return Info
	case isCompared && !values.IsDone:
		return Pending
	}
	return Same
}

// Line words the tensor's change.
func (t *Tensor) Line() Line {
	line := Line{Severity: t.severity(), Name: t.name, A: specText(t.A), B: specText(t.B)}
	if t.name != t.short && t.short != "" {
		line.Name += " (" + t.short + ")"
	}
	values, isCompared := t.Values()
	switch {
	case t.A == nil:
		line.Change, line.Detail = "Only in B", t.detailOfAdded()
	case t.B == nil:
		line.Change, line.Detail = "Only in A", t.detailOfRemoved()
	case t.isReshaped() && t.isRetyped():
		line.Change, line.Detail = "Reshaped", shapeChange(t.A.Shape, t.B.Shape)+", and the dtype changed"
	case t.isReshaped() && t.effect() == restored:
		line.Change, line.Detail = "Reshaped", shapeChange(t.A.Shape, t.B.Shape)+", which a restore allows here"
	case t.isReshaped():
		line.Change, line.Detail = "Reshaped", shapeChange(t.A.Shape, t.B.Shape)
	case t.isRetyped():
		line.Change, line.Detail = "Retyped", "From "+t.A.DType.String()+" to "+t.B.DType.String()
	case t.isRescaled():
		line.Change, line.Detail = "Rescaled", "Its integers stand for other numbers"
	case values.Problem != nil:
		line.Change, line.Detail = "Unreadable", brief(values.Problem)
	case t.effect() == damaged:
		line.Change, line.Detail = "Damaged", t.damage()
	case t.effect() > restored:
		line.Change, line.Detail = "Not restored", "The key is the same, but TensorFlow does not match the two"
	case !isCompared:
		line.Change, line.Detail = "Same shape", "A side has no checkpoint, so no values"
	case !values.IsDone:
		line.Change = "Not compared"
	case values.Count > 0:
		line.Change, line.Detail = "Values differ", t.valueChange(values.Difference)
	default:
		line.Change = "Identical"
	}
	return line
}

func (t *Tensor) damage() string {
	if t.planned == restored {
		return "Its checksum in A is wrong"
	}
	return "Its data in A is missing or cut off"
}

func brief(problem error) string {
	if known, ok := errors.AsType[*fault.Error](problem); ok {
		return path.Base(known.File) + " " + known.Problem
	}
	return problem.Error()
}

func specText(spec *Spec) string {
	if spec == nil {
		return Absent
	}
	return spec.String()
}

func (t *Tensor) detailOfAdded() string {
	switch {
	case t.source != nil && t.effect() == restored:
		return "Restored from " + t.source.name
	case t.source != nil:
		return "Cannot be restored from " + t.source.name + ", " + t.source.A.String()
	case t.Partner != nil && !t.Partner.A.isLike(t.B):
		return "Probably " + t.Partner.name + ", renamed; it was " + t.Partner.A.String()
	case t.Partner != nil:
		return "Probably " + t.Partner.name + ", renamed"
	case t.B.need == notNeeded:
		return "A restore does not need it"
	case t.effect() == unmatched:
		return "A has no value for it"
	}
	return ""
}

func (t *Tensor) detailOfRemoved() string {
	values, _ := t.Values()
	switch {
	case t.Partner != nil && values.Count > 0:
		return "Differs from " + t.Partner.name + " in " + t.valueChange(values.Difference)
	case t.Partner != nil && values.IsDone && values.Problem == nil:
		return "Same values as " + t.Partner.name
	case t.Partner != nil:
		return "Probably became " + t.Partner.name
	case t.IsConstant || t.isRead || t.restore == nil:
		return ""
	}
	return "Would not be read"
}

func shapeChange(a, b tensor.Shape) string {
	axis := changedAxis(a, b)
	countA, _ := a.Elements()
	countB, _ := b.Elements()
	switch {
	case a == nil || b == nil:
		return "The rank is known on one side only"
	case len(a) != len(b):
		return "The rank went from " + strconv.Itoa(len(a)) + " to " + strconv.Itoa(len(b))
	case axis < 0 && countA == countB && countA > 0:
		return "As many values, laid out another way"
	case axis < 0:
		return "Several axes changed"
	}
	verb := "went"
	if a[axis] >= 0 && b[axis] > a[axis] {
		verb = "grew"
	} else if b[axis] >= 0 && b[axis] < a[axis] {
		verb = "shrank"
	}
	return "Axis " + strconv.Itoa(axis) + " " + verb + " from " + plain.Number(a[axis]) + " to " + plain.Number(b[axis])
}

// changedAxis is the only axis whose size differs, or -1.
func changedAxis(a, b tensor.Shape) int {
	if len(a) == len(b) {
		for axis := range a {
			if a[axis] != b[axis] && slices.Equal(a[axis+1:], b[axis+1:]) {
				return axis
			} else if a[axis] != b[axis] {
				break
			}
		}
	}
	return -1
}

func (t *Tensor) valueChange(found tensor.Difference) string {
	spec := t.either()
	count, _ := spec.Shape.Elements()
	text := plain.Number(found.Count) + " of " + plain.Count(count, "value")
	switch {
	case spec.DType.Class() == tensor.ClassOpaque:
		return "its stored bytes"
	case found.MaxAbs > 0:
		text += ", by at most " + strconv.FormatFloat(found.MaxAbs, 'g', 6, 64)
	}
	if found.NonFinite > 0 {
		text += "; " + plain.Number(found.NonFinite) + " to or from NaN or infinity"
	}
	return text
}
