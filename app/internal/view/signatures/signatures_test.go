package signatures

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func open(t *testing.T, path string) *viewtest.Page {
	t.Helper()
	if !strings.HasPrefix(path, "trouble/") {
		path = "corpus/generated/" + path
	}
	return viewtest.Open(t, path).Visit("#tab=signatures")
}

func TestWhatTheTabSays(t *testing.T) {
	for path, phrases := range map[string][]string{
		"keras_mlp/model": {
			"serving_default serve __saved_model_init_op internal", "Method tensorflow/serving/predict",
			"in features serving_default_features:0 serving_default_features 0 float32 [-1, 4]", "named by position",
		},
		"outputs_dict/model":       {"named by key"},
		"outputs_namedtuple/model": {"named by field"},
		"outputs_positional/model": {"PartitionedCall 11 float32 [-1, 10] out output_10", "output_10 is tensor 2 of its op, not 10.", "moves 10 outputs"},
		"inputs_composite_tf1/model": {
			"in ragged ragged int32 [-1, -1] values ragged/flat_values:0 ragged/flat_values 0 int32 [-1] row_splits ragged/row_splits_0:0",
			"in sparse sparse float32 [-1, 10] indices sparse/indices:0",
		},
		"inputs_composite_tf2/model": {"ragged_1 ragged row_splits serving_default_ragged_1:0"},
		"inputs_defaults/model":      {"temperature default 0.7"},
		"trouble/generated/example_input/model": {
			"tf.Example features in examples read by ParseExample/ParseExampleV2",
			"position Fixed length None, so it is required float32 [3]", "tags Variable length Empty string [-1]",
		},
		"frozen_graph/frozen.pb": {"these are guesses", "1 x likely Placeholder", "1 output likely Identity", "Python C Go Java Converters"},
		"no_signatures/model":    {"The model has no signature"},
		"manager_adam/model":     {"This model has no graph"},
	} {
		t.Run(path, func(t *testing.T) { open(t, path).Expect("main", phrases...) })
	}
}

func TestAnInternalSignatureHasNoCode(t *testing.T) {
	p := open(t, "keras_mlp/model").Visit("#tab=signatures&kind=signature&name=__saved_model_init_op")
	p.Expect("main", "is not meant to be called")
	p.Expect("panel", "Internal signature")
	if strings.Contains(p.Text("main"), "Calling code") {
		t.Error("it offers code")
	}
}

func TestDetailsOfAPort(t *testing.T) {
	p := open(t, "trouble/generated/example_input/model").Visit("#tab=signatures&kind=input&name=examples&in=serving_default")
	p.Expect("panel", "Input of serving_default", "Show in graph", "tf.Session serving_default_examples:0 C, Go, Java serving_default_examples with output index 0",
		"with 3 features, 1 of them required", "Parsed by PartitionedCall")
	if !strings.Contains(p.Markup("main"), `<span class="selected">examples</span>=`) {
		t.Error("the code does not mark the selected input")
	}
}

func TestARefusalTakesThePlaceOfTheCode(t *testing.T) {
	p := open(t, "inputs_composite_tf1/model")
	p.Send("main", ">gRPC", "click", view.Event{})
	p.Expect("main", "which TensorFlow Serving cannot pass")
}

func TestCodeTooLongToCopyIsDownloaded(t *testing.T) {
	p := open(t, "keras_mlp/model")
	p.Scope().Meta.Signature("serving_default").Inputs[0].Shape = tensor.Shape{-1, 300_000}
	p.Send("main", ">REST body", "click", view.Event{})
	p.Expect("main", "is shown; download it to get it whole")
	p.Send("main", "Download request.json", "click", view.Event{})
	if markup := p.Markup("main"); len(markup) > 20_000 || strings.Count(string(p.Saved["request.json"]), "0.0") != 300_000 {
		t.Errorf("%d bytes are shown, and %d saved", len(markup), len(p.Saved["request.json"]))
	}
}

func TestHighlightKeepsTextAsText(t *testing.T) {
	var markup strings.Builder
	highlight(&markup, `for é<b> "<i>\"#" 1.5 # <u>`, "#", "")
	want := `<span class="line"><span class="keyword">for</span> é&lt;b&gt; <span class="string">&#34;&lt;i&gt;\&#34;#&#34;</span> ` +
		`<span class="number">1.5</span> <span class="comment"># &lt;u&gt;</span>` + "\n</span>"
	if markup.String() != want {
		t.Errorf("got %s", &markup)
	}
}

func TestOnlyTensorFlowHasSessionNames(t *testing.T) {
	p := viewtest.Open(t, "keras/corpus/generated/k3_mlp/model.keras").Visit("#tab=signatures&kind=input&name=input_layer&in=serving_default")
	if text := p.Text("panel"); !strings.Contains(text, "Show in graph") || strings.Contains(text, "tf.Session") {
		t.Error(text)
	}
}
