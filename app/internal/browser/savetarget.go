//go:build js && wasm

package browser

import (
	"errors"
	"syscall/js"
	"time"

	"github.com/tfloupe/tfloupe/core/fault"
)

// A saveTarget holds a file's parts until it is committed or discarded.
type saveTarget interface {
	write(bytes js.Value) error
	commit() error
	discard()
}

func chooseTarget(fileName string, expectedBytes int64) (saveTarget, error) {
	if expectedBytes >= streamFrom && global.Get("showSaveFilePicker").Truthy() {
		handle, err := await(global.Call("showSaveFilePicker", object{"suggestedName": fileName}))
		if err == nil {
			stream, err := await(handle.Call("createWritable"))
			return diskFile{handle, stream}, err
		}
		// Any other refusal, as inside a frame, leaves the ordinary download.
		if thrown, _ := errors.AsType[js.Error](err); thrown.Get("name").String() == "AbortError" {
			return nil, Dismissed
		}
	}
	target := &download{name: fileName, parts: global.Get("Array").New()}
	return target, target.admit(expectedBytes)
}

// A download keeps its parts as Blobs, which are outside Go's heap.
type download struct {
	name  string
	parts js.Value
	size  int64
}

func (d *download) admit(size int64) error {
	if size <= maxDownload {
		return nil
	}
	return &fault.Error{
		Kind: fault.TooLarge, File: d.name, Problem: "is larger than the 2 GiB that tfloupe can save in this browser",
		Advice: "Write it with the tfloupe command instead.",
	}
}

func (d *download) write(bytes js.Value) error {
	d.size += int64(bytes.Length())
	d.parts.Call("push", global.Get("Blob").New([]any{bytes}))
	return d.admit(d.size)
}

func (d *download) commit() error {
	file := global.Get("Blob").New(d.parts, object{"type": "application/octet-stream"})
	// A Blob that the browser had no room for says so only when it is read.
	if _, err := await(file.Call("slice", -1).Call("arrayBuffer")); err != nil {
		return err
	}
	Download(d.name, file)
	d.discard()
	return nil
}

// Download hands a Blob to the user as a file.
func Download(fileName string, file js.Value) {
	url := global.Get("URL").Call("createObjectURL", file)
	link := global.Get("document").Call("createElement", "a")
	link.Set("href", url)
	link.Set("download", fileName)
	link.Call("click")
	// No event says when the browser has taken the file.
	time.AfterFunc(time.Minute, func() { global.Get("URL").Call("revokeObjectURL", url) })
}

func (d *download) discard() { d.parts.Set("length", 0) }

// A diskFile is written to a temporary file, which the browser moves into place when it is closed.
type diskFile struct{ handle, stream js.Value }

func (d diskFile) write(bytes js.Value) error {
	_, err := await(d.stream.Call("write", bytes))
	return err
}

func (d diskFile) commit() error {
	_, err := await(d.stream.Call("close"))
	return err
}

func (d diskFile) discard() {
	_, _ = await(d.stream.Call("abort"))
	// The dialog has left an empty file behind.
	if file, err := await(d.handle.Call("getFile")); err == nil && file.Get("size").Float() == 0 && d.handle.Get("remove").Truthy() {
		_, _ = await(d.handle.Call("remove"))
	}
}
