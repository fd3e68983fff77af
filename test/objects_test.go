package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestObjectsFoldByKeyboardAndLeadToValues(t *testing.T) {
	p := harness.Open(t, harness.Model("tf28_keras_trained"))
	p.Click("tab", "Objects")
	p.Click("row", "layer-1")
	p.WaitText("#panel .panel-name", "layer-1")
	p.Press("Enter")
	p.WaitText("#panel .panel-name", "layer_with_weights-0")
	p.WaitText("#objects .cursor", "hidden")
	p.Press("ArrowRight")
	p.WaitText("#objects", "hidden/kernel")
	p.Press("ArrowDown")
	p.WaitText("#panel", "Captured by")
	p.Press("Enter")
	p.WaitText("[role=tab][aria-selected=true]", "Checkpoint")
	p.WaitText("#panel .panel-name", "hidden/kernel")
	p.WaitText("#panel", "layer_with_weights-0/kernel/.ATTRIBUTES/VARIABLE_VALUE")
	p.Press("6")
	p.WaitText("#objects [aria-selected=true]", "hidden/kernel")
}

func TestTheSearchRevealsAnObject(t *testing.T) {
	p := harness.Open(t, harness.Model("tf28_keras_trained"))
	p.Press("Ctrl+k")
	p.Type("weights-1.__call__")
	p.WaitText("[role=option]", "layer_with_weights-1.__call__")
	p.Press("Enter")
	p.WaitText("#objects [aria-selected=true]", "__call__")
	p.WaitText("#panel .trace", "float32 [-1, 8]")
	p.ClickOn(`#panel .trace a:has([title="layer_with_weights-1.bias"])`)
	p.WaitText("#objects [aria-selected=true]", "scores/bias")
}
