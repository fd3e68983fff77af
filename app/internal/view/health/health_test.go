package health_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/health"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func selectRow(p *viewtest.Page, position int) {
	p.Send("main", `id="findings"`, "click", view.Event{Item: strconv.Itoa(position)})
}

func TestHealthyModel(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/tf28_module/model")
	p.Expect("main", "All files are present and every checksum matches.", "0 errors, 0 warnings", "File, network and process ops none in")
	p.Visit("#tab=health").Expect("main", "No faults found", "no proof that the model is safe", "looked for")
	if strings.Contains(p.Markup("tabs"), "error-count") {
		t.Error("the tab counts errors that are not there")
	}
}

func TestOverviewAndTabCountErrors(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/mixed_steps/model")
	p.Expect("main", "seem to come from different saves.", "5 errors", "The weights are damaged 5 findings")
	p.Expect("tabs", "Health 5")
}

func TestAHugeGraphIsCheckedOnceThatIsAskedFor(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_mlp/model")
	p.Model.MetaGraphs[0].Nodes = 1_000_000
	p.Visit("#tab=overview").Expect("main", "Findings not checked yet")
	p.Visit("#tab=health").Expect("main", "No faults found")
	p.Visit("#tab=overview").Expect("main", "0 errors, 0 warnings")
}

func TestTargetFinding(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_mlp/model").Visit("#tab=health&target=2.8")
	p.Expect("main", "Will not load in TensorFlow 2.8", "2.9 (will not load)", "2.5 (judged by 2.4)", "Errors 1")
	selectRow(p, 0)
	p.Expect("panel", "Error DisableCopyOnRead op-missing-in-target", "Graph node Read/DisableCopyOnRead",
		"2.10 to 2.19 Has it", "1.14 to 2.9 Lacks it (target 2.8)", "__inference__traced_save", "in Nodes")

	p.Send("main", "Warnings 1", "click", view.Event{})
	if text := p.Text("main"); strings.Contains(text, "DisableCopyOnRead") || !strings.Contains(text, "VarHandleOp.debug_name") {
		t.Errorf("the warnings are: %s", text)
	}
	p.Send("main", "Target TensorFlow", "change", view.Event{Value: "0"})
	if route := p.Route().With("model", "").String(); route != "#tab=health" {
		t.Errorf("without a target the route is %s", route)
	}
}

func TestUnsafeOpShowsPathsAndRuns(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/write_in_branch/model").Visit("#tab=health")
	selectRow(p, 0)
	p.Expect("panel", "Warning WriteFile", "Paths", "On signature serving_default", "cond_true_609 cond/WriteFile")
	p.Send("main", `id="findings"`, "keydown", view.Event{Key: "Enter"})
	if ref := p.Selection(); p.Tab().ID != "nodes" || ref.In != "cond_true_609" || ref.Name != "cond/WriteFile" {
		t.Errorf("Enter leads to %s", p.Route())
	}
}

func TestLambdaTextAndCopying(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/keras2_lambda/model").Visit("#tab=health&kind=finding&name=halve&in=lambda-layer")
	p.Expect("panel", "Text in the code x network.py <lambda>")
	p.Send("main", "data-copies", "click", view.Event{})
	if !strings.Contains(p.Copied, "warning lambda-layer halve: Holds Python bytecode") {
		t.Errorf("copied %q", p.Copied)
	}
}

func TestStaleLink(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/tf28_module/model").Visit("#tab=health&target=soon&kind=finding&name=x&in=checksum")
	p.Expect("panel", "have not found this")
	p.Expect("main", "No faults found")
}

func TestWhatACustomLayerHidesIsSaidPlainly(t *testing.T) {
	p := viewtest.Open(t, "keras/corpus/generated/k3_custom/model.keras")
	p.Expect("main", "Weights compared with the config only the layers that tfloupe knows could be checked")
}

func TestTheOverviewSpellsAPortAsTheSignaturesDo(t *testing.T) {
	viewtest.Open(t, "corpus/generated/inputs_composite_tf1/model").Expect("main", "ragged int32")
}
