package summary

import (
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/plain"
)

// Title is a row's scope without the Outer one. It is for this module only.
func Title(scope, outer string) string {
	if len(scope) < len(outer) { // the ops between the layers
		return "(" + scope[strings.LastIndexByte(scope, '/')+1:] + ")"
	}
	return scope[len(outer):]
}

// Share is a part as a percentage, or "" for none. Only the whole is 100%. It is for this module only.
func Share(part, whole int64) string {
	switch percent := 100 * float64(part) / float64(max(whole, 1)); {
	case part == 0:
		return ""
	case part == whole:
		return "100%"
	case percent < 0.05:
		return "<0.1%"
	default:
		return strconv.FormatFloat(min(percent, 99.9), 'f', 1, 64) + "%"
	}
}

// Partial marks a spelled count that leaves something out. It is for this module only.
func Partial(spelled string, count int64, isPartial bool) string {
	switch {
	case !isPartial:
		return spelled
	case count == 0:
		return "?"
	}
	return "≥ " + spelled
}

// Notes are sentences on what the totals leave out.
func (s *Summary) Notes() (notes []string) {
	const few = 3
	if s.Misfit != "" {
		notes = append(notes, "The model would not run with these shapes. "+s.Misfit)
	}
	var reasons []string
	names := map[string][]string{}
	for _, node := range s.Totals.Uncounted {
		if names[node.Reason] == nil {
			reasons = append(reasons, node.Reason)
		}
		names[node.Reason] = append(names[node.Reason], node.Node+" ("+node.Op+")")
	}
	for _, reason := range reasons {
		lead := "Not counted, because "
		if count := len(names[reason]); count > 1 {
			lead = plain.Count(count, "node") + " are not counted, each because "
		}
		notes = append(notes, lead+reason+": "+prose.Series(names[reason], few)+".")
	}
	if open := s.Totals.UncountedWeights; len(open) > 0 {
		notes = append(notes, "The parameters may be too few, because the size of the weights is not known for "+prose.Series(open, few)+".")
	}
	return notes
}

// OpenInput finds an input with an unknown size, if there are nodes that might be counted with it.
func (s *Summary) OpenInput() (key string, found bool) {
	for other, shape := range s.Inputs {
		if _, isKnown := shape.Elements(); !isKnown && len(s.Totals.Uncounted) > 0 && (!found || other < key) {
			key, found = other, true
		}
	}
	return key, found
}
