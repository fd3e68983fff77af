//go:build js && wasm

// The wasm program is tfloupe in the browser. One binary runs as the page and as each of its workers.
package main

import (
	"io/fs"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/wasm/internal/webfs"
)

func main() {
	if js.Global().Get("document").Truthy() {
		app.RunPage()
	} else {
		app.RunWorker(mount)
	}
	select {}
}

func mount(sources js.Value) (fs.FS, core.Opener) {
	ops.LoadExplanationsWith(fetchExplanations) // not before there is a model, so that starting never waits for them
	return webfs.New(sources), core.Opener{
		Loose:       true,
		ConvertText: convertText,
		Decompress:  decompress,
		NewStore:    func() (core.Store, error) { return webfs.NewStore(), nil },
	}
}
