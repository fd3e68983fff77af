//go:build js && wasm

package app

import (
	"context"
	"io"
	"io/fs"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/report"
)

// RunWorker answers the page's requests. mount turns the files that the page sends into a file system.
func RunWorker(mount func(sources js.Value) (fs.FS, core.Opener)) {
	browser.Serve(mount, func(ctx context.Context, request browser.Request, out io.Writer) error {
		files, opener := request.Files("")
		model, err := opener.Open(ctx, files, string(request.Params))
		if err != nil {
			return err
		}
		defer model.Close()
		return report.Write(ctx, out, model)
	})
}
