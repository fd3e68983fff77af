package view

import (
	"io"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// exact is markup that is never cut, with the number of letters that it needs room for.
type exact struct {
	markup  g.Node
	letters int
}

func (e exact) Render(w io.Writer) error { return e.markup.Render(w) }

// Exact is a shape, dtype or number, which would read as another if it were cut. As the cell of
// a List it widens its column, and anywhere else it wraps.
func Exact(text string) g.Node { return ExactAs(text, Text(text)) }

// ExactAs is Exact with markup of its own for the text.
func ExactAs(text string, content g.Node) g.Node {
	return exact{h.Span(h.Class("exact"), content), utf8.RuneCountInString(shown(text))}
}

// ExactWidth is the room in pixels for that many letters of an Exact, in any common monospaced font.
func ExactWidth(letters int) int { return (letters*73 + 9) / 10 }
