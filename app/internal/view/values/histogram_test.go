package values

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

func TestBinEdgesDifferAndAreWholeForIntegers(t *testing.T) {
	if got := strings.Join(binEdges(query.Statistics{Low: 0.99998, High: 1.00002}, 4, false), " "); got != "0.99998 0.99999 1 1.00001 1.00002" {
		t.Error(got)
	}
	if got := strings.Join(binEdges(query.Statistics{Low: -1, High: 10}, 4, true), " "); got != "-1 2 5 8 10" {
		t.Error(got)
	}
}
