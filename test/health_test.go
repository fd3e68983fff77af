package test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestHealthJudgesATarget(t *testing.T) {
	model := harness.Model("keras_mlp")
	p := harness.Open(t, model)
	p.WaitText("[role=tabpanel]", "0 errors, 0 warnings, 1 note")
	p.Click("link", "Choose a target")
	p.WaitText(".health-verdict", "No faults found")

	p.Run(`const picker = document.querySelector('[aria-label="Target TensorFlow"]');
		picker.value = [...picker.options].find(option => option.text.startsWith("2.8 ")).value;
		picker.dispatchEvent(new Event("change", {bubbles: true}))`)
	p.WaitText(".health-verdict", "Will not load in TensorFlow 2.8")
	p.WaitText("#tab-health .error-count", "1")

	_, saved := p.Download(func() { p.Click("button", "Save as JSON") })
	if printed := harness.Command(t, "check", model, "--target", "2.8", "--json"); !bytes.Equal(saved, printed) {
		t.Errorf("the page saves\n%s\nbut the command prints\n%s", saved, printed)
	}

	p.ClickOn("#findings-0 .finding-message")
	p.WaitText("#panel", "Lacks it")
	p.ClickOn("#findings-0 .finding-place a")
	p.WaitText("#nodes", "DisableCopyOnRead")
}

func TestHealthLeadsToANodeByKeyboard(t *testing.T) {
	p := harness.Open(t, harness.Fixture("trouble/generated/write_at_load/model"))
	p.Press("7")
	p.WaitText("#findings", "runs on load")
	p.Run(`document.getElementById("findings").focus()`)
	p.Press("ArrowDown")
	p.WaitText("#panel", "Not on load, on save or on any signature")
	p.Press("ArrowDown")
	p.WaitText("#panel .panel-name", "WriteFile")
	p.Press("Enter")
	p.WaitText("#nodes [aria-selected=true]", "note")
}

func TestHealthReadsTheWeights(t *testing.T) {
	p := harness.Open(t, harness.Fixture("trouble/generated/damaged_shards/flipped"))
	p.WaitText("#tab-health .error-count", "1")
	p.Click("tab", "Health")
	p.WaitText("#findings", "layer_3/kernel")
	p.ClickText("Show values")
	p.WaitText("#panel .panel-name", "layer_3/kernel")
}

func TestHealthGoesToTheFirstNaN(t *testing.T) {
	p := harness.Open(t, harness.Model("non_finite"))
	p.Click("tab", "Health")
	p.WaitText("#findings", "1 NaN and 2 infinities")
	p.ClickOn("#findings-1 .finding-place button")
	p.WaitText("#values", "[40, 1] = +Inf")
	p.WaitText("#panel .panel-name", "late")
}

func TestHealthGoesToANaNInAFrozenGraph(t *testing.T) {
	const graph = `node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
		attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: [1, nan, 2] } } } }`
	file := filepath.Join(t.TempDir(), "graph.pbtxt")
	if err := os.WriteFile(file, []byte(graph), 0o644); err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, file)
	p.WaitText("#data-check", "NaN in 1 constant")
	p.Click("tab", "Health")
	p.Click("button", "Go to [1]")
	p.WaitText("[role=tabpanel]", "[1] = NaN")
}

func TestHealthSaysWhatWillNotLoadOrRun(t *testing.T) {
	p := harness.Start(t)
	for _, c := range [][2]string{
		{"lost_graph/model", "graph-missing"}, {"lost_graph/model/variables", "No faults found"}, {"versions/newest_empty", "version-empty"},
		{"flattened/model", "variables-missing"}, {"vocabulary/duplicate", "bad-vocabulary"}, {"miswired/min_consumer.pb", "No known release"},
		{"miswired/in_function", "bad-edge"},
	} {
		p.Open(harness.Fixture("verdicts/generated/" + c[0]))
		p.Click("tab", "Health")
		p.WaitText("[role=tabpanel]", c[1])
	}
	p.ClickOn("#findings-0 .finding-place a")
	p.WaitText("#panel .panel-name", "Tanh")
}
