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

type save struct {
	fileName string
	progress progress.Update
	cancel   func()
	failure  *fault.Error
}

// Save downloads an export from a handler. Its progress, Cancel and any failure show under the
// tabs. The estimated size, which may be 0, decides whether the file is streamed to the disk.
func Save[P any](p *Page, fileName string, estimatedSize int64, export *query.Export[P], params P) {
	s := &save{fileName: SafeFileName(fileName)}
	p.saves = append(slices.DeleteFunc(p.saves, func(earlier *save) bool { return earlier.failure != nil }), s)
	s.cancel = p.worker.SaveSized(estimatedSize, s.fileName, export.Name, encodeRequest(p, params), func(update progress.Update) {
		s.progress = update
		p.Refresh()
	}, func(failure *fault.Error) {
		if s.failure = failure; failure == nil {
			p.forget(s)
		}
		p.Refresh()
	})
}

func (p *Page) forget(s *save) {
	p.saves = slices.DeleteFunc(p.saves, func(other *save) bool { return other == s })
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
	return g.Map(p.saves, func(s *save) g.Node {
		if s.failure != nil {
			return p.failureBanner(s.fileName+" was not saved. ", s.failure, func() { p.forget(s) })
		}
		if s.progress.Stage == "" {
			return nil
		}
		return h.Div(h.Class("banner"), h.Span(g.Text("Saving "), Mono(s.fileName)),
			p.Progress(s.progress, func() { s.cancel(); p.forget(s) }))
	})
}
