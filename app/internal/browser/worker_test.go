//go:build js && wasm

package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall/js"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// The test binary is the worker's program too, as the real one is.
func TestMain(m *testing.M) {
	if !global.Get("document").Truthy() {
		Serve(mountNames, func(context.Context) {}, handleForTests)
	}
	m.Run()
}

func mountNames(batches js.Value) (fs.FS, core.Opener) {
	files := fstest.MapFS{}
	for i := range batches.Length() {
		for name := range strings.SplitSeq(batches.Index(i).Get("paths").String(), "\x00") {
			files[name] = &fstest.MapFile{}
		}
	}
	return files, core.Opener{}
}

var (
	sampleFault = &fault.Error{Kind: fault.Ambiguous, File: "a", Problem: "b", Offset: 1 << 40, Detail: "c", Advice: "d", Command: "e", Choices: []string{"f"}}
	spinEnded   = make(chan struct{})
	turns       string
)

func pattern(size int) []byte { return bytes.Repeat([]byte("0123456"), size/7+1)[:size] }

func handleForTests(ctx context.Context, request Request, out io.Writer) (err error) {
	switch request.Name {
	case "write", "write and fail":
		size, _ := strconv.Atoi(string(request.Params))
		if _, err = out.Write(pattern(size)); request.Name == "write and fail" {
			err = sampleFault
		}
	case "count":
		files, _ := request.Files(string(request.Params))
		_, err = fmt.Fprint(out, len(files.(fstest.MapFS)))
	case "spin":
		for meter := progress.Start(ctx, "Spinning", 5<<32); err == nil; {
			err = meter.Tick()
		}
		close(spinEnded)
	case "take turns":
		meter := progress.Start(ctx, "Taking turns", 0)
		for start := time.Now(); time.Since(start) < 20*turn; {
			if name := string(request.Params); !strings.HasSuffix(turns, name) {
				turns += name
			}
			_ = meter.Add(1)
		}
		_, err = io.WriteString(out, turns)
	case "wait for the spin":
		<-spinEnded
	case "panic":
		panic("off by one")
	case "exit":
		os.Exit(2)
	}
	return err
}

func started(t *testing.T) *Worker {
	w := StartWorker(func(err error) { t.Errorf("died: %v", err) })
	t.Cleanup(w.Stop)
	return w
}

func ask(w *Worker, name, params string) (answer string, problem *fault.Error) {
	done := make(chan struct{})
	w.Ask(name, []byte(params), nil, func(data []byte, err *fault.Error) { answer, problem = string(data), err; close(done) })
	<-done
	return answer, problem
}

func TestFaultsAndPanicsCrossAndTheWorkerGoesOn(t *testing.T) {
	w := started(t)
	if answer, problem := ask(w, "write and fail", "3"); answer != "" || !cmp.Equal(problem, sampleFault) {
		t.Errorf("got %q and %#v", answer, problem)
	}
	if _, problem := ask(w, "panic", ""); problem == nil || !strings.Contains(problem.Error(), "off by one") {
		t.Errorf("a panic gave %v", problem)
	}
	if answer, problem := ask(w, "write", "9"); answer != "012345601" || problem != nil {
		t.Errorf("got %q and %v", answer, problem)
	}
}

func TestABusyWorkerReportsAnswersOthersAndHearsCancel(t *testing.T) {
	w := started(t)
	updates := make(chan progress.Update, 1000)
	cancel := w.Ask("spin", nil, func(update progress.Update) { updates <- update }, func([]byte, *fault.Error) {
		t.Error("a cancelled request was answered")
	})
	if update := <-updates; update.Stage != "Spinning" || update.Total != 5<<32 || update.Done == 0 {
		t.Errorf("got %+v", update)
	}
	if answer, _ := ask(w, "write", "2"); answer != "01" {
		t.Errorf("got %q", answer)
	}
	cancel()
	if _, problem := ask(w, "wait for the spin", ""); problem != nil {
		t.Error(problem)
	}
}

func TestTheNewestRequestHasEveryTurn(t *testing.T) {
	w := started(t)
	w.Ask("take turns", []byte("a"), nil, func([]byte, *fault.Error) {})
	if got, _ := ask(w, "take turns", "b"); got != "ab" {
		t.Errorf("the turns went %s", got)
	}
}

func TestAMountIsWholeBeforeTheNextRequest(t *testing.T) {
	var many, late Source
	for i := range 20 * batchSize {
		many.add("model/"+strconv.Itoa(i), global.Get("Blob").New())
	}
	late.add("shard", global.Get("Blob").New())
	w := started(t)
	w.Mount("", many, late)
	w.Mount("b", late)
	for slot, want := range map[string]string{"": "10001", "b": "1", "unused": "0"} {
		if got, _ := ask(w, "count", slot); got != want {
			t.Errorf("slot %q has %s files, want %s", slot, got, want)
		}
	}
}

func TestSourceNames(t *testing.T) {
	for _, test := range []struct{ paths, name, root string }{
		{"m/a m/b/c m/d/", "m", "m"},
		{"graph.pb", "graph.pb", "graph.pb"},
		{"a.index a.data a.meta", "a.index and 2 more", "."},
	} {
		var source Source
		for _, name := range strings.Fields(test.paths) {
			source.add(name, nil)
		}
		if source.Name() != test.name || source.Root() != test.root {
			t.Errorf("%s: name %q, root %q", test.paths, source.Name(), source.Root())
		}
	}
	var source Source
	source.add("shard", nil)
	source.add("empty/", nil)
	if got := source.Paths(); !slices.Equal(got, []string{"shard"}) {
		t.Errorf("got %q", got)
	}
}

func TestDeathAnswersEveryRequest(t *testing.T) {
	died := make(chan error, 1)
	w := StartWorker(func(err error) { died <- err })
	_, during := ask(w, "exit", "")
	_, after := ask(w, "write", "1")
	if err := <-died; during == nil || after != during || !errors.Is(err, during) {
		t.Errorf("got %v, %v and %v", during, after, err)
	}
}
