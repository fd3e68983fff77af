package diff

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
)

func compare(t testing.TB, a, b *core.Model) *Diff {
	t.Helper()
	d, err := New(t.Context(), a, b)
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return d
}

func compareFixtures(t *testing.T, a, b string) *Diff {
	t.Helper()
	return compare(t, bundletest.Open(t, a), bundletest.Open(t, b))
}

func readManifest(t *testing.T, folder string, into any) {
	t.Helper()
	readJSON(t, folder+"/manifest.json", into)
}

func readJSON(t *testing.T, file string, into any) {
	t.Helper()
	data, err := fs.ReadFile(bundletest.Fixtures(), file)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
}

// recorded is the part of a Summary that TensorFlow's readers and NumPy were asked for.
type recorded struct {
	Signatures *struct{ Removed, Added, Changed []string }
	Ops        map[string][2]int
	Tensors    struct {
		Removed, Added, Reshaped, Retyped []string
		Changed                           []struct {
			Key    string
			Count  int64
			MaxAbs *float64 `json:"max_abs"`
		}
	}
}

func TestRecordedDiffs(t *testing.T) {
	var manifest struct {
		Cases []struct {
			Name    string
			Args    []string
			Status  int
			Diff    *recorded
			Renamed []Rename
		}
	}
	readManifest(t, "trouble", &manifest)
	ran := 0
	for _, test := range manifest.Cases {
		if test.Diff == nil {
			continue
		}
		ran++
		t.Run(test.Name, func(t *testing.T) {
			summary := compareFixtures(t, path.Join("trouble", test.Args[1]), path.Join("trouble", test.Args[2])).Summary()
			var got recorded
			encoded, _ := json.Marshal(summary)
			if err := json.Unmarshal(encoded, &got); err != nil {
				t.Fatal(err)
			}
			if test.Diff.Signatures == nil {
				got.Signatures, got.Ops = nil, nil
			}
			if diff := cmp.Diff(*test.Diff, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			if diff := cmp.Diff(test.Renamed, summary.Tensors.Renamed, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("renamed (-want +got)\n%s", diff)
			}
			if summary.Differs() != (test.Status == 1) {
				t.Errorf("Differs() = %t, but the status is %d", summary.Differs(), test.Status)
			}
		})
	}
	if ran == 0 {
		t.Fatal("the manifest has no diffs")
	}
}

func TestRestoreAgreesWithTensorFlow(t *testing.T) {
	var cases map[string]struct {
		Raises   bool
		Unfilled []string
	}
	if readManifest(t, "restore", &cases); len(cases) == 0 {
		t.Fatal("the manifest is empty")
	}
	for name, want := range cases {
		got := compareFixtures(t, "restore/generated/"+name+"/a", "restore/generated/"+name+"/b").Summary().Restore
		unfilled := slices.Sorted(slices.Values(append(got.Weights, got.Optimizer...)))
		if (got.Outcome == Fails) != want.Raises || !want.Raises && !slices.Equal(unfilled, want.Unfilled) {
			t.Errorf("%s: got %+v, but TensorFlow did %+v", name, got, want)
		}
	}
}

func TestEveryModelEqualsItself(t *testing.T) {
	for _, name := range []string{"dtypes", "dtypes_narrow", "dataset_iterator", "format_v1", "keras_training", "max_shard_size", "odd_names", "program_only", "tf1_two_meta_graphs"} {
		d := compareFixtures(t, "corpus/generated/"+name+"/model", "corpus/generated/"+name+"/model")
		hasValues := name != "program_only"
		if summary, verdict := d.Summary(), d.Verdict(); summary.Differs() || (verdict.Severity == Same) != hasValues {
			t.Errorf("%s: %+v, %+v", name, verdict, summary)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const corpus, trouble, restore = "corpus/generated/", "trouble/generated/", "restore/generated/"
	tests := []struct {
		a, b    string
		outcome Outcome
		says    string
	}{
		{corpus + "diff_pair/v1", corpus + "diff_pair/v2", Fails, "Callers must change: serving_default has other outputs. The checkpoint of A will not restore into B. 1 tensor has another shape."},
		{corpus + "saver_steps/model/model.ckpt-5", corpus + "saver_steps/model/model.ckpt-15", Complete, "The computation is otherwise the same. The checkpoint of A restores into B."},
		{trouble + "renamed_scope/before", trouble + "renamed_scope/after", Fails, "4 tensors seem to be renamed."},
		{restore + "wrapped/a", restore + "wrapped/b", Partial, "TensorFlow raises no error"},
		{restore + "other_optimizer/a", restore + "other_optimizer/b", WeightsOnly, "4 tensors of B's optimizer would start afresh."},
		{corpus + "missing_data_shard/model", corpus + "missing_data_shard/model", Fails, "cannot be read in A"},
		{corpus + "keras_mlp/model", corpus + "frozen_graph/frozen.pb", NotApplicable, "The computation has"},
	}
	for _, test := range tests {
		d := compareFixtures(t, test.a, test.b)
		if outcome, verdict := d.Summary().Restore.Outcome, d.Verdict(); outcome != test.outcome || !strings.Contains(verdict.Detail, test.says) {
			t.Errorf("%s into %s: got %s, %+v; want %s, %q", test.a, test.b, outcome, verdict, test.outcome, test.says)
		}
	}
}
