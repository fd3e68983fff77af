package test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestThePageSavesTheCommandsReport(t *testing.T) {
	model := harness.Model("dtypes")
	p := harness.Open(t, model)
	name, saved := p.Download(func() { p.Click("button", "Download report") })
	if !strings.HasSuffix(name, ".json") || !bytes.Equal(saved, harness.Command(t, "report", model)) {
		t.Errorf("%s differs from the command's report:\n%s", name, saved)
	}
}

func TestSearchKeysAndHistory(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_cnn"))
	p.Press("Ctrl+k")
	p.Type("maxpool")
	p.WaitText("[role=listbox]", "MaxPool in __inference")
	p.Press("Enter")
	p.WaitText("#nodes [aria-selected=true]", "MaxPool2d")
	p.WaitText("#panel", "ksize")

	p.Press("ArrowDown")
	p.WaitText("#panel .panel-name", "flatten")
	p.Run("history.back()")
	p.WaitText("#panel .panel-name", "MaxPool2d")
	p.Run("history.back()")
	p.WaitText("[role=tab][aria-selected=true]", "Overview")
	p.Run("history.forward()")
	p.WaitText("#panel", "ksize")

	p.Press("Escape")
	p.WaitText("#panel", "saved_model.pb")
	p.Press("?")
	p.WaitText("dialog", "Clear the selection")
	p.Press("Escape")
	p.Wait("!document.querySelector('dialog')")
}

func TestLongListsDrawOnlyWhatIsInView(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_cnn"))
	p.Click("tab", "Nodes")
	p.WaitText("#nodes", "VarHandleOp")
	p.Run("document.getElementById('nodes').scrollTop = 1e9")
	p.Wait("document.querySelector('#nodes [aria-rowindex=\"294\"]')?.getBoundingClientRect().bottom < innerHeight")
	if rows := p.Count("#nodes [role=row]"); rows > 120 {
		t.Errorf("%d rows are drawn", rows)
	}

	p.Press("Ctrl+f")
	p.Type("softmax relu")
	p.WaitText("[role=tabpanel]", "No node matches")
	if typed := harness.Eval[string](p, "document.activeElement.value"); typed != "softmax relu" {
		t.Errorf("the field with the focus holds %q", typed)
	}
}

func TestAFailedDropKeepsTheOpenModel(t *testing.T) {
	p := harness.Start(t)
	p.Drop(harness.Fixture("README.md"))
	p.WaitState("error")
	p.WaitText("[role=alert]", "README.md")

	p.Click("button", "Try an example")
	p.WaitState("ready")
	p.Drop(harness.Fixture("README.md"))
	p.WaitText("[role=alert]", "README.md")
	p.Click("tab", "Nodes")
	p.WaitText("#nodes", "VarHandleOp")
	p.Click("button", "Dismiss")
	p.WaitState("ready")
}

func TestMarkupInNamesStaysTextOnEveryTab(t *testing.T) {
	p := harness.Open(t, harness.Model("odd_names"))
	p.WaitText("[role=tabpanel]", "<img src=x>")
	p.ClickText("<img src=x>")
	for _, tab := range harness.Eval[[]string](p, "[...document.querySelectorAll('[role=tab]')].map(tab => tab.ariaLabel)") {
		p.Click("tab", tab)
		p.Wait("!document.body.hasAttribute('data-waiting')")
		if images := p.Count("img"); images > 0 {
			t.Errorf("%s made %d images of a name", tab, images)
		}
	}
}
