package harness

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Open chooses one folder or some files, and waits until that model is shown.
func (p *Page) Open(paths ...string) {
	p.t.Helper()
	p.Run(`performance.clearMarks("tfloupe:ready")`)
	p.Choose(paths...)
	p.Wait(`performance.getEntriesByName("tfloupe:ready").length && document.body.dataset.state === "ready" || document.body.dataset.state === "error"`)
	if Eval[string](p, "document.body.dataset.state") == "error" {
		p.t.Fatalf("%s did not open: %s", paths, p.Text("[role=alert]"))
	}
}

// Choose gives one folder to #open-folder, or files to #open-files, and waits only until the page has them.
func (p *Page) Choose(paths ...string) {
	p.t.Helper()
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() {
		p.ChooseIn("#open-folder", paths...)
	} else {
		p.ChooseIn("#open-files", paths...)
	}
}

// VisitChoosing goes to an address, and chooses a folder as soon as the page has its input.
// Visit and Choose take several round trips, each of which waits behind the starting program.
func (p *Page) VisitChoosing(address, folder string) {
	p.t.Helper()
	p.expectOrigin(address)
	Call(p, page.Navigate, page.NavigateParams{URL: address})
	const chooser = `document.getElementById("open-folder") ??
		new Promise((resolve) => addEventListener("DOMContentLoaded", () => resolve(document.getElementById("open-folder"))))`
	found := Call(p, runtime.Evaluate, runtime.EvaluateParams{Expression: chooser, AwaitPromise: new(true)})
	Call(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: p.absolute([]string{folder}), ObjectID: found.Result.ObjectID})
}

// ChooseIn gives paths to the file input that matches a CSS selector.
func (p *Page) ChooseIn(selector string, paths ...string) {
	p.t.Helper()
	p.handOver(func() { p.Do(chromedp.SetUploadFiles(chromedp.CSS(selector), p.absolute(paths))) })
}

// Drop drags files and folders from the disk onto the middle of the page.
func (p *Page) Drop(paths ...string) {
	p.t.Helper()
	p.drop(Eval[point](p, "({x: innerWidth / 2, y: innerHeight / 2})"), paths)
}

// DropOn drags files and folders onto the first match of a CSS selector.
func (p *Page) DropOn(selector string, paths ...string) {
	p.t.Helper()
	p.drop(p.locate(selector), paths)
}

func (p *Page) drop(at point, paths []string) {
	p.t.Helper()
	const copyOperation = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: p.absolute(paths), DragOperationsMask: copyOperation}
	p.handOver(func() {
		for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
			Call(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at.X, Y: at.Y, Data: data})
		}
	})
}

func (p *Page) handOver(act func()) {
	p.t.Helper()
	p.Run(`performance.clearMarks("tfloupe:open")`)
	act()
	p.WaitMark("tfloupe:open")
}

func (p *Page) absolute(paths []string) (absolute []string) {
	p.t.Helper()
	for _, path := range paths {
		path, err := filepath.Abs(path)
		must(p.t, err)
		_, err = os.Lstat(path)
		must(p.t, err)
		absolute = append(absolute, path)
	}
	return absolute
}

// Download calls act, and returns the name and content of the file that the page then saves.
func (p *Page) Download(act func()) (name string, content []byte) {
	p.t.Helper()
	folder := TempDir(p.t)
	_, err := chromedp.CallBrowser(p.Context, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(p.Context).BrowserContextID,
	})
	must(p.t, err)
	act()
	p.until("a download", func(context.Context) bool {
		// Chromium writes under other names until the file is complete.
		if saved, _ := os.ReadDir(folder); len(saved) == 1 {
			name = saved[0].Name()
		}
		return name != "" && !strings.HasSuffix(name, ".crdownload") && !strings.HasPrefix(name, ".")
	})
	content, err = os.ReadFile(filepath.Join(folder, name))
	must(p.t, err)
	return name, content
}
