// Axe runs axe-core, whose axe.min.js is its argument, on every view in both themes and at two widths.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/tfloupe/tfloupe/test/harness"
)

const violations = `axe.run({resultTypes: ["violations"]}).then(({violations}) =>
	violations.map(v => v.id + ": " + v.nodes.slice(0, 3).map(n => n.target + " " + n.failureSummary).join("; ")))`

func main() {
	harness.Script(func(t harness.T) {
		source, err := os.ReadFile(os.Args[len(os.Args)-1])
		if err != nil {
			t.Fatalf("give the path of axe.min.js: %v", err)
		}
		views, found := 0, 0
		for _, look := range []string{"light", "dark", "narrow"} {
			p := harness.Start(t)
			switch look {
			case "dark":
				p.Dark()
			case "narrow":
				p.Resize(390, 844)
			}
			p.Run(string(source))
			tour(p, func(view string) {
				p.Wait("!document.body.hasAttribute('data-waiting')")
				p.Settle(200 * time.Millisecond)
				views++
				for _, violation := range harness.Eval[[]string](p, violations) {
					found++
					fmt.Printf("%s, %s: %s\n", view, look, violation)
				}
			})
		}
		if fmt.Printf("%d violations in %d views\n", found, views); found > 0 {
			t.Fatalf("the page is not accessible")
		}
	})
}

func tour(p *harness.Page, check func(view string)) {
	check("landing")
	p.Choose(harness.Fixture("README.md"))
	p.WaitState("error")
	check("error")
	p.Open(harness.Model("keras_cnn"))
	p.Go("#kind=key&name=_all_variables/3/.ATTRIBUTES/VARIABLE_VALUE")
	for _, tab := range []string{"Overview", "Signatures", "Graph", "Nodes", "Checkpoint", "Objects", "Health", "Compare", "Layers"} {
		p.Click("tab", tab)
		check(tab)
	}
	p.DropOn("[data-slot=b]", harness.Model("keras_mlp"))
	p.WaitText("[role=tabpanel]", "restore")
	check("Compare with B")
	p.Press("Ctrl+k")
	p.Type("kernel")
	check("search")
	p.Press("Escape", "?")
	check("keys")
}
