//go:build js && wasm

package app

import (
	"encoding/json"
	"runtime"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/dom"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// An opener gives each model a worker of its own, since WebAssembly never returns memory.
// The last model's worker ends only once the next model is open.
type opener struct {
	*dom.Document
	page                    *view.Page
	spare, opening, current *worker
	failed                  *drop // of the attempt whose failure is on screen
}

// A drop is the files that the user handed over, with those added later to any of its models.
type drop struct {
	source browser.Source
	added  map[string][]browser.Source // by the model's path, since versions have files of the same names
	models []string                    // all that are known, since a model finds only those right beside it
}

type worker struct {
	*browser.Worker
	drop    *drop
	onDeath func(error)
}

func startWorker() *worker {
	w := &worker{}
	w.Worker = browser.StartWorker(func(err error) {
		if w.onDeath != nil {
			w.onDeath(err)
		}
	})
	return w
}

// SaveSized treats a save dialog that the user closed as no failure.
func (w *worker) SaveSized(size int64, fileName, name string, request []byte, onProgress func(progress.Update), onDone func(*fault.Error)) func() {
	return w.Worker.SaveSized(size, fileName, name, request, onProgress, func(failure *fault.Error) {
		if failure == browser.Dismissed {
			failure = nil
		}
		onDone(failure)
	})
}

func (o *opener) walking(found int) {
	if found > 0 {
		o.page.Opening = view.Opening{Progress: progress.Update{Stage: "Listing files", Done: int64(found)}, Cancel: o.cancel}
		o.Refresh()
	}
}

func (o *opener) receive(source browser.Source) {
	switch model := o.page.Model; {
	case model != nil && source.Slot() != "":
		o.cancel()
		o.current.Mount(source.Slot(), source)
		o.page.Mount(source.Slot(), source.Root())
		o.Flush()
	case model != nil && model.IsCompletedBy(source.Paths()):
		d := o.current.drop
		d.added[model.Path] = append(d.added[model.Path], source)
		o.open(d, model.Path, false)
	default:
		o.open(&drop{source: source, added: map[string][]browser.Source{}}, source.Root(), true)
	}
}

// OpenPath opens another of the models in the files that are on screen.
func (o *opener) OpenPath(name string) {
	if failure := o.page.Opening.Failure; failure != nil && (o.current == nil || slices.Contains(failure.Choices, name)) {
		o.open(o.failed, name, false)
	} else {
		o.open(o.current.drop, name, false)
	}
}

// open opens a path of a drop. In a new drop, the model that the address names goes first.
func (o *opener) open(d *drop, name string, isNew bool) {
	o.cancel()
	w := o.spare
	if o.spare = nil; w == nil {
		w = startWorker()
	}
	o.opening, w.drop = w, d
	sources := append([]browser.Source{d.source}, d.added[name]...)
	w.Mount("", sources...)
	request, _ := json.Marshal(query.Request[string]{Meta: -1, Params: name}) // a string always encodes
	w.Ask(query.Open.Name, request, func(update progress.Update) {
		o.page.Opening.Progress = update
		o.Refresh()
	}, func(answer []byte, failure *fault.Error) {
		var summary query.Summary
		if failure == nil {
			if err := json.Unmarshal(answer, &summary); err != nil {
				failure = fault.From(name, err)
			}
		}
		found := summary.Alternatives
		if failure != nil {
			found = failure.Choices
		}
		if len(found) > len(d.models) {
			d.models = found
		}
		switch linked := o.page.LinkedPath(d.models); {
		case isNew && linked != "" && linked != summary.Path:
			o.open(d, linked, false)
		case failure != nil:
			o.explain(w, name, failure)
		default:
			if slices.Contains(d.models, summary.Path) {
				summary.Alternatives = d.models
			}
			o.show(w, &summary)
		}
	})
	o.page.Opening = view.Opening{Name: sources[len(sources)-1].Name(), Cancel: o.cancel}
	o.Flush()
	if o.current != nil {
		browser.NextTask(runtime.GC) // while the worker starts, so that the next model's views reuse the last one's memory
	}
}

// explain shows a failure once the worker has said what the files are.
func (o *opener) explain(w *worker, name string, failure *fault.Error) {
	if o.current == nil || o.current.drop != w.drop { // else the picker has them
		failure.Choices = slices.DeleteFunc(slices.Clone(w.drop.models), func(other string) bool { return other == name })
	}
	request, _ := json.Marshal(query.Request[query.SurveyParams]{Meta: -1, Params: query.SurveyOf(w.drop.source.Paths(), failure)})
	w.Ask(query.Survey.Name, request, nil, func(answer []byte, _ *fault.Error) {
		o.fail(failure)
		o.failed = w.drop
		_ = json.Unmarshal(answer, &o.page.Opening.Dropped) // without an answer, the failure stands alone
	})
}

func (o *opener) cancel() {
	if o.opening != nil {
		o.opening.Stop()
	}
	o.opening, o.page.Opening = nil, view.Opening{}
}

func (o *opener) fail(failure *fault.Error) {
	o.cancel()
	o.page.Opening.Failure = failure
	o.Refresh()
}

func (o *opener) show(w *worker, summary *query.Summary) {
	isCompletion := o.current != nil && o.current.drop == w.drop && o.page.Model.Path == summary.Path
	if o.current != nil {
		o.current.Stop()
	}
	o.current, o.opening, o.failed = w, nil, nil
	w.onDeath = func(err error) {
		o.page.Opening = view.Opening{Failure: fault.From(summary.Name, err), Retry: func() { o.open(w.drop, summary.Path, false) }}
		o.Refresh()
	}
	o.page.Show(summary, w, isCompletion)
	o.Flush()
	browser.Mark("tfloupe:ready")
}
