//go:build js && wasm

package app

import (
	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/dom"
	"github.com/tfloupe/tfloupe/app/internal/view"
)

// RunPage starts the page, in a task of its own so that it holds its thread only briefly.
func RunPage() {
	collectRarely(24)
	browser.NextTask(startPage)
}

func startPage() {
	o := &opener{Document: &dom.Document{}, spare: startWorker()}
	page := view.NewPage(o)
	o.page = page
	o.Attach(page)
	browser.OnSource(o.receive, o.walking, o.fail)
	browser.OnOffline(func() { page.Offers.Offline = true; o.Refresh() })
	browser.OnInstallable(func(install func()) { page.Offers.Install = install; o.Refresh() })
	browser.OnUpdate(func(apply func()) { page.Offers.Update = apply; o.Refresh() })
}
