// Shot builds the site, opens a model in it, takes some steps and writes a picture of the result.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tfloupe/tfloupe/test/harness"
)

const usage = `Usage: go run ./shot [flags and steps] [PATH...]

PATH is a model's folder, its files, or the name of a generated fixture such as keras_cnn.
Steps are taken in the order given, after the model has opened. Console messages are printed.

`

// steps are the flags that act on the page.
var steps = []struct {
	name, help string
	take       func(p *harness.Page, value string)
}{
	{"go", "set the URL's `fragment`", (*harness.Page).Go},
	{"tab", "click the tab of this `name`", func(p *harness.Page, name string) { p.Click("tab", name) }},
	{"button", "click the button of this `name`", func(p *harness.Page, name string) { p.Click("button", name) }},
	{"click", "click this `text`", (*harness.Page).ClickText},
	{"css", "click the first match of a `selector`", (*harness.Page).ClickOn},
	{"press", "press `keys`, such as \"Ctrl+k ArrowDown Enter\"", func(p *harness.Page, keys string) { p.Press(strings.Fields(keys)...) }},
	{"type", "type `text`", (*harness.Page).Type},
	{"drop", "drop a `path` on the page", func(p *harness.Page, path string) { p.Drop(resolve(path)) }},
	{"drop-b", "drop a `path` on the element with data-slot=b", func(p *harness.Page, path string) { p.DropOn("[data-slot=b]", resolve(path)) }},
	{"wait", "wait until the page shows this `text`", func(p *harness.Page, text string) { p.WaitText("body", text) }},
	{"text", "print what the matches of a `selector` show", func(p *harness.Page, selector string) { fmt.Println(strings.Join(p.Texts(selector), "\n")) }},
	{"eval", "print the value of a JavaScript `expression`", func(p *harness.Page, code string) { fmt.Printf("%s\n", harness.Eval[[]byte](p, code)) }},
	{"cut", "print the shapes and numbers that are cut off, after this `label`", func(p *harness.Page, label string) { fmt.Printf("%s: %q\n", label, p.CutNumbers()) }},
	{"shot", "write a picture to this `file` now", (*harness.Page).Screenshot},
}

func main() {
	out := flag.String("o", "", "write the last picture to this `file`")
	width := flag.Int("width", 1440, "the window's width")
	height := flag.Int("height", 900, "the window's height")
	dark := flag.Bool("dark", false, "use the dark theme")
	settle := flag.Duration("settle", 500*time.Millisecond, "how long the markup must rest after each step")
	var plan []func(*harness.Page)
	for _, step := range steps {
		flag.Func(step.name, "step: "+step.help, func(value string) error {
			plan = append(plan, func(p *harness.Page) { step.take(p, value) })
			return nil
		})
	}
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	var paths []string
	for flag.Parse(); flag.NArg() > 0; _ = flag.CommandLine.Parse(flag.Args()[1:]) {
		paths = append(paths, resolve(flag.Arg(0)))
	}

	harness.Log = os.Stdout
	harness.Script(func(t harness.T) {
		p := harness.Start(t)
		p.Resize(*width, *height)
		if *dark {
			p.Dark()
		}
		if len(paths) > 0 {
			p.Choose(paths...)
			p.Wait(`["ready", "error"].includes(document.body.dataset.state)`)
		}
		p.Patience = 20 * time.Second
		p.Settle(*settle)
		for _, take := range plan {
			take(p)
			p.Settle(*settle)
		}
		if *out != "" {
			p.Screenshot(*out)
		}
	})
}

func resolve(path string) string {
	if _, err := os.Stat(path); err != nil && !strings.Contains(path, "/") {
		return harness.Model(path)
	}
	return path
}
