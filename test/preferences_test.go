package test

import (
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

// What the first release stored must open whole in every later one. Add to these keys, and never change one.
func TestReleasedPreferencesOpen(t *testing.T) {
	p := harness.Start(t)
	p.Run(`for (const [name, value] of Object.entries({keys: "flat", language: "java", "panel-width": "333", "values-height": "222"}))
		localStorage.setItem("tfloupe." + name, value)`)
	p.Reload()
	p.Open(harness.Model("keras_mlp"))
	p.Go("#tab=signatures")
	p.WaitText("[aria-label=Language] [aria-pressed=true]", "Java")
	p.Go("#tab=checkpoint&kind=key&name=variables/0/.ATTRIBUTES/VARIABLE_VALUE")
	p.WaitText("[aria-label=Layout] [aria-pressed=true]", "Flat")
	p.Wait(`document.documentElement.style.getPropertyValue("--panel-width").startsWith("333")`)
	p.Wait(`document.documentElement.style.getPropertyValue("--values-height").startsWith("222")`)
}
