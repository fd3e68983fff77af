//go:build js && wasm

package browser

import (
	"maps"
	"slices"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A Worker is the page's handle on another copy of the program, which runs Serve.
// It can be used at once: messages wait until it has started.
type Worker struct {
	thread, port js.Value
	listener     js.Func
	died         func(error)
	ended        *fault.Error // why it no longer answers; nil while it runs

	outbox   []object
	requests map[int]*pending
	lastID   int
}

// pending is a request that has no answer yet.
type pending struct {
	onProgress func(progress.Update)
	onPart     func(bytes js.Value) // nil if the answer comes whole
	onAnswer   func(answer []byte, err *fault.Error)
}

// StartWorker starts a worker. If it ever ends by itself, as when it runs out of memory, its open
// requests are answered with a fault and then died is called with the same one.
func StartWorker(died func(error)) *Worker {
	started := loader.Call("startWorker")
	w := &Worker{thread: started.Get("worker"), port: started.Get("port"), died: died, requests: map[int]*pending{}}
	w.listener = handler(func(event js.Value) {
		if event.Get("type").String() == "error" {
			w.die("its script did not run")
		} else {
			w.receive(event.Get("data"))
		}
	})
	w.port.Set("onmessage", w.listener)
	w.thread.Set("onerror", w.listener)
	return w
}

// Mount replaces a slot's files with the union of the sources, of which the later win.
// Requests made after it see the new files.
func (w *Worker) Mount(slot string, sources ...Source) {
	for _, source := range sources {
		for i := range source.batches {
			if message := (object{"type": filesMessage, "batch": source.batch(i)}); i == 0 {
				w.send(message)
			} else {
				w.enqueue(message)
			}
		}
	}
	w.send(object{"type": mountMessage, "slot": slot})
}

// Ask sends a request to the worker's handler. onAnswer is called once, never before Ask returns,
// and not at all after cancel or Stop. onProgress may be nil.
func (w *Worker) Ask(name string, params []byte, onProgress func(progress.Update), onAnswer func(answer []byte, err *fault.Error)) (cancel func()) {
	id := w.start(name, params, &pending{onProgress: onProgress, onAnswer: onAnswer})
	return func() { w.cancel(id) }
}

// Stop ends the worker and frees its memory. A Save in progress fails.
func (w *Worker) Stop() {
	maps.DeleteFunc(w.requests, func(_ int, request *pending) bool { return request.onPart == nil })
	w.end(&fault.Error{Kind: fault.Unreadable, File: "The model", Problem: "was closed before the work was done"})
}

func (w *Worker) start(name string, params []byte, request *pending) (id int) {
	w.lastID++
	id = w.lastID
	w.requests[id] = request
	if w.ended != nil {
		NextTask(func() { w.finish(id, nil, w.ended) })
	}
	w.send(object{"type": askMessage, "id": id, "name": name, "params": bytesToJS(params), "inParts": request.onPart != nil})
	return id
}

func (w *Worker) cancel(id int) {
	if w.requests[id] != nil {
		delete(w.requests, id)
		w.send(object{"type": cancelMessage, "id": id})
	}
}

func (w *Worker) finish(id int, answer []byte, err *fault.Error) {
	if request := w.requests[id]; request != nil {
		delete(w.requests, id)
		request.onAnswer(answer, err)
	}
}

// send posts a message at once, so that the worker starts while the page renders, unless others are waiting.
func (w *Worker) send(message object) {
	if len(w.outbox) > 0 {
		w.enqueue(message)
	} else {
		w.port.Call("postMessage", message)
	}
}

// enqueue posts messages in order, pausing in a long run of them so that the page stays responsive.
func (w *Worker) enqueue(message object) {
	if w.outbox = append(w.outbox, message); len(w.outbox) > 1 {
		return
	}
	go func() {
		for pacer := newPacer(0); len(w.outbox) > 0; {
			w.port.Call("postMessage", w.outbox[0])
			pacer.pace()
			w.outbox = w.outbox[1:]
		}
		w.outbox = nil
	}()
}

func (w *Worker) receive(message js.Value) {
	kind := message.Get("type").String()
	switch kind {
	case readyMessage:
		markNow("tfloupe:boot")
		return
	case diedMessage:
		w.die(message.Get("reason").String())
		return
	}
	id := message.Get("id").Int()
	switch request := w.requests[id]; {
	case request == nil: // cancelled
	case kind == answerMessage:
		w.finish(id, bytesToGo(message.Get("bytes")), nil)
	case kind == faultMessage:
		w.finish(id, nil, decodeFault(message.Get("fault").String()))
	case kind == partMessage:
		request.onPart(message.Get("bytes"))
	case request.onProgress != nil:
		request.onProgress(progress.Update{
			Stage: message.Get("stage").String(),
			Done:  int64(message.Get("done").Float()),
			Total: int64(message.Get("total").Float()),
		})
	}
}

func (w *Worker) die(reason string) {
	problem := &fault.Error{
		Kind: fault.Unreadable, File: "The worker that reads the model", Problem: "stopped: " + trimStop(reason),
		Advice: "Open the model again. If that fails too, use the tfloupe command, which is not limited to a browser's 4 GiB of memory.",
	}
	w.end(problem)
	w.died(problem)
}

func (w *Worker) end(why *fault.Error) {
	if w.ended != nil {
		return
	}
	w.ended = why
	w.thread.Call("terminate")
	w.thread.Set("onerror", nil)
	w.port.Set("onmessage", nil)
	w.port.Call("close")
	w.listener.Release()
	for _, id := range slices.Sorted(maps.Keys(w.requests)) {
		w.finish(id, nil, why)
	}
}
