//go:build js && wasm

package webfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

// A File reads a Blob, or a file on the server, at any offset.
type File struct {
	name string
	size int64
	blob js.Value
	url  string // "" for a Blob
}

// NewFile wraps a Blob or {url, size}. Its name is for faults.
func NewFile(name string, source js.Value) *File {
	file := &File{name: name, size: int64(source.Get("size").Float()), blob: source}
	if url := source.Get("url"); url.Truthy() {
		file.url = url.String()
	}
	return file
}

// Size is the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// ReadAt implements io.ReaderAt. It parks the goroutine while the browser reads.
func (f *File) ReadAt(data []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: fs.ErrInvalid}
	}
	n := int(max(0, min(int64(len(data)), f.size-offset)))
	if err := shared.read(f, data[:n], offset); err != nil {
		return 0, f.explain(err)
	}
	if n < len(data) {
		return n, io.EOF
	}
	return n, nil
}

// errChanged means that the server no longer has the file that it listed.
var errChanged = errors.New("the file changed")

// readSlice reads a short range of a Blob, which is quicker than opening a stream on it.
func (f *File) readSlice(data []byte, offset int64) error {
	buffer, err := promise.Await(f.blob.Call("slice", offset, offset+int64(len(data))).Call("arrayBuffer"))
	if err == nil && js.CopyBytesToGo(data, uint8Array.New(buffer)) < len(data) {
		err = io.ErrUnexpectedEOF
	}
	pin(len(data))
	return err
}

// stream returns a ReadableStream of the bytes from start to end.
func (f *File) stream(start, end int64) (js.Value, error) {
	if f.url == "" {
		return f.blob.Call("slice", start, end).Call("stream"), nil
	}
	response, err := promise.Await(js.Global().Call("fetch", f.url, map[string]any{
		"cache":   "no-store",
		"headers": map[string]any{"Range": fmt.Sprintf("bytes=%d-%d", start, end-1)},
	}))
	if err != nil {
		return response, err
	}
	const partialContent, notFound, preconditionFailed = 206, 404, 412
	switch status := response.Get("status").Int(); status {
	case partialContent:
		return response.Get("body"), nil
	case notFound, preconditionFailed:
		return response, errChanged
	default:
		return response, fmt.Errorf("status %d", status)
	}
}

func (f *File) explain(err error) *fault.Error {
	if f.url != "" && !errors.Is(err, errChanged) {
		return &fault.Error{
			Kind: fault.Unreadable, File: f.name, Problem: "cannot be read: the server that offered it no longer does",
			Advice: "Check the connection, or start \"tfloupe serve\" again and open the address that it prints.",
		}
	}
	// Browsers give a stream the same error whether its file was rewritten, removed or forbidden.
	return &fault.Error{
		Kind: fault.Unreadable, File: f.name, Problem: "has changed since it was opened, or cannot be read",
		Advice: "Check that it is still there and that you may read it, then open the model again.",
	}
}
