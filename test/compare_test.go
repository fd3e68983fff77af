package test

import (
	"bytes"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestCompareWithADroppedModel(t *testing.T) {
	a, b := harness.Fixture("corpus/generated/diff_pair/v1"), harness.Fixture("corpus/generated/diff_pair/v2")
	p := harness.Open(t, a)
	p.Click("tab", "Compare")
	p.DropOn(".compare .drop-target", b)
	p.WaitText(".compare-verdict", "The checkpoint of A will not restore into B")
	p.WaitText("#differences", "1 of 16 values, by at most 0.5")

	_, saved := p.Download(func() { p.Click("button", "Download diff") })
	if printed := harness.Command(t, "diff", a, b, "--json"); !bytes.Equal(saved, printed) {
		t.Errorf("the page saves\n%s\nbut the command prints\n%s", saved, printed)
	}

	p.Press("n")
	p.WaitText("#panel", "A restore stops here with a shape mismatch")
	p.Click("row", "bias")
	p.WaitText("#panel", "apart by up to 0.5")
	p.Wait(`document.getElementById("change-pixels").getContext("2d").getImageData(0, 0, 16, 1).data.filter((v, i) => i % 4 == 3 && v).length == 1`)
	p.ClickOn("#change-map")
	p.WaitText(".change-caption", "Row 0, column")

	p.Press("x")
	p.WaitText("#differences", "Axis 1 shrank from 5 to 3")

	p.DropOn("#differences", harness.Fixture("trouble/generated/unreadable/blank.pb"))
	p.WaitText(".compare [role=alert]", "blank.pb")
	p.WaitText("#differences", "Axis 1 shrank from 5 to 3")

	p.ChooseIn("#compare-folder", a)
	p.WaitText(".compare-verdict", "B computes the same as A")
}

func TestChangesOnTheGraph(t *testing.T) {
	p := harness.Open(t, harness.Fixture("changes/models/tower"))
	p.Press("8")
	p.DropOn(".compare .drop-target", harness.Fixture("changes/models/tower_extra"))
	p.WaitText(".compare-verdict", "extra_1 has new ops")
	p.ClickText("On the graph")
	p.WaitText(".stage-layer", "+ Added")
	p.Press("n")
	p.WaitText("#panel", "MatMul, BiasAdd and")
	p.WaitText(".stage-layer", "BiasAdd")
	p.Press("x")
	p.WaitText(".stage-layer", "− Removed before this: extra_1")
}

func TestTablesAndConversionsSideBySide(t *testing.T) {
	p := harness.Open(t, harness.Fixture("changes/models/reader"))
	p.Press("8")
	p.DropOn(".compare .drop-target", harness.Fixture("changes/models/reader_added"))
	p.WaitText("#differences", "Table")
	p.Press("n")
	p.WaitText("#panel", "What came, went or moved")
	p.WaitText("#panel", `"superb"`)
	p.Press("3")
	p.WaitText("[role=tab][aria-selected=true]", "Graph")
	p.Run("history.back()")
	p.WaitText("#panel", `"superb"`)

	p.Choose(harness.Fixture("lite/pairs/text_classifier/model.keras"))
	p.WaitText("header", "model.keras")
	p.Press("8")
	p.DropOn(".compare .drop-target", harness.Fixture("lite/pairs/text_classifier/int8.tflite"))
	p.WaitText(".compare-verdict", "Conversion clipped")
	p.Press("n")
	p.WaitText("#panel", "representative dataset")
}

func TestWeightsOverTraining(t *testing.T) {
	p := harness.Open(t, harness.Model("saver_steps"))
	p.Press("5")
	p.ClickText("Over training")
	p.WaitText(".compare-verdict", "Over 3 steps")
	p.Click("row", "linear/bias")
	p.WaitText(".drift-charts", "linear/bias")
	_, saved := p.Download(func() { p.Click("button", "Download JSON") })
	if !bytes.Contains(saved, []byte(`"name": "model.ckpt-10"`)) {
		t.Errorf("the page saves\n%s", saved)
	}
}

func TestCompareTwoStepsOfOneFolder(t *testing.T) {
	p := harness.Open(t, harness.Model("saver_steps"))
	p.Press("8")
	p.Click("button", "model.ckpt-5")
	p.WaitText(".compare-verdict", "2 weights have other values")
	p.Click("row", "linear/kernel")
	p.WaitText("#panel", "Where it changed")
	p.Click("link", "3 values")
	p.WaitText("[role=tab][aria-selected=true]", "Checkpoint")
}
