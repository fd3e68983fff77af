package view

import (
	"slices"
	"strings"
	"unicode"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A Saving is a download that is under way, or has failed.
type Saving struct {
	Anyway func() // is offered if it is refused for damage; may be nil

	fileName string
	progress progress.Update
	cancel   func()
	failure  *fault.Error
}

// Save downloads an export from a handler. Its progress, Cancel and any failure show under the
// tabs. The estimated size, which may be 0, decides whether the file is streamed to the disk.
func Save[P any](p *Page, fileName string, estimatedSize int64, export *query.Export[P], params P) *Saving {
	return p.save(fileName, estimatedSize, export.Name, params)
}

func (p *Page) save(fileName string, estimatedSize int64, export string, params any) *Saving {
	s := &Saving{fileName: SafeFileName(fileName)}
	p.saves = append(slices.DeleteFunc(p.saves, func(earlier *Saving) bool { return earlier.failure != nil }), s)
	s.cancel = p.worker.SaveSized(estimatedSize, s.fileName, export, p.encodeRequest(params), func(update progress.Update) {
		s.progress = update
		p.Refresh()
	}, func(failure *fault.Error) {
		if s.failure = failure; failure == nil {
			p.forget(s)
		}
		p.Refresh()
	})
	return s
}

func (p *Page) forget(s *Saving) {
	p.saves = slices.DeleteFunc(p.saves, func(other *Saving) bool { return other == s })
}

// SafeFileName makes a name from a model fit for a file.
func SafeFileName(name string) string {
	const maxLength = 120
	safe := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name))
	return strings.TrimLeft(string(safe[max(0, len(safe)-maxLength):]), ".-")
}

func (p *Page) saveBanners() g.Node {
	return g.Map(p.saves, func(s *Saving) g.Node {
		if s.failure != nil {
			return p.failureBanner(s.fileName+" was not saved. ", s.failure, func() { p.forget(s) },
				g.Iff(s.Anyway != nil && s.failure.Kind == fault.Damaged, func() g.Node { return p.Button(s.Anyway, g.Text("Save it anyway")) }))
		}
		if s.progress.Stage == "" {
			return nil
		}
		return h.Div(h.Class("banner"), h.Span(g.Text("Saving "), Mono(s.fileName)),
			p.Progress(s.progress, func() { s.cancel(); p.forget(s) }))
	})
}
