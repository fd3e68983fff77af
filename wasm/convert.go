//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"io"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/wasm/internal/promise"
)

// convertText runs wasm/text, whose package comment lists the messages, in a worker that it then ends.
func convertText(ctx context.Context, name, message string, text *io.SectionReader) ([]byte, error) {
	start := js.Global().Get("tfloupe")
	compiled := js.Global().Get("WebAssembly").Call("compileStreaming", js.Global().Call("fetch", start.Get("build").String()+"text.wasm"))
	module, err := promise.Await(compiled)
	if err != nil {
		return nil, &fault.Error{
			Kind: fault.Unreadable, File: name, Problem: "is a text protobuf, and the part of tfloupe that reads those did not load",
			Advice: "Check the connection, reload the page and open it again.",
		}
	}
	array, err := readIntoArray(ctx, text)
	if err != nil {
		return nil, err
	}

	// Only the latest progress matters, and nothing that matters follows any other message unasked.
	messages := make(chan js.Value, 1)
	finished := false
	listener := js.FuncOf(func(_ js.Value, events []js.Value) any {
		if data := events[0].Get("data"); !finished {
			finished = !data.Get("ready").Truthy() && !data.Get("stage").Truthy()
			select {
			case <-messages:
			default:
			}
			messages <- data
		}
		return nil
	})
	defer listener.Release()
	worker := js.Global().Get("Worker").New(start.Get("script"))
	defer worker.Call("terminate")
	defer worker.Set("onmessage", nil)
	worker.Set("onmessage", listener)
	worker.Call("postMessage", map[string]any{"module": module})

	var meter relay
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case data := <-messages:
			switch {
			case data.Get("ready").Truthy():
				worker.Call("postMessage", map[string]any{"name": name, "message": message, "text": array}, []any{array.Get("buffer")})
			case data.Get("stage").Truthy():
				meter.report(ctx, data)
			default:
				return converted(name, data)
			}
		}
	}
}

func readIntoArray(ctx context.Context, text *io.SectionReader) (js.Value, error) {
	array, piece := js.Global().Get("Uint8Array").New(text.Size()), make([]byte, 1<<20)
	for offset := int64(0); offset < text.Size() && ctx.Err() == nil; offset += int64(len(piece)) {
		piece = piece[:min(int64(len(piece)), text.Size()-offset)]
		if n, err := text.ReadAt(piece, offset); n < len(piece) {
			return array, err
		}
		js.CopyBytesToJS(array.Call("subarray", offset), piece)
	}
	return array, ctx.Err()
}

// A relay repeats the other worker's progress in this one.
type relay struct {
	stage string
	done  int64
	meter *progress.Meter
}

func (r *relay) report(ctx context.Context, update js.Value) {
	if stage := update.Get("stage").String(); stage != r.stage {
		*r = relay{stage: stage, meter: progress.Start(ctx, stage, int64(update.Get("total").Float()))}
	}
	done := int64(update.Get("done").Float())
	_ = r.meter.Add(done - r.done) // the caller watches ctx
	r.done = done
}

// converted reads the worker's last message, or the one with which public/worker.js reports its death.
func converted(name string, data js.Value) (binary []byte, err error) {
	if reason := data.Get("reason"); reason.Truthy() {
		return nil, &fault.Error{
			Kind: fault.TooLarge, File: name, Problem: "could not be converted from text: " + reason.String(),
			Advice: "Use the tfloupe command, or save the model as binary protobuf.",
		}
	}
	if array := data.Get("binary"); !array.IsNull() {
		binary = make([]byte, array.Length())
		js.CopyBytesToGo(binary, array)
	}
	if encoded := data.Get("fault").String(); encoded != "" {
		problem := new(fault.Error)
		if err = json.Unmarshal([]byte(encoded), problem); err == nil {
			err = problem
		}
	}
	return binary, err
}
