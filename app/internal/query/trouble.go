package query

import (
	"slices"
	"sort"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

var verdictWords = map[sweep.Verdict]string{
	sweep.BadChecksum: "Wrong checksum", sweep.Truncated: "Cut off", sweep.SliceGap: "Slices missing",
	sweep.NoShard: "Shard missing", sweep.Unreadable: "Cannot be read",
}

// Trouble says in a few words what is wrong with a tensor, if anything is known to be.
func Trouble(verdict sweep.Verdict, found tensor.NonFinite) string {
	switch {
	case verdictWords[verdict] != "":
		return verdictWords[verdict]
	case found.NaN > 0 && found.Inf > 0:
		return plain.Number(found.NaN) + " NaN, " + plain.Number(found.Inf) + " infinite"
	case found.NaN > 0:
		return plain.Number(found.NaN) + " NaN"
	case found.Inf > 0:
		return plain.Number(found.Inf) + " infinite"
	}
	return ""
}

// troubledKeys lists, in order, the names of the listed tensors that the sweep has found fault with.
type troubledKeys struct{ damaged, nonFinite []string }

func (s *Scope) troubledKeys(swept int64) troubledKeys {
	found, _ := Latest(s, "troubled keys", swept, func() (found troubledKeys, _ error) {
		// Planning the sweep would only delay the first rows of a checkpoint that seems whole.
		if swept == 0 && len(s.Model.Problems) == 0 {
			return found, nil
		}
		shared, list := s.Sweep(), s.Weights()
		for i, end := list.Listed(s.metaIndex()); i < end; i++ {
			if result := shared.Result(i); result.Problem != nil {
				found.damaged = append(found.damaged, treeName(list, i))
			} else if list.All[i].IsFault(result.NonFinite) {
				found.nonFinite = append(found.nonFinite, treeName(list, i))
			}
		}
		slices.Sort(found.damaged)
		slices.Sort(found.nonFinite)
		return found, nil
	})
	return found
}

// below sums up the trouble that a folded group hides.
func (t troubledKeys) below(prefix string) (trouble string, isDamaged bool) {
	count := func(keys []string) int {
		keys = keys[sort.SearchStrings(keys, prefix):]
		return sort.Search(len(keys), func(i int) bool { return !strings.HasPrefix(keys[i], prefix) })
	}
	if damaged := count(t.damaged); damaged > 0 {
		return plain.Number(damaged) + " damaged", true
	}
	if nonFinite := count(t.nonFinite); nonFinite > 0 {
		return plain.Number(nonFinite) + " not finite", false
	}
	return "", false
}
