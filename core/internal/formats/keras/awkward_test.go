package keras_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/check"
	ft "github.com/tfloupe/tfloupe/core/internal/formats/formattest"
)

func readAwkward(name string) []byte {
	data := read("own/awkward.zip")
	return ft.Must(fs.ReadFile(ft.Must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), name))
}

func openAwkward(t *testing.T, name string) *core.Model {
	return ft.OpenBytes(t, name, readAwkward(name))
}

func TestAwkwardModelsAgreeWithKeras(t *testing.T) {
	type facts struct {
		Params, Trainable float64
		Loads             bool
	}
	for name, want := range ft.Decode[map[string]facts](readAwkward("facts.json")) {
		model := openAwkward(t, name)
		verdict := ft.Must(check.RunFor(t.Context(), model, "keras3")).Verdict
		if strings.HasPrefix(verdict.Headline, "Nothing found") != want.Loads {
			t.Errorf("%s: loads is %v, but got %q", name, want.Loads, verdict.Headline)
		}
		ft.ExpectWithin(t, name, ft.Report(t, model)["totals"], map[string]any{"params": want.Params, "trainable_params": want.Trainable})
	}
}

func TestAwkwardModelsAreExplained(t *testing.T) {
	for name, want := range map[string]string{
		"operator.h5":       "Keras 3 wrote this file, but Keras 3.15 stops at Multiply",
		"adapted.keras":     "It will not load in tf.keras 2.15.",
		"registered.keras":  `custom_objects={"mine>Registered": …}`,
		"weighted_words.h5": "leaves an adapted vocabulary out",
		"namesake.h5":       "has the name of one in Keras",
	} {
		report := ft.Must(check.Run(t.Context(), openAwkward(t, name), 0))
		if text := fmt.Sprint(report.Verdict, report.Findings); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q: %s", name, want, text)
		}
	}
}

func TestProgramNestsItsInputsAsTheModelDoes(t *testing.T) {
	program := ft.Must(call.Code(t.Context(), openAwkward(t, "nested_inputs.keras"), call.Python, call.Options{}))
	const want = `    "b": [
        np.zeros([1, 2], dtype="float32"),  # shape [any, 2]
        np.zeros([1, 1], dtype="float32"),  # shape [any, 1]
    ],
`
	if !strings.Contains(program, want) {
		t.Error(program)
	}
}

func TestAskingAboutConversionSaysHowToExport(t *testing.T) {
	if _, err := check.ParseTarget(open(t, mlp), "tflite"); err == nil || !strings.Contains(err.Error(), "model.export") {
		t.Error(err)
	}
}

func TestAFolderOfSeveralModelsNamesItsKerasFileToo(t *testing.T) {
	frozen := &fstest.MapFile{Data: []byte(`node { name: "x" op: "Placeholder" }`)}
	_, err := core.Open(fstest.MapFS{"a.pbtxt": frozen, "b.pbtxt": frozen, "c.keras": {Data: read(mlp)}}, ".")
	if err == nil || !strings.Contains(err.Error(), "c.keras") {
		t.Error(err)
	}
}
