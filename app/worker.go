//go:build js && wasm

package app

import (
	"context"
	"io"
	"io/fs"
	"runtime"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core"
)

// RunWorker answers the page's requests. mount turns the files that the page sends into a file system.
func RunWorker(mount func(sources js.Value) (fs.FS, core.Opener)) {
	reserveHeap()
	browser.Urgent[query.Draw.Name] = true // the checks that run on every tab can wait for the graph
	var session query.Session
	browser.Serve(mount, func(ctx context.Context, request browser.Request, out io.Writer) error {
		return session.Handle(ctx, request.Files, request.Name, request.Params, out)
	})
}

// reserveHeap grows the WebAssembly memory once, while the worker has nothing to do. Each growth makes
// the browser collect garbage, and pages that are never touched take no memory.
func reserveHeap() {
	runtime.KeepAlive(make([]byte, 128<<20))
	runtime.GC()
}
