//go:build js && wasm

// Text converts one text protobuf to binary. It runs in a worker of its own, which the caller
// ends afterwards (or earlier, to cancel), because WebAssembly memory never shrinks.
//
// The worker's messages, in order:
//
//	out  {ready: true}
//	in   {name: string, message: string, text: Uint8Array}   the arguments of textproto.Convert
//	out  {stage: string, done: number, total: number}        any number of times
//	out  {binary: Uint8Array | null, fault: string}          the last
//
// fault is empty, or a fault.Error as JSON. It comes with a binary if a part was left out.
package main

import (
	"context"
	"encoding/json"
	"io"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/textproto"
)

func main() {
	requests := make(chan js.Value, 1)
	js.Global().Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		requests <- args[0].Get("data")
		return nil
	}))
	post(map[string]any{"ready": true})
	convert(<-requests)
}

func post(message map[string]any, transfer ...any) {
	js.Global().Call("postMessage", message, transfer)
}

func convert(request js.Value) {
	ctx := progress.Observe(context.Background(), func(update progress.Update) {
		post(map[string]any{"stage": update.Stage, "done": update.Done, "total": update.Total})
	})
	name, text := request.Get("name").String(), request.Get("text")
	binary, err := textproto.Convert(ctx, name, request.Get("message").String(), io.NewSectionReader(byteArray{text}, 0, int64(text.Length())))

	var problem []byte
	if err != nil {
		problem, _ = json.Marshal(fault.From(name, err)) // strings and numbers always marshal
	}
	if binary == nil {
		post(map[string]any{"binary": nil, "fault": string(problem)})
		return
	}
	array := js.Global().Get("Uint8Array").New(len(binary))
	js.CopyBytesToJS(array, binary)
	post(map[string]any{"binary": array, "fault": string(problem)}, array.Get("buffer"))
}

// A byteArray reads a Uint8Array, within the bounds that a SectionReader keeps.
type byteArray struct{ js.Value }

func (a byteArray) ReadAt(data []byte, offset int64) (int, error) {
	return js.CopyBytesToGo(data, a.Call("subarray", offset)), nil
}
