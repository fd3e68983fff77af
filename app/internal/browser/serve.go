//go:build js && wasm

package browser

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"syscall/js"
	"time"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

const progressInterval = 100 * time.Millisecond

// A Request is one call of Worker.Ask or Worker.Save, as the worker sees it.
type Request struct {
	Name   string
	Params []byte

	// Files returns what is mounted in a slot (no files, if nothing is) and the means to open it.
	Files func(slot string) (fs.FS, core.Opener)
}

type server struct {
	port   js.Value
	mount  func(sources js.Value) (fs.FS, core.Opener)
	handle func(ctx context.Context, request Request, out io.Writer) error

	arriving js.Value // batches for the next mount
	slots    map[string]mounted
	running  map[int]*job
}

type mounted struct {
	files  fs.FS
	opener core.Opener
}

// A job is a request that is being handled.
type job struct {
	id      int
	cancel  context.CancelFunc
	buffers chan js.Value // the buffer for parts, whenever the page is not using it
}

// Serve answers the page's requests, each in a goroutine of its own, and never returns.
// The newest goes first, since that is what the user is looking at.
//
// mount turns an array of {paths, files} into a file system. What handle writes is the answer,
// unless it fails or panics. Its context ends when the page cancels, which the worker can hear only
// while handle reads a file or counts its work with the progress package.
// prepare runs first if the user has given the page no files yet, until the page sends anything.
func Serve(mount func(sources js.Value) (fs.FS, core.Opener), prepare func(context.Context), handle func(ctx context.Context, request Request, out io.Writer) error) {
	s := &server{
		port: loader.Get("port"), mount: mount, handle: handle,
		arriving: global.Get("Array").New(), slots: map[string]mounted{}, running: map[int]*job{},
	}
	idle, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	s.port.Set("onmessage", handler(func(event js.Value) { interrupt(); s.receive(event.Get("data")) }))
	// This pacer's first step is a pause, in which files that came during the start are heard.
	if pacer := (pacer{}); loader.Get("isAheadOfUser").Truthy() && pacer.pace() && idle.Err() == nil {
		prepare(progress.Observe(idle, func(progress.Update) { pacer.pace() }))
	}
	s.port.Call("postMessage", object{"type": readyMessage})
	select {}
}

func (s *server) receive(message js.Value) {
	switch message.Get("type").String() {
	case filesMessage:
		s.arriving.Call("push", message.Get("batch"))
	case mountMessage:
		files, opener := s.mount(s.arriving.Call("splice", 0))
		s.slots[message.Get("slot").String()] = mounted{files, opener}
	case askMessage:
		ctx, cancel := context.WithCancel(context.Background())
		j := &job{id: message.Get("id").Int(), cancel: cancel, buffers: make(chan js.Value, 1)}
		s.running[j.id] = j
		request := Request{Name: message.Get("name").String(), Params: bytesToGo(message.Get("params")), Files: s.files}
		go s.answer(ctx, j, request, message.Get("inParts").Bool())
	case moreMessage:
		if j := s.running[message.Get("id").Int()]; j != nil {
			j.buffers <- message.Get("buffer")
		}
	case cancelMessage:
		if j := s.running[message.Get("id").Int()]; j != nil {
			j.cancel()
		}
	}
}

func (s *server) files(slot string) (fs.FS, core.Opener) {
	if found, ok := s.slots[slot]; ok {
		return found.files, found.opener
	}
	return s.mount(global.Get("Array").New())
}

func (s *server) answer(ctx context.Context, j *job, request Request, inParts bool) {
	defer delete(s.running, j.id)
	defer j.cancel()
	ctx = progress.Observe(ctx, s.observer(j.id))

	var whole bytes.Buffer
	var err error
	if inParts {
		j.buffers <- global.Get("ArrayBuffer").New(partSize)
		out := bufio.NewWriterSize(partWriter{ctx, s.port, j}, partSize)
		if err = s.call(ctx, request, out); err == nil {
			err = out.Flush()
		}
	} else {
		err = s.call(ctx, request, &whole)
	}

	switch {
	case ctx.Err() != nil: // nobody is listening
	case err != nil:
		problem, ok := errors.AsType[*fault.Error](err)
		if !ok {
			problem = &fault.Error{Kind: fault.Unreadable, File: "tfloupe", Problem: "cannot do that: " + trimStop(err.Error())}
		}
		s.port.Call("postMessage", object{"type": faultMessage, "id": j.id, "fault": encodeFault(problem)})
	default:
		answer := bytesToJS(whole.Bytes())
		s.port.Call("postMessage", object{"type": answerMessage, "id": j.id, "bytes": answer}, []any{answer.Get("buffer")})
	}
}

func (s *server) call(ctx context.Context, request Request, out io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			global.Get("console").Call("error", fmt.Sprintf("panic in %s: %v\n%s", request.Name, cause, debug.Stack()))
			err = &fault.Error{
				Kind: fault.Unreadable, File: "tfloupe", Problem: fmt.Sprintf("ran into a bug of its own: %v", cause),
				Advice: "Please report it, with the details from the browser's console.",
			}
		}
	}()
	return s.handle(ctx, request, out)
}

// observer lets messages in while a request works, and tells the page how far it is.
// Work that is over before the first interval reports nothing.
func (s *server) observer(id int) func(progress.Update) {
	pacer, reported := newPacer(id), time.Now()
	lastPercent, lastStage := -1, ""
	return func(update progress.Update) {
		// Each report makes the page render, so one that would not move its percentage is left out.
		percent := int(100 * float64(update.Done) / float64(max(1, update.Total)))
		if pacer.pace() && time.Since(reported) >= progressInterval && (percent != lastPercent || update.Stage != lastStage) {
			reported, lastPercent, lastStage = time.Now(), percent, update.Stage
			s.port.Call("postMessage", object{"type": progressMessage, "id": id, "stage": update.Stage, "done": update.Done, "total": update.Total})
		}
	}
}

const partSize = 2 << 20

// A partWriter lends one buffer to the page again and again, so a file of any size takes flat memory.
type partWriter struct {
	ctx  context.Context
	port js.Value
	job  *job
}

func (p partWriter) Write(data []byte) (written int, err error) {
	for written < len(data) {
		select {
		case <-p.ctx.Done():
			return written, p.ctx.Err()
		case buffer := <-p.job.buffers:
			part := global.Get("Uint8Array").New(buffer, 0, min(partSize, len(data)-written))
			written += js.CopyBytesToJS(part, data[written:])
			p.port.Call("postMessage", object{"type": partMessage, "id": p.job.id, "bytes": part}, []any{buffer})
		}
	}
	return written, nil
}
