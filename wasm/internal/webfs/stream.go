//go:build js && wasm

package webfs

import (
	"io"
	"runtime"
	"syscall/js"

	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

const chunkSize = 2 << 20

var (
	uint8Array = js.Global().Get("Uint8Array")
	ignore     = js.FuncOf(func(js.Value, []js.Value) any { return nil })

	spareBuffers []js.Value // left by closed streams

	// A js.Value pins its buffer until Go collects, and a loop that allocates nothing never does.
	pinnedBytes int
)

// A Stream reads a ReadableStream in flat memory.
type Stream struct {
	reader js.Value
	buffer js.Value // lent to the browser for each chunk; undefined if it brings its own
	chunk  js.Value
	used   int // bytes of chunk
	length int
}

// NewStream takes over a ReadableStream of bytes.
func NewStream(readable js.Value) *Stream {
	reader, ok := byteReader(readable)
	if !ok {
		return &Stream{reader: readable.Call("getReader")}
	}
	if len(spareBuffers) == 0 {
		return &Stream{reader: reader, buffer: js.Global().Get("ArrayBuffer").New(chunkSize)}
	}
	buffer := spareBuffers[len(spareBuffers)-1]
	spareBuffers = spareBuffers[:len(spareBuffers)-1]
	return &Stream{reader: reader, buffer: buffer}
}

// byteReader returns a reader that fills our buffer. Only the attempt tells whether a stream has one.
func byteReader(readable js.Value) (reader js.Value, ok bool) {
	defer func() { ok = recover() == nil }()
	return readable.Call("getReader", map[string]any{"mode": "byob"}), true
}

// Read implements io.Reader.
func (s *Stream) Read(data []byte) (int, error) {
	if err := s.fill(); err != nil {
		return 0, err
	}
	n := js.CopyBytesToGo(data, s.chunk.Call("subarray", s.used))
	s.used += n
	return n, nil
}

func (s *Stream) skip(count int) error {
	for count > 0 {
		if err := s.fill(); err != nil {
			return err
		}
		n := min(count, s.length-s.used)
		s.used, count = s.used+n, count-n
	}
	return nil
}

func (s *Stream) fill() error {
	for s.used == s.length {
		var arguments []any
		lends := !s.buffer.IsUndefined()
		if lends {
			arguments = []any{uint8Array.New(s.buffer)}
			s.buffer = js.Undefined() // a read that fails does not give it back
		}
		result, err := promise.Await(s.reader.Call("read", arguments...))
		if err != nil {
			return err
		}
		if result.Get("done").Bool() {
			return io.EOF
		}
		s.chunk = result.Get("value")
		s.used, s.length = 0, s.chunk.Length()
		if lends {
			s.buffer = s.chunk.Get("buffer")
		} else {
			pin(s.length)
		}
	}
	return nil
}

// pin counts the bytes of a buffer that is used once, and collects when they add up.
func pin(size int) {
	const maxPinned = 64 << 20
	if pinnedBytes += size; pinnedBytes > maxPinned {
		pinnedBytes = 0
		runtime.GC()
	}
}

// Close stops the browser's reading.
func (s *Stream) Close() {
	s.reader.Call("cancel").Call("catch", ignore)
	if !s.buffer.IsUndefined() {
		spareBuffers = append(spareBuffers, s.buffer)
		s.buffer = js.Undefined()
	}
}
