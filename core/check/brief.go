package check

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Brief is the report for people to read: one note stands for all the second copies of a Keras 3 export.
func (r *Report) Brief() *Report {
	isCopy := func(f Finding) bool { return f.IsSecondCopy }
	first := slices.IndexFunc(r.Findings, isCopy)
	if first < 0 {
		return r
	}
	var keys []string
	for i := range r.Findings {
		if r.Findings[i].IsSecondCopy {
			keys = append(keys, r.Findings[i].Subject)
		}
	}
	note := newFinding(DuplicateTensors, "", "Keras 3 exports each weight twice: "+plain.Count(len(keys), "tensor")+" here.", "Nothing needs to be done.")
	note.Count, note.Places, note.IsSecondCopy = len(keys), keys[:min(len(keys), maxListed)], true
	brief := *r
	brief.Findings = slices.Insert(slices.DeleteFunc(slices.Clone(r.Findings), isCopy), first, note)
	return &brief
}

// isOnlySecondCopy reports whether some equal tensors are one weight and the copy that Keras 3 makes of it.
func isOnlySecondCopy(entries []weights.Weight, group []int) bool {
	if len(group) != 2 {
		return false
	}
	a, b := &entries[group[0]], &entries[group[1]]
	// The state of a random layer is copied too, but keeps its role.
	isServedState := func(w *weights.Weight) bool {
		return w.Role == weights.State && strings.HasPrefix(w.Key, "_all_variables/")
	}
	return (a.Role == weights.SecondCopy) != (b.Role == weights.SecondCopy) || isServedState(a) != isServedState(b)
}
