//go:build js && wasm

package browser

import (
	"encoding/json"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
)

// The types of message between the page and a worker, with their other fields.
const (
	// To the worker.
	filesMessage  = "files"  // batch: adds to the files of the next mount
	mountMessage  = "mount"  // slot
	askMessage    = "ask"    // id, name, params, inParts
	moreMessage   = "more"   // id, buffer: the last part is stored, and its buffer is handed back
	cancelMessage = "cancel" // id

	// To the page.
	readyMessage    = "ready"
	progressMessage = "progress" // id, stage, done, total
	partMessage     = "part"     // id, bytes: the worker waits for moreMessage
	answerMessage   = "answer"   // id, bytes
	faultMessage    = "fault"    // id, fault (as JSON)
	diedMessage     = "died"     // reason; public/worker.js sends it
)

func bytesToJS(data []byte) js.Value {
	array := global.Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func bytesToGo(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

func encodeFault(problem *fault.Error) string {
	encoded, _ := json.Marshal(problem) // strings and numbers always encode
	return string(encoded)
}

func decodeFault(encoded string) *fault.Error {
	problem := new(fault.Error)
	if err := json.Unmarshal([]byte(encoded), problem); err != nil {
		return fault.From("The worker's answer", err)
	}
	return problem
}
