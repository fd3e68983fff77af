package textindex

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithTryingEachItem(t *testing.T) {
	text := func(longest int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune("abBc \x00\x01Éé")), 0, longest, -1)
	}
	rapid.Check(t, func(t *rapid.T) {
		items, typed := rapid.SliceOf(text(30)).Draw(t, "items"), text(6).Draw(t, "typed")
		var want []int32
		for i, item := range items {
			if !slices.ContainsFunc(Words(typed), func(word string) bool { return !strings.Contains(strings.ToLower(item), word) }) {
				want = append(want, int32(i))
			}
		}
		index, _ := New(t.Context(), len(items), func(i int, to []string) []string { return append(to, items[i]) })
		if _, total := index.Best(typed, 3); !slices.Equal(index.Match(typed), want) || total != len(want) {
			t.Errorf("got %v and a total of %d, want %v", index.Match(typed), total, want)
		}
	})
}

func TestSearchPutsWholeNamesFirst(t *testing.T) {
	names := []string{"a/Conv/bias", "b/conv", "ÉCONV_1", "CONV", "other"}
	index, _ := New(t.Context(), len(names), func(i int, to []string) []string { return append(to, names[i]) })
	if best, total := index.Best("conv", 3); total != 4 || !slices.Equal(best, []int32{3, 1, 0}) {
		t.Errorf("got %v of %d", best, total)
	}
	if matches := index.Match(" é  _1 "); !slices.Equal(matches, []int32{2}) {
		t.Errorf("got %v", matches)
	}
}

func TestAPreferredLastPartBeatsAWholeNameThatIsNot(t *testing.T) {
	names := []string{"unused/conv", "conv", "served/deconv", "served/conv", "unused/deconv"}
	index, _ := New(t.Context(), len(names), func(i int, to []string) []string { return append(to, names[i]) })
	index.Preferred = []bool{false, false, true, true, false}
	if best, _ := index.Best("conv", 5); !slices.Equal(best, []int32{3, 1, 2, 0, 4}) {
		t.Errorf("got %v", best)
	}
}
