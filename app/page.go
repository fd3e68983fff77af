//go:build js && wasm

// Package app is tfloupe's page, and the worker that answers its questions.
package app

import (
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/core/fault"
)

// RunPage starts the page.
func RunPage() {
	document := js.Global().Get("document")
	status := document.Get("body").Call("appendChild", document.Call("createElement", "pre"))
	show := func(state, role, text string) {
		document.Get("body").Get("dataset").Set("state", state)
		status.Set("role", role)
		status.Set("textContent", text)
	}
	worker := browser.StartWorker(func(err error) { show("error", "alert", err.Error()) })
	browser.OnSource(func(source browser.Source) {
		worker.Mount("", source)
		worker.Ask("open", []byte(source.Root()), nil, func(answer []byte, err *fault.Error) {
			if err != nil {
				show("error", "alert", err.Error())
				return
			}
			show("ready", "status", string(answer))
			browser.Mark("tfloupe:ready")
		})
	}, func(int) { show("loading", "status", "") }, func(err *fault.Error) { show("error", "alert", err.Error()) })
}
