package weights

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const maxListed = 5

func listed(names []string) string {
	quoted := make([]string, min(len(names), maxListed))
	for i := range quoted {
		quoted[i] = strconv.Quote(names[i])
	}
	last := len(quoted) - 1
	switch {
	case len(names) > maxListed:
		return strings.Join(quoted, ", ") + ", …"
	case last == 0:
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}

// suggestion offers the candidates that hold the name, give or take a few characters.
func suggestion(name string, candidates []string) string {
	const maxCompared = 200
	wanted := strings.ToLower(name)
	wanted = wanted[:min(len(wanted), maxCompared)]
	row := make([]int, len(wanted)+1)
	fewest := len(wanted) / 3
	var best []string
	for _, candidate := range candidates {
		edits := editsToOccur(wanted, strings.ToLower(candidate), row)
		if edits < fewest {
			fewest, best = edits, nil
		}
		if edits == fewest && candidate != "" {
			best = append(best, candidate)
		}
	}
	if len(best) == 0 {
		return ""
	}
	slices.SortFunc(best, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	best = slices.Compact(best)
	return "; did you mean " + listed(best[:min(len(best), maxListed)]) + "?"
}

// editsToOccur is the least edit distance between wanted and any part of text.
func editsToOccur(wanted, text string, row []int) int {
	for i := range row {
		row[i] = i
	}
	fewest := len(wanted)
	for _, letter := range []byte(text) {
		diagonal := 0
		for i := range len(wanted) {
			if wanted[i] != letter {
				diagonal++
			}
			diagonal, row[i+1] = row[i+1], min(diagonal, row[i]+1, row[i+1]+1)
		}
		fewest = min(fewest, row[len(wanted)])
	}
	return fewest
}
