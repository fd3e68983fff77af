package diff

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
)

// editedExport opens a JAX export with some bytes of its graph replaced.
func editedExport(t *testing.T, name, old, with string) *core.Model {
	source, files := os.DirFS("../../test/fixtures/stablehlo/corpus/generated/"+name), fstest.MapFS{}
	for _, path := range []string{"model/saved_model.pb", "model/variables/variables.index", "model/variables/variables.data-00000-of-00001"} {
		data, err := fs.ReadFile(source, path)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = &fstest.MapFile{Data: data}
	}
	graph := files["model/saved_model.pb"]
	if !bytes.Contains(graph.Data, []byte(old)) {
		t.Fatalf("%s has no %q", name, old)
	}
	graph.Data = bytes.ReplaceAll(graph.Data, []byte(old), []byte(with))
	model, err := core.Open(files, "model")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestModulesAreComparedByTheirOps(t *testing.T) {
	const same = "B computes the same as A"
	for _, c := range [][4]string{
		{"flax_attention", "generate.py", "exporter.py", same},
		{"baked_weights", "generate.py", "exporter.py", same},
		{"flax_attention", "tanh_v2", "sine_v2", "in gelu, tanh became sine"},
		{"flax_attention", "\xbd\x37\x86\x35", "\x6f\x12\x83\x3a", "epsilon of LayerNorm_0 went from 1e-06 to 0.001"},
		{"loops", "tanh_v2", "sine_v2", "tanh became sine"},
		{"branches", "sine_v2", "tanh_v2", "sine became tanh"},
		{"baked_weights", "\x5e\xf0\x29\xbe", "\x00\x00\x00\x3f", "has other values, by at most 0.666"},
		{"polymorphic_batch", "\x09\x04\x00\x00\x00", "\x09\x02\x00\x00\x00", "went from [4] to [2]"}, // a size that no other change accounts for
		{"flax_mlp", "CPU", "TPU", "platforms of XlaCallModule went from [CPU] to [TPU]"},
		{"newest_sharded", "newest.py", "latest.py", cannotTell},
		{"flax_mlp", "ML\xefR\x0d", "ML\xefR\x0f", cannotTell},
	} {
		if got := compare(t, editedExport(t, c[0], "", ""), editedExport(t, c[0], c[1], c[2])).Verdict().Headline; !strings.Contains(got, c[3]) {
			t.Errorf("%s with %q for %q: got %q, want %q", c[0], c[2], c[1], got, c[3])
		}
	}
}
