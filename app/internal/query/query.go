// Package query holds the questions that the page can ask of an open model, and their small answers.
// They run in the worker. Parameters and answers cross to the page as JSON.
package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Files gives the files that the page has put in a slot: "" for the model, "b" for a second one.
type Files func(slot string) (fs.FS, core.Opener)

// A Scope is what a question is asked about.
type Scope struct {
	Model *core.Model
	Meta  *savedmodel.MetaGraph // the one that the user chose; nil for a lone checkpoint
	Files Files

	session *Session
}

// A Query is a question with parameters P and answer A.
type Query[P, A any] struct {
	Name   string
	Answer func(context.Context, *Scope, P) (A, error)
}

// An Export writes a file for the user to save.
type Export[P any] struct{ Name string }

// None is the parameters of a question that has none.
type None struct{}

// A Request is what crosses to the worker.
type Request[P any] struct {
	Meta   int // index of the meta graph; -1 for the main one
	Params P
}

// A handler makes room for a request's parameters, and gives the work that will use them.
type handler func() (params any, write func(context.Context, *Scope, io.Writer) error)

var handlers = map[string]handler{}

// Define adds a question. Long work must count on a progress.Meter, which lets other questions in.
func Define[P, A any](name string, answer func(context.Context, *Scope, P) (A, error)) *Query[P, A] {
	DefineExport(name, func(ctx context.Context, scope *Scope, params P, out io.Writer) error {
		result, err := answer(ctx, scope, params)
		if err != nil {
			return err
		}
		return json.NewEncoder(out).Encode(result)
	})
	return &Query[P, A]{name, answer}
}

// DefineExport adds a kind of file that can be saved.
func DefineExport[P any](name string, write func(context.Context, *Scope, P, io.Writer) error) *Export[P] {
	addHandler(name, func() (any, func(context.Context, *Scope, io.Writer) error) {
		var params P
		return &params, func(ctx context.Context, scope *Scope, out io.Writer) error { return write(ctx, scope, params, out) }
	})
	return &Export[P]{name}
}

func addHandler(name string, h handler) {
	if handlers[name] != nil {
		panic("two queries are named " + name)
	}
	handlers[name] = h
}

// A Session is a worker's one model, with what has been worked out about it.
type Session struct {
	model *core.Model
	memos memos
}

// Scope is the session's model with the meta graph of that index, or else the main one.
func (s *Session) Scope(files Files, meta int) *Scope {
	scope := &Scope{Model: s.model, Files: files, session: s}
	switch {
	case s.model == nil:
	case meta >= 0 && meta < len(s.model.MetaGraphs):
		scope.Meta = s.model.MetaGraphs[meta]
	default:
		scope.Meta = s.model.Main()
	}
	return scope
}

// Handle answers a Request.
func (s *Session) Handle(ctx context.Context, files Files, name string, encoded []byte, out io.Writer) error {
	handle := handlers[name]
	if handle == nil {
		return fmt.Errorf("there is no query %q", name)
	}
	params, write := handle()
	request := Request[any]{Params: params}
	if err := json.Unmarshal(encoded, &request); err != nil {
		return err
	}
	if s.model == nil && name != openName && name != surveyName {
		return errors.New("no model is open")
	}
	return write(ctx, s.Scope(files, request.Meta), out)
}

// A Window is the rows of a long list that the page wants.
type Window struct{ First, Count int }

// Clip returns the bounds of the window in a list of that many rows.
func (w Window) Clip(total int) (first, end int) {
	first = max(0, min(w.First, total-w.Count))
	return first, min(total, first+w.Count)
}

// Rows is a window of a long list.
type Rows[R any] struct {
	Total    int
	First    int // position of Rows[0] in the whole list
	Rows     []R
	Selected int // position of the selection in the whole list, or -1
}

// RowsIn builds the rows of a window.
func RowsIn[R any](window Window, total, selected int, row func(position int) R) Rows[R] {
	first, end := window.Clip(total)
	rows := Rows[R]{Total: total, First: first, Selected: selected}
	for position := first; position < end; position++ {
		rows.Rows = append(rows.Rows, row(position))
	}
	return rows
}

// An Order sorts a list by a column. The zero Order is the stored one.
type Order struct {
	By         string
	Descending bool
}
