package plain

import (
	"slices"
	"testing"
)

func TestNumbersSortByValue(t *testing.T) {
	want := []string{"0", "00", "007", "10", "a", "a1", "a01", "a2/x", "a009", "a10", "a10/x", "a11", "a100", "b"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareNaturally); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
