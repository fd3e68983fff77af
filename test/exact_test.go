package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func TestNoShapeIsCutOnALaptop(t *testing.T) {
	p := harness.Open(t, harness.Model("keras_cnn"))
	for fragment, shape := range map[string]string{
		"#tab=overview": "[-1, 16, 16, 3]", "#tab=signatures": "[-1, 16, 16, 3]", "#tab=nodes&op=Placeholder": "[-1, 16, 16, 3]",
		"#tab=checkpoint&kind=key&name=variables/0/.ATTRIBUTES/VARIABLE_VALUE": "[3, 3, 3, 4]",
	} {
		p.Go(fragment)
		p.Wait(`location.hash.includes("model=") && !document.body.hasAttribute("data-waiting")`)
		p.WaitText("#main", shape)
		for _, width := range []int{1024, 1280, 1366} {
			p.Resize(width, 768)
			if cut := p.CutNumbers(); len(cut) > 0 {
				t.Errorf("%s cuts %q at %d px", fragment, cut, width)
			}
		}
	}
	p.Run(`{ const shape = document.getElementById("main").appendChild(document.createElement("div"));
		shape.textContent = "[16, 16]"; shape.style.cssText = "width: 9px; overflow: clip" }`)
	if len(p.CutNumbers()) == 0 {
		t.Error("a cut shape is not noticed")
	}
}
