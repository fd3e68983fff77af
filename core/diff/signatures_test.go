package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
)

func port(direction, key, name, dtype string, sizes ...int) string {
	var dims strings.Builder
	for _, size := range sizes {
		fmt.Fprintf(&dims, "dim { size: %d } ", size)
	}
	return fmt.Sprintf("%s { key: %q value { name: %q dtype: %s tensor_shape { %s } } } ", direction, key, name, dtype, dims.String())
}

func TestWhatBreaksACaller(t *testing.T) {
	serving := func(ports string) *core.Model {
		return textModel(t, "saved_model.pbtxt", `meta_graphs { meta_info_def { tags: "serve" } graph_def { node { name: "n" op: "NoOp" } }
			signature_def { key: "f" value { `+ports+` } } }`)
	}
	x, y := port("inputs", "x", "x:0", "DT_FLOAT", 1, -1), port("outputs", "y", "call:0", "DT_FLOAT", 1, -1)
	tests := []struct {
		ports, change   string
		changed, breaks bool
	}{
		{x, "Only in A", true, true},
		{y, "Only in A", true, true},
		{x + y + port("inputs", "z", "z:0", "DT_FLOAT"), "Only in B", true, true},
		{x + y + port("inputs", "z", "z:0", "DT_FLOAT") + `defaults { key: "z" value { dtype: DT_FLOAT } }`, "Only in B", true, false},
		{x + y + port("outputs", "z", "call:1", "DT_FLOAT"), "Only in B", true, false},
		{y + port("inputs", "x", "x:0", "DT_HALF", 1, -1), "Retyped", true, true},
		{y + port("inputs", "x", "x:0", "DT_FLOAT", -1, -1), "Reshaped", true, false},
		{y + port("inputs", "x", "x:0", "DT_FLOAT", 1, 4), "Reshaped", true, true},
		{x + port("outputs", "y", "call:0", "DT_FLOAT", 1, 4), "Reshaped", true, false},
		{x + port("outputs", "y", "call:0", "DT_FLOAT", -1, -1), "Reshaped", true, true},
		{x + port("outputs", "y", "call:1", "DT_FLOAT", 1, -1), "Moved", false, false},
	}
	for _, test := range tests {
		d := compare(t, serving(x+y), serving(test.ports))
		got, entries := d.Summary(), d.signatureSection(false).Entries
		if len(entries) != 1 || entries[0].Line().Change != test.change || !got.Differs() ||
			(len(got.Signatures.Changed) == 1) != test.changed || (len(got.Signatures.Breaking) == 1) != test.breaks {
			t.Errorf("%s: got %+v in %d lines, want %+v", test.ports, got.Signatures, len(entries), test)
		}
	}
}
