package core_test

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
)

func TestSafetensorsAgreeWithTheirLibrary(t *testing.T) {
	for folder, main := range map[string]string{"dtypes": "model.safetensors", "sharded": "model.safetensors.index.json"} {
		for _, name := range []string{folder, folder + "/" + main} {
			model, err := command.Open(t.Context(), fixtures, "safetensors/"+name)
			if err != nil {
				t.Fatal(err)
			}
			var got, want struct {
				Format     string
				Checkpoint struct{ Tensors any }
			}
			decodeJSON(t, reportOf(t, model), &got)
			decodeJSON(t, read(t, "safetensors/"+folder+"/expected.json"), &want)
			compareJSON(t, name, map[string]any{got.Format: got.Checkpoint.Tensors}, map[string]any{want.Format: want.Checkpoint.Tensors}, 0)
			_ = model.Close()
		}
	}
}

func safetensorsOf(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func TestFaultsOfSafetensors(t *testing.T) {
	const nan, one = "\x00\x00\xc0\x7f", "\x00\x00\x80\x3f"
	at := func(name, dtype string, first, end int) string {
		return fmt.Sprintf(`%q: {"dtype": %q, "shape": [1], "data_offsets": [%d, %d]}`, name, dtype, first, end)
	}
	lone := func(data string, entries ...string) tree {
		return tree{"m/w.safetensors": safetensorsOf(" {"+strings.Join(entries, ",")+"} ", data)}
	}
	sharded := copyOf(t, "safetensors/sharded", "m").without("m/expected.json")
	const index, second = "m/model.safetensors.index.json", "m/model-00002-of-00002.safetensors"
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"whole":           {lone(one+one, at("a", "F32", 0, 4), at("b", "F32", 4, 8)), ""},
		"no tensors":      {lone(""), ""},
		"a NaN":           {lone(one+nan, at("a", "F32", 0, 4), at("b", "F32", 4, 8)), "non-finite b"},
		"cut off":         {lone(one, at("a", "F32", 0, 4), at("b", "F32", 4, 8)), "truncated b"},
		"a hole":          {lone(one+one, at("a", "F32", 4, 8)), "damaged w.safetensors"},
		"an overlap":      {lone(one, at("a", "F32", 0, 4), at("b", "F32", 0, 4)), "damaged b"},
		"a tail":          {lone(one+one, at("a", "F32", 0, 4)), "damaged w.safetensors"},
		"a wrong size":    {lone(one, at("a", "F64", 0, 4)), "damaged a"},
		"a newer type":    {lone("\x00", at("a", "F8_E8M0", 0, 1)), "partial"},
		"a lost shard":    {sharded.without(second), "shard-missing model-00002-of-00002.safetensors partial"},
		"a wrong shard":   {sharded.with(tree{second: safetensorsOf("{}", "")}), "damaged model-00002-of-00002.safetensors"},
		"a shard above":   {tree{index: `{"weight_map": {"a": "../w.safetensors"}}`, "w.safetensors": safetensorsOf("{"+at("a", "F32", 0, 4)+"}", one)}, "damaged model.safetensors.index.json partial"},
		"an edited index": {sharded.with(tree{index: "\ufeff" + strings.ReplaceAll(sharded[index], "\n", "\r\n")}), ""},
		"zipped":          {tree{"m/w.zip": sharded.zip(zip.Deflate)}, ""},
	} {
		model, err := core.Open(c.files.fs(), "m")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		report, err := check.Run(t.Context(), model, 0)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, finding := range report.Findings {
			got = append(got, string(finding.Code), finding.Subject)
		}
		if report.Count(check.Error) == 0 || strings.HasSuffix(c.want, "partial") {
			if slices.ContainsFunc(report.Checks, func(looked check.Check) bool { return looked.State == check.Partial }) {
				got = append(got, "partial")
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFolderPrefersTensorFlowsModel(t *testing.T) {
	files := copyOf(t, corpus+"keras_mlp/model", "m/export").with(copyOf(t, "safetensors/dtypes", "m"))
	model, err := core.Open(files.fs(), "m")
	if want := []string{"m/export", "m/model.safetensors"}; err != nil || model.Format != core.SavedModel || !slices.Equal(model.Alternatives, want) {
		t.Errorf("got %+v, %v; want the SavedModel among %q", model, err, want)
	}
}

func FuzzSafetensors(f *testing.F) {
	f.Add([]byte(read(f, "safetensors/dtypes/model.safetensors")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := core.Open(tree{"m.safetensors": string(data)}.fs(), "m.safetensors"); err == nil {
			defer model.Close()
			if _, err := check.Run(t.Context(), model, 0); err != nil || !json.Valid([]byte(reportOf(t, model))) {
				t.Errorf("the report is no JSON, or %v", err)
			}
		}
	})
}

func TestNothingIsClaimedOfNoTensors(t *testing.T) {
	report, err := check.RunFor(t.Context(), formattest.OpenBytes(t, "model.safetensors", []byte(safetensorsOf("{}", ""))), "")
	if err != nil || len(report.Checks) != 1 {
		t.Errorf("only the file can be checked: %v, %+v", err, report)
	}
}
