package test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/page"

	"github.com/tfloupe/tfloupe/test/harness"
)

func copyOfModel(t *testing.T, name string) string {
	folder := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(folder, os.DirFS(harness.Model(name))); err != nil {
		t.Fatal(err)
	}
	return folder
}

func expectSameReport(t *testing.T, p *harness.Page, path string) {
	t.Helper()
	_, saved := p.Download(func() { p.Click("button", "Download report") })
	if printed := harness.Command(t, "report", path); len(saved) == 0 || !bytes.Equal(saved, printed) {
		t.Errorf("%s: the page saved %d bytes, which differ from the %d that the command prints", path, len(saved), len(printed))
	}
}

func TestADroppedFolderIsWalkedToItsEnd(t *testing.T) {
	// The browser lists a hundred entries at a time, in no set order.
	folder := copyOfModel(t, "max_shard_size")
	for i := range 700 {
		name := filepath.Join(folder, []string{".", "variables"}[i%2], fmt.Sprintf("note-%d.txt", i))
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p := harness.Start(t)
	p.Drop(folder)
	p.WaitState("ready")
	expectSameReport(t, p, folder)
}

func TestWhatComesBeforeTheProgramIsKept(t *testing.T) {
	for name, handOver := range map[string]func(*harness.Page){
		"drop":    func(p *harness.Page) { p.Drop(harness.Model("keras_mlp")) },
		"choice":  func(p *harness.Page) { p.Choose(harness.Model("keras_mlp")) },
		"example": func(p *harness.Page) { p.Click("button", "Try an example") },
	} {
		t.Run(name, func(t *testing.T) {
			held, files := make(chan struct{}), http.FileServer(http.Dir(harness.Site(t)))
			release := sync.OnceFunc(func() { close(held) })
			host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, ".pack") {
					<-held
				}
				files.ServeHTTP(w, r)
			}))
			t.Cleanup(func() { release(); host.Close() })
			p := harness.NewPage(t)
			p.Visit(host.URL)
			handOver(p)
			p.WaitState("loading")
			release()
			p.WaitState("ready")
			p.WaitText("body", "serving_default")
		})
	}
}

// Only an installed app is launched with files, so the queue is a stand-in. The handle is real.
func TestFilesFromTheSystemOpen(t *testing.T) {
	graph, err := os.ReadFile(filepath.Join(harness.Model("program_only"), "saved_model.pb"))
	if err != nil {
		t.Fatal(err)
	}
	p := harness.NewPage(t)
	harness.Call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `Object.defineProperty(window, "launchQueue", {value: {setConsumer: consumer => window.launch = consumer}})`,
	})
	p.Visit(harness.Host(t, harness.Site(t)).URL)
	p.Run(`(async () => {
		const handle = await (await navigator.storage.getDirectory()).getFileHandle("saved_model.pb", {create: true});
		const stream = await handle.createWritable();
		await stream.write(Uint8Array.from(atob(%s), letter => letter.charCodeAt(0)));
		await stream.close();
		launch({files: [handle]});
	})()`, graph)
	p.WaitState("ready")
	p.WaitText("body", "serving_default")
}

func TestAProgramThatDoesNotArriveIsExplained(t *testing.T) {
	site := buildNamed(t, "build-one")
	delete(site, "public/build-one/tfloupe.pack")
	p := harness.NewPage(t)
	p.ExpectError("404")
	p.Visit(deploy(t, site).URL + subPath)
	p.WaitState("error")
	p.WaitText("[role=alert]", "404 for tfloupe.pack")
}

func TestAModelThatComesDuringTheRehearsalOpens(t *testing.T) {
	p := harness.NewPage(t)
	p.Visit(harness.Host(t, harness.Site(t)).URL)
	p.Wait("window.tfloupe") // the program has been compiled
	p.Open(harness.Model("keras_cnn"))
	p.WaitText(".brief", "image")
	p.WaitMark("tfloupe:boot")
}
