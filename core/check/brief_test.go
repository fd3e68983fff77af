package check

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/weights"
)

func TestTheStateOfARandomLayerIsASecondCopyToo(t *testing.T) {
	entries := make([]weights.Weight, 3)
	for i, key := range []string{"_all_variables/6", "variables/0", "variables/1"} {
		entries[i] = weights.Weight{Entry: &weights.Entry{Key: key}, Role: weights.State}
	}
	if !isOnlySecondCopy(entries, []int{0, 1}) || isOnlySecondCopy(entries, []int{1, 2}) {
		t.Error("only a served state and the model's own are copies")
	}
}
