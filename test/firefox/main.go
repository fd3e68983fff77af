// Firefox checks that the main job works in Firefox too.
package main

import (
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfloupe/tfloupe/test/harness"
)

func main() {
	pictures := flag.String("pictures", "", "write a picture of each tab to this `folder`")
	flag.Parse()
	harness.Script(func(t harness.T) {
		host := harness.Host(t, harness.Site(t))
		f := startFirefox(t)
		f.call("WebDriver:Navigate", fields{"url": host.URL}, nil)
		f.wait("navigator.serviceWorker.controller")
		host.Close() // everything from here on is offline
		f.call("WebDriver:Navigate", fields{"url": host.URL + "/index.html"}, nil)

		f.click("[data-example]", "")
		f.wait(`document.body.dataset.state === "ready"`)
		for _, tab := range [][2]string{
			{"Overview", "SavedModel"}, {"Signatures", "serving_default"}, {"Graph", ""}, {"Nodes", "VarHandleOp"},
			{"Checkpoint", "kernel"}, {"Objects", "variables"}, {"Health", ""},
		} {
			f.click("[role=tab]", tab[0])
			f.wait(`document.querySelector("[role=tabpanel]").innerText.includes(arguments[0])`, tab[1])
			if tab[0] == "Graph" {
				f.wait(`performance.getEntriesByName("tfloupe:graph").length`)
			}
			if *pictures != "" {
				f.screenshot(filepath.Join(*pictures, tab[0]+".png"))
			}
		}

		f.click("[role=tab]", "Signatures")
		f.click(".short-list [role=gridcell].key", "")
		f.press("c")
		f.expectCopied(f.eval(`document.querySelector(".panel-name").innerText.trim()`).(string))
		f.chooseFolder(harness.Model("keras_mlp"))
		f.expectReport(harness.Model("keras_mlp"))

		shards, _ := filepath.Glob(filepath.Join(harness.Model("multi_shard"), "*"))
		f.expectSameReport(harness.Model("multi_shard"), shards...)
		for _, name := range []string{"top_folder.zip", "dot.tar.gz"} {
			archive := harness.Fixture("trouble/generated/archives/" + name)
			f.expectSameReport(archive, archive)
		}
		f.choose(filepath.Join(harness.Model("text_only"), "saved_model.pbtxt"))
		f.wait(`document.body.dataset.state === "ready"`)
		fmt.Println("ok: Firefox", f.version)
	})
}

// expectSameReport opens files in the page, and path with the command.
func (f *firefox) expectSameReport(path string, files ...string) {
	f.choose(files...)
	f.expectReport(path)
}

// expectCopied pastes into the search field.
func (f *firefox) expectCopied(text string) {
	const control = "\uE009"
	f.click("#search", "")
	f.press(control, "v")
	f.wait(`arguments[0] && document.getElementById("search").value === arguments[0]`, text)
}

func (f *firefox) expectReport(path string) {
	f.click("button", "Download report")
	printed := harness.Command(f.t, "report", path)
	f.until("the report of "+path, func() bool {
		saved, _ := filepath.Glob(filepath.Join(f.downloads, "*.json"))
		if len(saved) != 1 {
			return false
		}
		content, _ := os.ReadFile(saved[0])
		return len(content) > 0 && bytes.Equal(content, printed) && os.Remove(saved[0]) == nil
	})
}

func (f *firefox) screenshot(file string) {
	var encoded struct{ Value string }
	f.call("WebDriver:TakeScreenshot", fields{"full": false}, &encoded)
	picture, err := base64.StdEncoding.DecodeString(encoded.Value)
	f.must(err)
	f.must(os.WriteFile(file, picture, 0o644))
}
