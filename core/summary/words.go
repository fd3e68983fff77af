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

// A Gap is the nodes that are uncounted for one reason.
type Gap []Uncounted

// Gaps groups the uncounted nodes by their reasons.
func (t *Totals) Gaps() (gaps []Gap) {
	positions := map[string]int{}
	for _, node := range t.Uncounted {
		if _, isListed := positions[node.Reason]; !isListed {
			positions[node.Reason], gaps = len(gaps), append(gaps, nil)
		}
		gaps[positions[node.Reason]] = append(gaps[positions[node.Reason]], node)
	}
	return gaps
}

// Sentence names the first few nodes, and says why they are left out.
func (g Gap) Sentence() string {
	const few = 3
	names := make([]string, len(g))
	for i, node := range g[:min(len(g), few+1)] {
		names[i] = node.Node + " (" + node.Op + ")"
	}
	if len(g) == 1 {
		return "Not counted, because " + g[0].Reason + ": " + names[0] + "."
	}
	return plain.Count(len(g), "node") + " are not counted, each because " + g[0].Reason + ": " + prose.Series(names, few) + "."
}
