//go:build js && wasm

package browser

import "syscall/js"

// OnUpdate calls ready when a newer build is stored and waiting. Nothing changes until apply is
// called, which reloads the page and so closes the open model.
func OnUpdate(ready func(apply func())) {
	loader.Get("update").Call("then", once(func(apply js.Value) {
		ready(func() { apply.Invoke() })
	}))
}

// OnOffline calls ready once the whole site is stored, so that it works with the server gone.
func OnOffline(ready func()) {
	loader.Get("offline").Call("then", once(func(js.Value) { ready() }))
}

// OnInstallable calls ready if the browser offers to install the page as an app. Calling install,
// once and while handling a click, shows the browser's dialog.
func OnInstallable(ready func(install func())) {
	loader.Get("installable").Call("then", once(func(event js.Value) {
		ready(func() { event.Call("prompt") })
	}))
}
