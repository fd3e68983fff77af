package core_test

import (
	"archive/zip"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// minimal is a SavedModel of one node, whose meta graph has some more fields.
func minimal(fields ...string) tree {
	graph := pb.Bytes(2, pb.Bytes(1, pb.Bytes(1, "x"), pb.Bytes(2, "NoOp")))
	return tree{"m/saved_model.pb": pb.Int(1, 1) + pb.Bytes(2, graph, strings.Join(fields, ""))}
}

func TestFingerprint(t *testing.T) {
	// As tf.saved_model.experimental.read_fingerprint gives it.
	const want = "713586594777795959/17494224282309806987/1222104223656235594/16163818209994036405"
	if got, err := mustOpen(t, command, fixtures, corpus+"debug_info/model").Fingerprint(); err != nil || got.Singleprint() != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := mustOpen(t, command, minimal().fs(), "m").Fingerprint(); got != nil || err != nil {
		t.Errorf("without the file: got %+v, %v", got, err)
	}
}

func TestKerasLayersOfBothAges(t *testing.T) {
	const metadata = `{"name": "NaN \"x", "class_name": "ReLU", "config": {"low": -Infinity, "fill": NaN}}`
	old := minimal(pb.Bytes(7, pb.Bytes(1, pb.Bytes(1, pb.Int(1, 1), pb.Bytes(2, "layer-0"))), pb.Bytes(1, pb.Bytes(4, pb.Bytes(1, "_tf_keras_layer"), pb.Bytes(3, metadata)))))
	recent := minimal().with(tree{"m/keras_metadata.pb": pb.Bytes(1, pb.Int(2, 1), pb.Bytes(3, "root.layer-0"), pb.Bytes(4, "_tf_keras_layer"), pb.Bytes(5, metadata))})
	for _, files := range []tree{old, recent} {
		layers, err := mustOpen(t, command, files.fs(), "m").KerasLayers()
		if err != nil || len(layers) != 1 {
			t.Fatalf("got %v, %v", layers, err)
		}
		layer := layers[0]
		if got := fmt.Sprintf("%d %s %s %s", layer.Object, layer.Name, layer.Class, layer.Config); got != `1 NaN "x ReLU {"low": "-Infinity", "fill": "NaN"}` {
			t.Errorf("got %s", got)
		}
	}
}

func TestSourceEndsWithTheInnermostCall(t *testing.T) {
	stack, err := mustOpen(t, command, fixtures, corpus+"debug_info/model").Source("__inference_<lambda>_3165", "matmul")
	if err != nil || len(stack) != 8 || stack[0].Function != "<module>" || stack[7] != (savedmodel.Frame{File: "generate.py", Line: 45}) {
		t.Errorf("got %v, %v", stack, err)
	}
	frame := func(file, line int64) string { return pb.Bytes(1, pb.Int(1, file), pb.Int(2, line)) }
	older := pb.Bytes(1, "a.py") + pb.Bytes(2, pb.Bytes(1, "x@"), pb.Bytes(2, frame(0, 2), frame(5, 9), frame(0, 1)))
	for _, files := range []tree{minimal().with(tree{"m/debug/saved_model_debug_info.pb": older}), minimal(pb.Bytes(2, pb.Bytes(5, older)))} {
		if stack, err := mustOpen(t, command, files.fs(), "m").Source("", "x"); !slices.Equal(stack, []savedmodel.Frame{{File: "a.py", Line: 1}, {File: "a.py", Line: 2}}) {
			t.Errorf("got %v, %v", stack, err)
		}
	}
}

func TestOnlyAssetsInTheModelsFolderAreRead(t *testing.T) {
	var declared []string
	for _, name := range []string{"words", "binary", "gone", "../../secret", "/secret"} {
		declared = append(declared, pb.Bytes(6, pb.Bytes(2, name)))
	}
	files := minimal(declared...).with(tree{"m/assets/words": "\ufeffone\ntwo", "m/assets/binary": "\x01\x02", "secret": "x"})
	// Reading must go on after the context of the opening has ended.
	ctx, cancel := context.WithCancel(t.Context())
	model, err := command.Open(ctx, tree{"a.zip": files.zip(zip.Deflate)}.fs(), "a.zip")
	if cancel(); err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	for name, want := range map[string]string{"words": `"one" true true`, "binary": `"" false true`, "gone": `"" false false`, "../../secret": `"" false false`, "/secret": `"" false false`} {
		if text, isText, err := model.AssetText(name, 6); fmt.Sprintf("%q %t %t", text, isText, err == nil) != want {
			t.Errorf("%s: got %q, %t, %v", name, text, isText, err)
		}
	}
}

func TestDescribe(t *testing.T) {
	for name, want := range map[string]core.Description{
		"pointer_shard/model/variables/variables" + shard: {What: "Git LFS pointer", RealSize: 826, IsStub: true},
		"pointer_shard/model/variables/variables.index":   {What: "Checkpoint index", IsPart: true},
		"pointer_shard/model/fingerprint.pb":              {What: "Fingerprint", IsPart: true},
		"other_formats/classifier.keras":                  {What: "Keras model (.keras)", IsPart: true},
		"unreadable/download.pb":                          {What: "Web page (HTML)", IsStub: true},
		"nested/download/notes.txt":                       {What: "Text"},
	} {
		if want.Size = int64(len(read(t, trouble+name))); want.IsStub {
			want.Text = read(t, trouble+name)
		}
		if got := command.Describe(t.Context(), fixtures, trouble+name); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
