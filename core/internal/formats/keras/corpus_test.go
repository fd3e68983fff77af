package keras_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
)

// The expected answers were made by h5py and by the releases of Keras that wrote the files.

func TestEveryStockLayer(t *testing.T) {
	// For these, Keras 3 announces another shape than the layer computes. The rules follow Keras 2, which is right.
	inexact := []string{"einsum_dense", "bidirectional_3", "multi_head_attention_2", "text_vectorization_2"}
	for _, name := range []string{"keras2.keras", "keras2.h5.gz", "keras3.keras", "keras3.h5.gz"} {
		t.Run(name, func(t *testing.T) {
			model := open(t, "own/every_layer_"+name)
			want := formattest.Decode[struct {
				Layers []map[string]any
			}](read("own/every_layer_" + strings.TrimSuffix(name, ".gz") + ".json.gz"))
			rows := map[any]any{}
			for _, row := range formattest.Report(t, model)["layers"].([]any) {
				rows[row.(map[string]any)["path"]] = row
			}
			if len(rows) != len(want.Layers) {
				t.Errorf("%d layers, want %d", len(rows), len(want.Layers))
			}
			for _, row := range want.Layers {
				if slices.Contains(inexact, row["path"].(string)) && strings.HasPrefix(name, "keras3") {
					delete(row, "output_shapes")
				}
				formattest.ExpectWithin(t, "", rows[row["path"]], row)
			}
			if name == "keras3.h5.gz" { // which has operators
				expectFaults(t, model, "", "not-loadable ")
			} else {
				expectFaults(t, model, "")
			}
		})
	}
}

func all(string) bool { return true }

func TestReports(t *testing.T) {
	custom := map[string][]string{"generated/k3_custom": {"custom-object Gain"}, "generated/k3_subclassed": {"custom-object Tagger"}}
	formattest.RunReports(t, "keras/corpus", 45, all, func(t *testing.T, name string, model *core.Model) {
		expectFaults(t, model, "", custom[name]...)
	})
}

func TestTroubleCases(t *testing.T) { formattest.RunTrouble(t, "keras/trouble", 45, all) }
