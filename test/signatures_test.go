package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

// recordCopies keeps what the page copies in window.copied.
func recordCopies(p *harness.Page) {
	p.Run(`DataTransfer.prototype.setData = (type, text) => { window.copied = text }`)
}

func TestSignaturesGiveTheCommandsCode(t *testing.T) {
	model := harness.Fixture("trouble/generated/example_input/model")
	p := harness.Open(t, model)
	recordCopies(p)
	p.Click("tab", "Signatures")
	p.WaitText("#features-0", "None, so it is required")
	p.ClickOn("#ports-0 .tensor button")
	p.Wait(`window.copied === "serving_default_examples:0"`)

	p.ClickOn("#ports-0 .dtype")
	p.WaitText("#panel", "Parsed by")
	p.Press("ArrowDown")
	p.WaitText("#panel", "Output of serving_default")

	p.Click("button", "Java")
	p.ClickOn(".code .field input")
	p.Type(model)
	p.WaitText(".code pre", model)
	p.Click("button", "Copy code")
	p.Wait(`window.copied === %s`, string(harness.Command(t, "call", model, "--as", "java")))

	p.Reload()
	p.Open(harness.Model("odd_names"))
	p.Click("tab", "Signatures")
	p.WaitText(".code pre", `System.out.println("<img src=x> float32 "`)
	if images := p.Count("[role=tabpanel] img"); images > 0 {
		t.Errorf("a name became %d images", images)
	}
}

func TestSignaturesGuessForAFrozenGraph(t *testing.T) {
	p := harness.Open(t, harness.Fixture("corpus/generated/frozen_graph/frozen.pb"))
	p.WaitText(".likely-ends", "guesses")
	p.Click("link", "All guesses, and calling code")
	p.Click("button", "Converters")
	p.WaitText(".code pre", "--inputs x:0 --outputs output:0")
	p.ClickOn("#guessed-Inputs-0 .dtype")
	p.WaitText("#panel", "Placeholder")
}

func TestSignaturesStackOnANarrowScreen(t *testing.T) {
	p := harness.Open(t, harness.Model("inputs_composite_tf1"))
	p.Resize(390, 800)
	p.Go("#tab=signatures")
	p.WaitText("#ports", "ragged/flat_values:0")
	p.Wait(`(([key, tensor]) => tensor.top >= key.bottom && tensor.right <= innerWidth)(
		[".key", ".tensor"].map(cell => document.querySelector("#ports-1 " + cell).getBoundingClientRect()))`)
	p.Wait(`(reading => reading.scrollWidth <= reading.clientWidth)(document.querySelector(".reading"))`)
}

func TestSignaturesWithThousandsOfPorts(t *testing.T) {
	var nodes, inputs strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&nodes, `node { name: "p%d" op: "Placeholder" }`, i)
		fmt.Fprintf(&inputs, `inputs { key: "feature_%d" value { name: "p%[1]d:0" dtype: DT_FLOAT } }`, i)
	}
	file := filepath.Join(t.TempDir(), "saved_model.pbtxt")
	text := fmt.Sprintf(`meta_graphs { graph_def { %s } signature_def { key: "wide" value { %s } } }`, &nodes, &inputs)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p := harness.Open(t, file)
	p.Go("#tab=signatures&kind=input&name=feature_4321&in=wide")
	p.WaitText("#ports [aria-selected=true]", "p4321:0")
	p.WaitText(".code", "Only part of")
	if rows := p.Count("#ports [role=row]"); rows > 200 {
		t.Errorf("%d rows are drawn", rows)
	}
	p.Press("Ctrl+f")
	p.Type("p4999")
	p.WaitText("#ports-0", "feature_4999")
}
