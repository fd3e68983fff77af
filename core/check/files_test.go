package check_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/check"
)

// copyOf reads a fixture's folder into memory, to be damaged there.
func copyOf(t *testing.T, folder string) fstest.MapFS {
	files := fstest.MapFS{}
	err := fs.WalkDir(fixtures, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			file := &fstest.MapFile{}
			files["m"+strings.TrimPrefix(name, folder)] = file
			file.Data, err = fs.ReadFile(fixtures, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFaultyFileIsNamedOnce(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 123456\n"
	for _, c := range []struct{ model, file, content, want string }{
		{"assets_lookup", "assets/vocabulary.txt", pointer, "lfs-pointer vocabulary.txt"},
		{"assets_lookup", "variables/variables.index", pointer, "lfs-pointer variables.index"},
		{"assets_lookup", "variables/variables.index", strings.Repeat("noise", 40), "damaged variables.index"},
		{"tf28_keras_mlp", "keras_metadata.pb", pointer, "lfs-pointer keras_metadata.pb"},
		{"tf28_keras_mlp", "keras_metadata.pb", "\x0a\x7f", "damaged keras_metadata.pb"},
	} {
		files := copyOf(t, "corpus/generated/"+c.model+"/model")
		files["m/"+c.file].Data = []byte(c.content)
		expect(t, run(t, open(t, files, "m"), ""), c.want)
	}
}

func TestLocalVariablesNeedNoCheckpoint(t *testing.T) {
	const local = `collection_def { key: "local_variables" value {} }`
	expect(t, run(t, savedModel(t, local+initOp, node("y", "VariableV2"), node("init", "Assign", "y", "a"), text("a", "")), ""))
	expect(t, run(t, savedModel(t, local+saver, node("y", "VariableV2")), ""), "variables-missing ")
}

func TestAStaleStateFileIsOnlyAWarning(t *testing.T) {
	files := copyOf(t, "corpus/generated/saver_steps/model")
	files["m/checkpoint"].Data = []byte(`model_checkpoint_path: "model.ckpt-999"`)
	report := run(t, open(t, files, "m"), "")
	if f := report.Findings; len(f) == 0 || f[0].Code != check.FileMissing || report.Count(check.Error) > 0 {
		t.Errorf("got %+v", f)
	}
}
