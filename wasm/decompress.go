//go:build js && wasm

package main

import (
	"io"
	"syscall/js"

	"github.com/tfloupe/tfloupe/wasm/internal/promise"
	"github.com/tfloupe/tfloupe/wasm/internal/webfs"
)

// The browser unpacks all of a piece at once, and deflate can make a thousand times its size.
const packedPiece = 64 << 10

// decompress unpacks with the browser's DecompressionStream, which is much faster than Go's here.
func decompress(format string, packed io.Reader) (io.ReadCloser, error) {
	transform := js.Global().Get("DecompressionStream").New(format)
	d := &decompressor{unpacked: webfs.NewStream(transform.Get("readable")), fed: make(chan struct{})}
	go d.feed(transform.Get("writable").Call("getWriter"), packed)
	return d, nil
}

type decompressor struct {
	unpacked *webfs.Stream
	fed      chan struct{} // closed when feed no longer uses its reader
}

// feed ends with its input, or when the browser refuses a piece. Either way, Read hears of any error.
func (d *decompressor) feed(writer js.Value, packed io.Reader) {
	defer close(d.fed)
	piece, array := make([]byte, packedPiece), js.Global().Get("Uint8Array").New(packedPiece)
	for {
		n, err := packed.Read(piece)
		js.CopyBytesToJS(array, piece[:n])
		if _, refusal := promise.Await(writer.Call("write", array.Call("subarray", 0, n))); refusal != nil {
			return
		}
		switch {
		case err == io.EOF:
			_, _ = promise.Await(writer.Call("close"))
			return
		case err != nil:
			_, _ = promise.Await(writer.Call("abort", js.Global().Get("Error").New(err.Error())))
			return
		}
	}
}

func (d *decompressor) Read(data []byte) (int, error) { return d.unpacked.Read(data) }

func (d *decompressor) Close() error {
	d.unpacked.Close()
	<-d.fed
	return nil
}
