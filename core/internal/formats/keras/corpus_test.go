package keras_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/internal/answertest"
)

// The expected answers were made by h5py and by the releases of Keras that wrote the files.

func TestReports(t *testing.T) {
	manifest := decode[struct {
		Cases []struct{ Name, Path, Expected string }
	}](read("corpus/manifest.json"))
	if len(manifest.Cases) < 45 {
		t.Fatalf("only %d cases", len(manifest.Cases))
	}
	custom := map[string][]string{"generated/k3_custom": {"custom-object Gain"}, "generated/k3_subclassed": {"custom-object Tagger"}}
	for _, c := range manifest.Cases {
		t.Run(c.Name, func(t *testing.T) {
			model := open(t, "corpus/"+c.Path)
			answertest.ExpectWithin(t, "", answertest.Report(t, model), decode[any](read("corpus/"+c.Expected)))
			if found := answertest.Faults(t, model, ""); !slices.Equal(found, custom[c.Name]) {
				t.Errorf("found %q", found)
			}
		})
	}
}

func TestEveryStockLayer(t *testing.T) {
	// For these, Keras 3 announces another shape than the layer computes. The rules follow Keras 2, which is right.
	inexact := []string{"einsum_dense", "bidirectional_3", "multi_head_attention_2", "text_vectorization_2"}
	for _, name := range []string{"keras2.keras", "keras2.h5.gz", "keras3.keras", "keras3.h5.gz"} {
		t.Run(name, func(t *testing.T) {
			model := open(t, "own/every_layer_"+name)
			want := decode[struct {
				Layers []map[string]any
			}](read("own/every_layer_" + strings.TrimSuffix(name, ".gz") + ".json.gz"))
			rows := map[any]any{}
			for _, row := range answertest.Report(t, model)["layers"].([]any) {
				rows[row.(map[string]any)["path"]] = row
			}
			if len(rows) != len(want.Layers) {
				t.Errorf("%d layers, want %d", len(rows), len(want.Layers))
			}
			for _, row := range want.Layers {
				if slices.Contains(inexact, row["path"].(string)) && strings.HasPrefix(name, "keras3") {
					delete(row, "output_shapes")
				}
				answertest.ExpectWithin(t, "", rows[row["path"]], row)
			}
			if found := answertest.Faults(t, model, ""); len(found) > 0 {
				t.Errorf("found %q", found)
			}
		})
	}
}

func TestTroubleCases(t *testing.T) {
	type pattern struct{ Code, Subject string }
	manifest := decode[struct {
		Cases []struct {
			Name, Report      string
			Args, Stderr      []string
			Status            int
			Findings, Allowed []pattern
			Only              bool
			Diff              any
		}
	}](read("trouble/manifest.json"))
	if len(manifest.Cases) < 45 {
		t.Fatalf("only %d cases", len(manifest.Cases))
	}
	for _, c := range manifest.Cases {
		t.Run(c.Name, func(t *testing.T) {
			name := path.Join("trouble", c.Args[1])
			switch {
			case c.Status == 2:
				_, err := core.Open(fixtures, name)
				if err == nil || slices.ContainsFunc(c.Stderr, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
					t.Errorf("got %v, want %q", err, c.Stderr)
				}
			case c.Report != "":
				answertest.ExpectWithin(t, "", answertest.Report(t, open(t, name)), decode[any](read(path.Join("trouble", c.Report))))
			case c.Diff != nil:
				d := must(diff.New(t.Context(), open(t, name), open(t, path.Join("trouble", c.Args[2]))))
				must(0, d.Run(t.Context()))
				answertest.ExpectWithin(t, "", decode[any](must(json.Marshal(d.Summary()))), c.Diff)
			default:
				target := ""
				if i := slices.Index(c.Args, "--target"); i >= 0 {
					target = c.Args[i+1]
				}
				found := answertest.Faults(t, open(t, name), target)
				isMissing := func(want pattern) bool { return !slices.Contains(found, want.Code+" "+want.Subject) }
				if slices.ContainsFunc(c.Findings, isMissing) || c.Only && len(found) > len(c.Findings)+len(c.Allowed) {
					t.Errorf("found %q, want %q", found, c.Findings)
				}
			}
		})
	}
}
