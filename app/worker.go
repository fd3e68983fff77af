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
	"github.com/tfloupe/tfloupe/app/internal/rehearsal"
	"github.com/tfloupe/tfloupe/core"
)

// RunWorker answers the page's requests. mount turns the files that the page sends into a file system.
func RunWorker(mount func(sources js.Value) (fs.FS, core.Opener)) {
	collectRarely(96)
	var session query.Session
	browser.Serve(mount, rehearse, func(ctx context.Context, request browser.Request, out io.Writer) error {
		return session.Handle(ctx, request.Files, request.Name, request.Params, out)
	})
}

func rehearse(ctx context.Context) {
	if rehearsal.Run(ctx) == nil { // if it fails, a first model only takes longer
		runtime.GC()
	}
}
