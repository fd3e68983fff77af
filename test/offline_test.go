package test

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/tfloupe/tfloupe/test/harness"
)

// A deployment hosts one build at a time, under a sub-path.
type deployment struct {
	*httptest.Server
	site atomic.Value
}

const subPath = "/tools/tfloupe/"

func deploy(t *testing.T, site fstest.MapFS) *deployment {
	d := &deployment{}
	d.site.Store(site)
	d.Server = httptest.NewServer(http.StripPrefix(subPath[:len(subPath)-1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.FileServerFS(d.site.Load().(fstest.MapFS)).ServeHTTP(w, r)
	})))
	t.Cleanup(d.Close)
	return d
}

// buildNamed is the site with another build id.
func buildNamed(t *testing.T, id string) fstest.MapFS {
	folder := harness.Site(t)
	builds, _ := filepath.Glob(filepath.Join(folder, "public", "*"))
	built := filepath.Base(builds[0])
	site := fstest.MapFS{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		site[strings.ReplaceAll(name, built, id)] = &fstest.MapFile{Data: bytes.ReplaceAll(content, []byte(built), []byte(id))}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return site
}

func (d *deployment) visit(p *harness.Page) *harness.Page {
	p.Visit(d.URL + subPath)
	p.WaitMark("tfloupe:boot")
	p.Wait("navigator.serviceWorker.controller")
	p.WaitText("body", "Ready offline")
	return p
}

const runningBuild = `document.querySelector("script[src$='page.js']").src.split("/").at(-2)`

func lookForUpdate(p *harness.Page) {
	p.Run("navigator.serviceWorker.ready.then(registration => registration.update()).then(() => {})")
}

func TestAfterOneVisitToASubPathTheServerCanGo(t *testing.T) {
	host := deploy(t, buildNamed(t, "build-one"))
	p := host.visit(harness.NewPage(t))
	host.Close()
	harness.Call(p, network.ClearBrowserCache, cdp.Empty{})
	p.Reload()

	p.ClickOn("[data-example]")
	p.WaitState("ready")
	p.WaitText("body", "serving_default")
	p.Open(harness.Model("text_only")) // with a program that was not used while the server was there
}

func TestANewBuildWaitsUntilItIsAskedFor(t *testing.T) {
	host := deploy(t, buildNamed(t, "build-one"))
	p := host.visit(harness.NewPage(t))
	p.Open(harness.Model("keras_mlp"))
	other := host.visit(p.NewTab())
	other.Open(harness.Model("keras_mlp"))

	host.site.Store(buildNamed(t, "build-two"))
	lookForUpdate(p)
	p.WaitText("button", "Reload")
	host.Close()
	p.Open(harness.Model("keras_cnn"))
	if build := harness.Eval[string](p, runningBuild); build != "build-one" {
		t.Errorf("the page moved to %s unasked", build)
	}

	p.Click("button", "Reload")
	p.Wait(runningBuild + ` === "build-two" && performance.getEntriesByName("tfloupe:boot").length`)
	p.Open(harness.Model("text_only"))

	// The other tab keeps its model, and every file of its own build.
	other.WaitState("ready")
	other.Open(harness.Model("text_only"))
	if build := harness.Eval[string](other, runningBuild); build != "build-one" {
		t.Errorf("the other tab moved to %s unasked", build)
	}

	other.Visit("about:blank")
	p.Reload()
	p.Wait(`caches.keys().then(names => names.length === 1 && names[0].endsWith("build-two"))`)
}

func TestAHalfUploadedBuildIsNotStored(t *testing.T) {
	one := buildNamed(t, "build-one")
	host := deploy(t, one)
	p := host.visit(harness.NewPage(t))
	p.ExpectError("the server")

	lacksFile, stalePage := buildNamed(t, "build-two"), buildNamed(t, "build-three")
	delete(lacksFile, "public/build-two/text.wasm")
	stalePage["index.html"] = one["index.html"]
	for _, site := range []fstest.MapFS{lacksFile, stalePage} {
		host.site.Store(site)
		state := harness.Eval[string](p, `navigator.serviceWorker.ready.then(registration => registration.update())
			.then(({installing}) => new Promise(resolve => installing.onstatechange = () => resolve(installing.state)))`)
		if state != "redundant" {
			t.Errorf("the broken build became %s", state)
		}
	}
	p.Reload()
	if build := harness.Eval[string](p, runningBuild); build != "build-one" {
		t.Errorf("the page runs %s", build)
	}
}

func TestTheManifestMakesAnInstallableApp(t *testing.T) {
	p := deploy(t, buildNamed(t, "build-one")).visit(harness.NewPage(t))
	manifest := harness.Call(p, page.GetAppManifest, page.GetAppManifestParams{})
	if len(manifest.Errors) > 0 || !strings.HasSuffix(manifest.Manifest.Scope, subPath) {
		t.Errorf("errors %v in %+v", manifest.Errors, manifest.Manifest)
	}
	for _, problem := range harness.Call(p, page.GetInstallabilityErrors, cdp.Empty{}).InstallabilityErrors {
		if problem.ErrorID != "in-incognito" { // as every test's page is
			t.Errorf("not installable: %s", problem.ErrorID)
		}
	}
}
