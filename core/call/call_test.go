package call

import (
	"image/png"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/textproto"
)

const corpus = "../../test/fixtures/corpus/generated/"

func open(t *testing.T, name string) *core.Model {
	t.Helper()
	opener := core.Opener{ConvertText: textproto.Convert} // WebAssembly has no default
	model, err := opener.Open(t.Context(), os.DirFS(path.Dir(name)), path.Base(name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { model.Close() })
	return model
}

func inputsOf(t *testing.T, name, signature string) []Input {
	t.Helper()
	meta := open(t, name).Main()
	inputs, err := Inputs(t.Context(), meta, meta.Signature(signature))
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

// The expected features are those that testdata/generate.py asks TensorFlow to parse.
func TestFeaturesAreFoundAtAnyDepth(t *testing.T) {
	scalar, list := tensor.Shape{}, tensor.Shape{-1}
	for name, want := range map[string][]Feature{
		"tf2/nested": {
			{Name: "a \"b\"\n\\u000a??/ 重😀", Layout: VariableLength, DType: tensor.Int64, Shape: list},
			{Name: "grid", Layout: FixedLength, DType: tensor.Float32, Shape: tensor.Shape{2, 3}, Required: true},
			{Name: "level", Layout: FixedLength, DType: tensor.Int64, Shape: tensor.Shape{2}, Default: "[7, 8]"},
			{Name: "steps", Layout: Padded, DType: tensor.Float32, Shape: tensor.Shape{-1, 2}, Default: "-1"},
			{Name: "words", Layout: Ragged, DType: tensor.String, Shape: list},
		},
		"tf2/photos":  {{Name: "photo", Layout: FixedLength, DType: tensor.String, Shape: scalar, Required: true, Image: true}},
		"tf2/dataset": {{Name: "age", Layout: FixedLength, DType: tensor.Int64, Shape: scalar, Required: true}},
		"tf2/sequence": {
			{Name: "clicks", Layout: FixedLength, DType: tensor.Float32, Shape: tensor.Shape{2}, Required: true, InList: true},
			{Name: "notes", Layout: FixedLength, DType: tensor.String, Shape: scalar, InList: true},
			{Name: "user", Layout: FixedLength, DType: tensor.Int64, Shape: scalar, Required: true},
		},
		"tf1/serving_default": {
			{Name: "id", Layout: FixedLength, DType: tensor.Int64, Shape: scalar, Default: "0"},
			{Name: "x", Layout: FixedLength, DType: tensor.Float32, Shape: tensor.Shape{2}, Required: true},
		},
	} {
		input := inputsOf(t, "testdata/"+path.Dir(name), path.Base(name))[0]
		if diff := cmp.Diff(want, input.Features); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if route := input.ParsedBy; route[0].Function != "" || !strings.Contains(route[len(route)-1].Node, "Parse") {
			t.Errorf("%s is parsed by %v", name, route)
		}
	}
}

func TestOnlyDecodedStringsAreImages(t *testing.T) {
	if inputs := inputsOf(t, "testdata/tf2", "images"); inputs[0].Image || !inputs[1].Image {
		t.Errorf("caption and image_bytes: %+v", inputs)
	}
	if !inputsOf(t, "testdata/tf1", "images")[0].Image {
		t.Error("the image in a TF1 loop was missed")
	}
	if picture, err := png.Decode(strings.NewReader(blackPixel)); err != nil || picture.Bounds().Dx() != 1 {
		t.Errorf("the stand-in is no PNG of one pixel: %v", err)
	}
}

func TestCodeSays(t *testing.T) {
	const tf1, tf2 = "testdata/tf1", "testdata/tf2"
	composite1, composite2 := corpus+"inputs_composite_tf1/model", corpus+"inputs_composite_tf2/model"
	opened := map[string]*core.Model{}
	defaults, frozen := corpus+"inputs_defaults/model", corpus+"frozen_graph/frozen.pb"
	for _, test := range []struct {
		model, signature string
		kind             Kind
		want             string // in the code or, after "error: ", in the refusal
	}{
		{tf2, "ragged", Python, "rows=tf.zeros([2, 3], tf.float32)"},
		{tf2, "ragged", Python, "rows_1=tf.constant([0, 1, 2], tf.int32)"},
		{tf2, "ragged", GRPC, `request.output_filter.extend(["padded"])`},
		{tf2, "ragged", REST, `error: "same" of tf2 is a composite tensor`},
		{tf2, "rare", Python, `"a-b": tf.zeros([], tf.complex64)`},
		{tf2, "rare", RESTBody, "error: float16, which TensorFlow Serving's REST interface does not take"},
		{tf2, "rare", Java, "error: complex64, which TensorFlow for Java has no class for"},
		{tf2, "rare", Go, "error: float16 [1], which TensorFlow's Go binding cannot make"},
		{tf2, "images", RESTBody, `"inputs": {` + "\n" + `    "caption": [""],` + "\n" + `    "image_bytes": [{"b64": "iVBOR`},
		{corpus + "keras_mlp/model", "", RESTBody, `"instances": [{`},
		{tf2, "sequence", Python, `lists["clicks"].feature.add().float_list.value.extend([0.0] * 2)`},
		{tf2, "nested", Java, `"a \"b\"\012\\u000a??/ \u91cd\ud83d\ude00"`},
		{tf2, "nested", C, `"a \"b\"\012\\u000a?\077/ \351\207\215\360\237\230\200"`},
		{tf1, "", REST, "/v1/models/tf1:classify"},
		{tf1, "", RESTBody, `"examples": [{` + "\n" + `    "id": [0],` + "\n" + `    "x": [0.0, 0.0]`},
		{tf1, "", GRPC, ".Classify(request"},
		{tf1, "", Python, `"examples:0": np.full([1], np.array(example.SerializeToString(), object))`},
		{tf1, "run", Python, `session.run([fetches, ["done"]], feeds)`},
		{tf1, "run", C, "TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, targets, 1, NULL, status)"},
		{corpus + "tf114_rnn/model", "", GRPC, "regression_pb2.RegressionRequest()"},
		{composite1, "", Python, `"sparse/shape:0": np.array([1, 10], np.int64)`},
		{composite1, "", Java, "TInt64.tensorOf(Shape.of(2), DataBuffers.of(new long[] {0, 1}))"},
		{composite1, "", GRPC, "error: TensorFlow Serving cannot pass"},
		{composite2, "", RESTBody, `"sparse_2": [1, 10]`},
		{defaults, "", Python, `stops=tf.constant([2, 1099511627776], tf.int64, shape=[2]),  # its default`},
		{defaults, "", C, `// The input "stops" (int64 [2]) has a default, and is left out.`},
		{composite1, "", C, `puts("doubled.row_splits int64 [2]");`},
		{corpus + "tf28_keras_trained/model", "", Python, "with tf.Session("},
		{corpus + "tf1_text_assets/model", "", Java, `TString.scalarOf("model/assets/labels.txt")`},
		{defaults, "", RESTBody, `"label": "none",` + "\n" + `    "stops": [2, 1099511627776],` + "\n" + `    "temperature": 0.7`},
		{corpus + "odd_names/model", "constructor", Python, "print(repr(key)"},
		{corpus + "tf1_two_meta_graphs/model", "", Converters, "--tag=serve --signature_def=serving_default"},
		{verdicts + "rest/half_output", "", REST, "error: is float16, which TensorFlow Serving's REST interface cannot write"},
		{verdicts + "rest/half_output", "", Go, "so Value() panics"},
		{verdicts + "programs/table.pb", "", Python, `session.run(["key_value_init/LookupTableImportV2"])`},
		{verdicts + "programs/table.pb", "", C, "fillers, 1, NULL, status)"},
		{verdicts + "programs/table.pb", "", Go, "must(session.Run(nil, nil, "},
		{verdicts + "programs/table.pb", "", Java, "Result tables = "},
		{verdicts + "programs/single_example", "", Python, "np.full([], "},
		{verdicts + "programs/uniform_rows", "", Python, "extend([0.0] * 2)"},
		{frozen, "", Python, "are guesses"},
		{frozen, "", GRPC, "error: is not a SavedModel"},
		{frozen + "txt", "", Python, "text_format.Parse"},
		{frozen + "txt", "", C, "error: is a text graph"},
	} {
		if opened[test.model] == nil {
			opened[test.model] = open(t, test.model)
		}
		code, err := Code(t.Context(), opened[test.model], test.kind, Options{Signature: test.signature})
		want, isRefusal := strings.CutPrefix(test.want, "error: ")
		if err != nil {
			code = err.Error()
		}
		if isRefusal != (err != nil) || !strings.Contains(code, want) {
			t.Errorf("%s %s as %s lacks %s:\n%s", test.model, test.signature, test.kind, test.want, code)
		}
	}
}

func TestPinnedNodesGetSoftPlacement(t *testing.T) {
	model := open(t, corpus+"tf1_two_meta_graphs/model")
	for _, kind := range []Kind{Python, C, Go, Java} {
		for tags, want := range map[string]bool{"serve": false, "train,gpu": true} {
			code, err := Code(t.Context(), model, kind, Options{Tags: strings.Split(tags, ",")})
			if got := strings.Contains(strings.ToLower(strings.ReplaceAll(code, "_", "")), "allowsoftplacement"); got != want || err != nil {
				t.Errorf("%s for %s: %v\n%s", kind, tags, err, code)
			}
		}
	}
}

func TestHugeInputsAreRefusedOnlyWhereTheyAreWrittenOut(t *testing.T) {
	model := open(t, corpus+"keras_mlp/model")
	input := &model.Main().Signature("serving_default").Inputs[0]
	for _, shape := range []tensor.Shape{{1 << 20, 1 << 20}, {1 << 40, 0}} {
		input.Shape = shape
		if _, err := Code(t.Context(), model, RESTBody, Options{}); err == nil || !strings.Contains(err.Error(), "too large to write out") {
			t.Errorf("%s as a REST body: %v", shape, err)
		}
		if _, err := Code(t.Context(), model, Python, Options{}); err != nil {
			t.Errorf("%s as Python: %v", shape, err)
		}
	}
}

func TestShellQuote(t *testing.T) {
	for text, want := range map[string]string{"a/b:0,c": "a/b:0,c", "": "''", "it's $x": `'it'\''s $x'`, "a\n'": `$'a\012\''`} {
		if got := shellQuote(text); got != want {
			t.Errorf("%q became %s, want %s", text, got, want)
		}
	}
}
