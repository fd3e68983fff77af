package diff

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
)

func TestCounterpartsAgreeWithNumPy(t *testing.T) {
	files, _ := fs.Glob(bundletest.Fixtures(), "lite/pairs/*/cases.json")
	if len(files) == 0 {
		t.Fatal("there are no pairs")
	}
	for _, file := range files {
		var listed struct {
			Cases []struct {
				A, B         string
				Counterparts []struct {
					A      []string
					B      string
					MaxAbs float64 `json:"max_abs"`
				}
			}
		}
		readJSON(t, file, &listed)
		for _, want := range listed.Cases {
			folder := path.Dir(file) + "/"
			got := compareFixtures(t, folder+want.A, folder+want.B).Summary().Tensors.Counterparts
			if len(got) != len(want.Counterparts) {
				t.Errorf("%s%s against %s: got %+v", folder, want.A, want.B, got)
			}
			for _, pair := range want.Counterparts {
				if !slices.ContainsFunc(got, func(c Counterpart) bool {
					return c.B == pair.B && slices.Contains(pair.A, c.A) && math.Abs(c.MaxAbs-pair.MaxAbs) <= 1e-3*pair.MaxAbs+2e-6
				}) {
					t.Errorf("%s%s against %s: %+v is not among %+v", folder, want.A, want.B, pair, got)
				}
			}
		}
	}
}

func TestVerdictsAcrossFormats(t *testing.T) {
	const pairs = "lite/pairs/"
	for _, test := range []struct{ a, b, want string }{
		{pairs + "text_classifier/model.keras", pairs + "text_classifier/int8.tflite", "Conversion clipped "},
		{pairs + "batch_norm/float.tflite", pairs + "batch_norm/saved_model", "A has the weights of B, up to the rounding of float32"},
		{pairs + "batch_norm/model.keras", pairs + "batch_norm/float16.tflite", "B has the weights of A, off by at most 0.0"},
		{pairs + "batch_norm/model.keras", pairs + "decoder/int8.tflite", "None of the weights of A was found in B"},
		{pairs + "batch_norm/model.keras", pairs + "batch_norm/saved_model", "B has the same weights as A"},
		{pairs + "batch_norm/model.keras", pairs + "batch_norm/model.keras", "B computes the same as A"},
		{pairs + "batch_norm/int8.tflite", pairs + "batch_norm/int8.tflite", "B computes the same as A"},
		{"verdicts/generated/trained/ckpt", "verdicts/generated/trained/export", "B has the same weights as A"},
	} {
		if got := compareFixtures(t, test.a, test.b).Verdict(); !strings.HasPrefix(got.Headline, test.want) {
			t.Errorf("%s against %s: got %+v, want %q", test.a, test.b, got, test.want)
		}
	}
}

func TestRenamesBetweenACheckpointAndItsExportJoinEqualTensors(t *testing.T) {
	got := compareFixtures(t, "verdicts/generated/trained/ckpt", "verdicts/generated/trained/export").Summary().Tensors
	if len(got.Renamed) != 8 || len(got.RenamedChanged) > 0 {
		t.Errorf("got %+v, of which %+v differ", got.Renamed, got.RenamedChanged)
	}
}

func TestCopiesThatDiffer(t *testing.T) {
	edited := bundletest.Open(t, "changes/models/cnn")
	edited.Checkpoint.Entry("variables/9/.ATTRIBUTES/VARIABLE_VALUE").Parts[0].CRC++
	got := compare(t, bundletest.Open(t, "changes/models/cnn_again"), edited).Summary()
	if len(got.Copies) != 1 || got.Copies[0].Name != "head/bias" || got.Behaviour.Same != nil {
		t.Errorf("got %+v and %+v", got.Copies, got.Behaviour)
	}
}

// webModel stores a model's weights in a TensorFlow.js graph, under other names and in 8 bits from -2 to 3.1.
func webModel(t *testing.T, source *core.Model) *core.Model {
	list, err := source.Weights(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var entries []any
	var shard []byte
	for i, w := range list.Keyed() {
		values, _ := w.Tensor()
		numbers, _ := values.Values(0, int(values.Len()), 0)
		for _, number := range numbers {
			shard = append(shard, byte(math.Round((number.Float()+2)/0.02)))
		}
		entries = append(entries, map[string]any{
			"name": fmt.Sprint("unknown_", i), "shape": w.Shape, "dtype": "float32", "quantization": map[string]any{"dtype": "uint8", "min": -2, "scale": 0.02},
		})
	}
	manifest, _ := json.Marshal(map[string]any{
		"format": "graph-model", "modelTopology": map[string]any{"node": []any{map[string]string{"name": "x", "op": "Placeholder"}}},
		"weightsManifest": []any{map[string]any{"paths": []string{"shard.bin"}, "weights": entries}},
	})
	model, err := core.Open(fstest.MapFS{"model.json": {Data: manifest}, "shard.bin": {Data: shard}}, "model.json")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestCounterpartsInTensorFlowJS(t *testing.T) {
	source := bundletest.Open(t, "lite/pairs/square_dense/model.keras")
	list, _ := source.Weights(t.Context())
	got := compare(t, source, webModel(t, source)).Summary().Tensors.Counterparts
	if len(got) != len(list.Keyed()) {
		t.Fatalf("got %+v", got)
	}
	for _, pair := range got {
		if at, _ := list.Index(pair.A); pair.B != fmt.Sprint("unknown_", at) || pair.MaxAbs > 0.0101 || pair.MaxAbs == 0 {
			t.Errorf("got %+v", pair)
		}
	}
}
