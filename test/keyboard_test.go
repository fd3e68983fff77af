package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestATabsKeyLeadsToItsListEvenIfThatComesLater(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_cnn"))
	for _, key := range []string{"5", "6", "2"} {
		p.Press(key)
		p.Wait(`document.activeElement.matches(".list:has(.list-rows [role=row])")`)
		p.Press("ArrowDown")
		p.Wait(`document.activeElement.querySelector(".cursor")`)
		p.Go("#tab=overview")
	}
}

func TestTheFocusGoesOnWhenItsElementIsGone(t *testing.T) {
	p := harness.Open(t, harness.Fixture("corpus/generated/diff_pair/v1"))
	p.Click("tab", "Compare")
	p.Run(`document.querySelector("[data-choose=compare-folder]").focus()`)
	p.ChooseIn("#compare-folder", harness.Fixture("corpus/generated/diff_pair/v2"))
	p.Wait(`document.activeElement.id === "differences"`)
}

func TestAMenuIsWalkedWithTheArrowsAndGetsTheFocusBack(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_cnn"))
	p.Click("tab", "Graph")
	p.WaitMark("tfloupe:graph")
	p.ClickText("Export")
	p.Press("ArrowUp", "ArrowUp", "ArrowUp")
	if name, _ := p.Download(func() { p.Press("Enter") }); name != "model-frozen.pb" {
		t.Errorf("saved %s", name)
	}
	p.WaitText(".stage-notes", "output_0:0")
	p.Wait(`document.activeElement.matches(".menu:not([open]) summary")`)
}
