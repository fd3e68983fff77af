// Package viewtest reads and drives a headless page, for the tests of the views.
package viewtest

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
)

// A Page is a view.Page with a model open.
type Page struct {
	*headless.Page

	t     testing.TB
	frame *view.Frame
}

// Open opens a path below test/fixtures, such as "corpus/generated/keras_cnn/model". Every slot holds that folder.
func Open(t testing.TB, path string) *Page {
	t.Helper()
	root := "."
	for depth := 0; depth < 8 && !isFile(filepath.Join(root, "go.mod")); depth++ {
		root = filepath.Join(root, "..")
	}
	p, err := headless.Open(t.Context(), os.DirFS(filepath.Join(root, "test", "fixtures")), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Scope().Model.Close() })
	return &Page{Page: p, t: t}
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Visit goes to a URL fragment.
func (p *Page) Visit(fragment string) *Page {
	p.SetRoute(view.ParseRoute(fragment))
	return p
}

// Markup renders until every answer is in, and returns a region: "main", "panel", "status" and so on.
func (p *Page) Markup(region string) string {
	p.t.Helper()
	var err error
	if p.frame, err = p.Settle(p.t.Context()); err != nil {
		p.t.Fatal(err)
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
	element := regexp.MustCompile(`<[^>]* data-on-` + event + `="([^"]*)"[^>]*>(?:<span class="name"[^>]*>)?[^<]*`)
	for _, match := range element.FindAllStringSubmatch(p.Markup(region), -1) {
		if strings.Contains(match[0], marker) {
			p.frame.Handlers[match[1]](e)
			return
		}
	}
	p.t.Fatalf("nothing in %s with %q handles %s", region, marker, event)
}
