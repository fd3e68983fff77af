//go:build js && wasm

package browser

import (
	"bytes"
	"strconv"
	"syscall/js"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
)

func replace(t *testing.T, owner js.Value, name string, function func(js.Value) any) {
	original := owner.Get(name)
	t.Cleanup(func() { owner.Set(name, original) })
	if function == nil {
		owner.Set(name, js.Undefined())
		return
	}
	owner.Set(name, js.FuncOf(func(_ js.Value, arguments []js.Value) any { return function(arguments[0]) }))
}

func save(w *Worker, expectedBytes int64, name string, size int) *fault.Error {
	done := make(chan *fault.Error, 1)
	w.SaveSized(expectedBytes, "out.bin", name, []byte(strconv.Itoa(size)), nil, func(err *fault.Error) { done <- err })
	return <-done
}

func contentOf(t *testing.T, blob js.Value) []byte {
	buffer, err := await(blob.Call("arrayBuffer"))
	if err != nil {
		t.Fatal(err)
	}
	return bytesToGo(global.Get("Uint8Array").New(buffer))
}

const severalParts = 2*partSize + 5

func TestOnlyAWholeFileIsDownloaded(t *testing.T) {
	var offered []js.Value
	replace(t, global.Get("URL"), "createObjectURL", func(blob js.Value) any { offered = append(offered, blob); return "data:," })
	replace(t, global, "showSaveFilePicker", nil)
	w := started(t)

	w.Save("out.bin", "write", []byte("5"), nil, func(*fault.Error) { t.Error("a cancelled save ended") })()
	if err := save(w, 0, "write and fail", severalParts); err == nil || err.File != sampleFault.File {
		t.Errorf("a failed save gave %v", err)
	}
	if err := save(w, maxDownload+1, "write", 5); err == nil || err.Kind != fault.TooLarge {
		t.Errorf("a save past the limit gave %v", err)
	}
	if err := save(w, 0, "write", severalParts); err != nil {
		t.Fatal(err)
	}
	if len(offered) != 1 || !bytes.Equal(contentOf(t, offered[0]), pattern(severalParts)) {
		t.Errorf("%d files were offered, or the wrong bytes", len(offered))
	}
}

func TestALargeFileGoesWhereTheUserSays(t *testing.T) {
	folder, err := await(global.Get("navigator").Get("storage").Call("getDirectory"))
	if err != nil {
		t.Fatal(err)
	}
	replace(t, global, "showSaveFilePicker", func(options js.Value) any {
		return folder.Call("getFileHandle", options.Get("suggestedName"), object{"create": true})
	})
	w := started(t)

	if err := save(w, maxDownload+1, "write and fail", severalParts); err == nil {
		t.Error("a failed save succeeded")
	}
	if _, err := await(folder.Call("getFileHandle", "out.bin")); err == nil {
		t.Error("a failed save left a file")
	}

	if err := save(w, maxDownload+1, "write", severalParts); err != nil {
		t.Fatal(err)
	}
	handle, _ := await(folder.Call("getFileHandle", "out.bin"))
	if file, _ := await(handle.Call("getFile")); !bytes.Equal(contentOf(t, file), pattern(severalParts)) {
		t.Error("the file has the wrong bytes")
	}

	replace(t, global, "showSaveFilePicker", func(js.Value) any {
		return global.Get("Promise").Call("reject", global.Get("DOMException").New("", "AbortError"))
	})
	if err := save(w, streamFrom, "write", 5); err != Dismissed {
		t.Errorf("a closed dialog gave %v", err)
	}
}
