// Package headless renders the page without a browser, and answers its questions in the same goroutine.
package headless

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A Page is a view.Page with a model open.
type Page struct {
	*view.Page
	Copied string
	Wanted string            // the path that the page last asked to open
	Saved  map[string][]byte // by file name

	session     *query.Session
	fsys        fs.FS
	pending     []func(context.Context)
	dirty       bool
	preferences map[string]string
}

// Open opens the model at a path. Every slot holds fsys.
func Open(ctx context.Context, fsys fs.FS, path string) (*Page, error) {
	p := &Page{fsys: fsys, Saved: map[string][]byte{}, preferences: map[string]string{}}
	p.Page = view.NewPage(host{p})
	return p, p.Load(ctx, path)
}

// Load shows another model of the same files.
func (p *Page) Load(ctx context.Context, path string) error {
	session := &query.Session{}
	summary, err := query.Open.Answer(ctx, session.Scope(p.files, -1), path)
	if err == nil {
		p.session = session
		p.Show(&summary, host{p}, false)
	}
	return err
}

func (p *Page) files(string) (fs.FS, core.Opener) { return p.fsys, core.Opener{} }

// Scope is for calling a query's Answer directly.
func (p *Page) Scope() *query.Scope { return p.session.Scope(p.files, -1) }

// Settle renders until every answer is in, and returns the last frame.
func (p *Page) Settle(ctx context.Context) (*view.Frame, error) {
	const maxRenders = 100
	for range maxRenders {
		p.dirty = false
		frame := p.Render() // which may itself ask for another
		for ; len(p.pending) > 0; p.pending = p.pending[1:] {
			p.pending[0](ctx)
		}
		if !p.dirty || ctx.Err() != nil {
			return frame, ctx.Err()
		}
	}
	return nil, errors.New("the page never settles")
}

// host stands in for both the browser and the worker.
type host struct{ p *Page }

func (h host) Refresh()                         { h.p.dirty = true }
func (h host) SetFragment(string, bool)         {}
func (h host) Step(int)                         {}
func (h host) Focus(string)                     {}
func (h host) OpenPath(path string)             { h.p.Wanted = path }
func (h host) Copy(text string)                 { h.p.Copied = text }
func (h host) Preference(name string) string    { return h.p.preferences[name] }
func (h host) SetPreference(name, value string) { h.p.preferences[name] = value }

func (h host) Ask(name string, request []byte, _ func(progress.Update), onAnswer func([]byte, *fault.Error)) func() {
	h.p.pending = append(h.p.pending, func(ctx context.Context) {
		var answer bytes.Buffer
		if err := h.p.session.Handle(ctx, h.p.files, name, request, &answer); err != nil {
			onAnswer(nil, fault.From("The model", err))
			return
		}
		onAnswer(answer.Bytes(), nil)
	})
	return func() {}
}

func (h host) SaveSized(_ int64, fileName, name string, request []byte, _ func(progress.Update), onDone func(*fault.Error)) func() {
	return h.Ask(name, request, nil, func(content []byte, failure *fault.Error) {
		if failure == nil {
			h.p.Saved[fileName] = content
		}
		onDone(failure)
	})
}
