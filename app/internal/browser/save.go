//go:build js && wasm

package browser

import (
	"errors"
	"syscall/js"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

const (
	// streamFrom is the expected size from which the user is asked where to write, if the browser can ask.
	streamFrom = 256 << 20
	// maxDownload limits a file that must be complete in the browser's own storage before it is saved.
	maxDownload = 2 << 30
)

// Dismissed is what a save ends with when the user closes the dialog that asks where to write.
var Dismissed = &fault.Error{Kind: fault.Unreadable, File: "The file", Problem: "was not saved"}

// Save downloads what the worker's handler writes, up to 2 GiB, as a file of the given name.
// Nothing is saved if the handler fails. onDone is called once, unless cancel comes first.
func (w *Worker) Save(fileName, name string, params []byte, onProgress func(progress.Update), onDone func(*fault.Error)) (cancel func()) {
	return w.SaveSized(0, fileName, name, params, onProgress, onDone)
}

// SaveSized is Save for a file of about expectedBytes. A large one is written straight to disk, with
// no limit, where the browser allows that; for that, call it while handling the user's click.
func (w *Worker) SaveSized(expectedBytes int64, fileName, name string, params []byte, onProgress func(progress.Update), onDone func(*fault.Error)) (cancel func()) {
	s := &saving{worker: w, events: make(chan saveEvent, 3)}
	go func() {
		target, err := chooseTarget(fileName, expectedBytes)
		if err == nil {
			if err = s.run(target, name, params, onProgress); err != nil {
				target.discard()
			}
		}
		switch {
		case s.cancelled:
		case err != nil:
			onDone(notSaved(fileName, err))
		default:
			onDone(nil)
		}
	}()
	return func() {
		if !s.cancelled {
			s.cancelled = true
			w.cancel(s.id)
			s.events <- saveEvent{err: Dismissed}
		}
	}
}

type saving struct {
	worker    *Worker
	id        int
	cancelled bool
	events    chan saveEvent // has room for a part, the answer and a cancellation, so no sender waits
}

// A saveEvent is a part of the file, a fault, or (with neither) the file's end.
type saveEvent struct {
	part js.Value
	err  *fault.Error
}

func (s *saving) run(target saveTarget, name string, params []byte, onProgress func(progress.Update)) error {
	if s.cancelled {
		return Dismissed
	}
	s.id = s.worker.start(name, params, &pending{
		onProgress: onProgress,
		onPart:     func(bytes js.Value) { s.events <- saveEvent{part: bytes} },
		onAnswer:   func(_ []byte, err *fault.Error) { s.events <- saveEvent{err: err} },
	})
	defer s.worker.cancel(s.id)
	for {
		event := <-s.events
		switch {
		case event.err != nil:
			return event.err
		case event.part.IsUndefined():
			return target.commit()
		}
		if err := target.write(event.part); err != nil {
			return err
		}
		buffer := event.part.Get("buffer")
		s.worker.port.Call("postMessage", object{"type": moreMessage, "id": s.id, "buffer": buffer}, []any{buffer})
	}
}

func notSaved(fileName string, err error) *fault.Error {
	if thrown, ok := errors.AsType[js.Error](err); ok {
		return &fault.Error{Kind: fault.Unreadable, File: fileName, Problem: "was not saved: " + trimStop(thrown.Get("message").String())}
	}
	return fault.From(fileName, err)
}
