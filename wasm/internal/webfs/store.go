//go:build js && wasm

package webfs

import (
	"errors"
	"syscall/js"

	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

// A Store is a File that grows. Its bytes are in Blobs, outside Go's heap.
type Store struct {
	File
	staging js.Value // a Uint8Array that is reused, so that no write pins a buffer
}

// NewStore returns an empty Store.
func NewStore() *Store {
	return &Store{File: File{name: "The unpacked archive", blob: js.Global().Get("Blob").New()}, staging: uint8Array.New(0)}
}

// Write appends data.
func (s *Store) Write(data []byte) (int, error) {
	if s.staging.Length() < len(data) {
		s.staging = uint8Array.New(2 * len(data))
	}
	js.CopyBytesToJS(s.staging, data)
	grown := js.Global().Get("Blob").New([]any{s.blob, s.staging.Call("subarray", 0, len(data))})
	// A Blob that the browser had no room for says so only when it is read.
	if _, err := promise.Await(grown.Call("slice", -1).Call("arrayBuffer")); err != nil {
		return 0, errors.New("the browser has no room for it")
	}
	s.blob, s.size = grown, s.size+int64(len(data))
	return len(data), nil
}

// Close lets the browser drop the bytes.
func (s *Store) Close() error {
	s.blob, s.size = js.Global().Get("Blob").New(), 0
	return nil
}
