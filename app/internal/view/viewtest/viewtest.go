// Package viewtest renders the page natively, with the worker's queries in the same process.
package viewtest

import (
	"bytes"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
	Saved  map[string][]byte // by file name

	t           testing.TB
	session     query.Session
	fixtures    fs.FS
	pending     []func()
	dirty       bool
	preferences map[string]string
	frame       *view.Frame
}

// Open opens a path below test/fixtures, such as "corpus/generated/keras_cnn/model". Every slot holds that folder.
func Open(t testing.TB, path string) *Page {
	t.Helper()
	root := "."
	for depth := 0; depth < 8 && !isFile(filepath.Join(root, "go.mod")); depth++ {
		root = filepath.Join(root, "..")
	}
	p := &Page{t: t, fixtures: os.DirFS(filepath.Join(root, "test", "fixtures")), Saved: map[string][]byte{}, preferences: map[string]string{}}
	p.Page = view.NewPage(host{p})
	summary, err := query.Open.Answer(t.Context(), p.Scope(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Scope().Model.Close() })
	p.Show(&summary, host{p})
	return p
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (p *Page) files(string) (fs.FS, core.Opener) { return p.fixtures, core.Opener{} }

// Scope is for calling a query's Answer directly.
func (p *Page) Scope() *query.Scope { return p.session.Scope(p.files, -1) }

// Visit goes to a URL fragment.
func (p *Page) Visit(fragment string) *Page {
	p.SetRoute(view.ParseRoute(fragment))
	return p
}

// Markup renders until every answer is in, and returns a region: "main", "panel", "status" and so on.
func (p *Page) Markup(region string) string {
	p.t.Helper()
	for renders := 0; renders == 0 || p.dirty; renders++ {
		if renders == 100 {
			p.t.Fatal("the page never settles")
		}
		p.dirty = false
		p.frame = p.Render() // which may itself ask for another
		for len(p.pending) > 0 {
			next := p.pending[0]
			p.pending = p.pending[1:]
			next()
		}
	}
	for _, rendered := range p.frame.Regions {
		if rendered.ID == region {
			return rendered.Markup
		}
	}
	return ""
}

var (
	inlineTag = regexp.MustCompile(`</?mark>|<span class="name-head">((?:[^<]|</?mark>)*)</span>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
)

// Text is Markup without tags, with one space wherever there were any.
func (p *Page) Text(region string) string {
	p.t.Helper()
	joined := inlineTag.ReplaceAllString(inlineTag.ReplaceAllString(p.Markup(region), "$1"), "$1")
	return html.UnescapeString(strings.Join(strings.Fields(anyTag.ReplaceAllString(joined, " ")), " "))
}

// Expect fails the test unless the region's Text has each of the phrases.
func (p *Page) Expect(region string, phrases ...string) {
	p.t.Helper()
	text := p.Text(region)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.t.Errorf("%s lacks %q:\n%s", region, phrase, text)
		}
	}
}

// Send gives an event to the first element of the region that handles it and has marker in its
// start tag or right after it.
func (p *Page) Send(region, marker, event string, e view.Event) {
	p.t.Helper()
	element := regexp.MustCompile(`<[^>]* data-on-` + event + `="([^"]*)"[^>]*>[^<]*`)
	for _, match := range element.FindAllStringSubmatch(p.Markup(region), -1) {
		if strings.Contains(match[0], marker) {
			p.frame.Handlers[match[1]](e)
			return
		}
	}
	p.t.Fatalf("nothing in %s with %q handles %s", region, marker, event)
}

// host stands in for both the browser and the worker.
type host struct{ p *Page }

func (h host) Refresh()                         { h.p.dirty = true }
func (h host) SetFragment(string, bool)         {}
func (h host) Step(int)                         {}
func (h host) Focus(string)                     {}
func (h host) OpenPath(string)                  {}
func (h host) Copy(text string)                 { h.p.Copied = text }
func (h host) Preference(name string) string    { return h.p.preferences[name] }
func (h host) SetPreference(name, value string) { h.p.preferences[name] = value }

func (h host) Ask(name string, request []byte, _ func(progress.Update), onAnswer func([]byte, *fault.Error)) func() {
	h.p.pending = append(h.p.pending, func() {
		var answer bytes.Buffer
		if err := h.p.session.Handle(h.p.t.Context(), h.p.files, name, request, &answer); err != nil {
			onAnswer(nil, fault.From("The model", err))
			return
		}
		onAnswer(answer.Bytes(), nil)
	})
	return func() {}
}

func (h host) SaveSized(_ int64, fileName, name string, request []byte, _ func(progress.Update), onDone func(*fault.Error)) func() {
	return h.Ask(name, request, nil, func(content []byte, failure *fault.Error) {
		h.p.Saved[fileName] = content
		onDone(failure)
	})
}
