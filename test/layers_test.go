package test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestLayersAreCountedExportedAndExplained(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_lstm"))
	p.Press("9")
	p.ClickOn(".size-field input")
	p.Type("3, 11")
	p.WaitText(".layer-totals", "7,938")
	if _, table := p.Download(func() { p.Click("button", "Export CSV") }); !strings.Contains(string(table), "\nfunctional_1/lstm_1,MatMul,\"[3, 6]\",264,7920,72,0\n") {
		t.Errorf("the table is\n%s", table)
	}
	p.ClickText("dense_1")
	p.WaitText("#panel", "Multiplies two matrices") // from the texts that load on first use
	p.Click("link", "Shade the graph by Multiply-adds")
	p.WaitText("#stage", "7,920")
	p.WaitText("#stage", "[3, 11, 4]")
}
