package view

import (
	"strconv"
	"strings"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/plain"
)

// maxShown keeps one absurd name from holding the page's thread.
const maxShown = 2000

func shown(text string) string {
	if len(text) > maxShown {
		text = strings.ToValidUTF8(text[:maxShown/2], "") + "…" + strings.ToValidUTF8(text[len(text)-maxShown/2:], "")
	}
	return plain.Text(text)
}

// Text is text from a model, with its control characters made visible.
func Text(text string) g.Node { return g.Text(shown(text)) }

// Mono is Text in the type for names, whole. It wraps if it must.
func Mono(text string) g.Node { return h.Span(h.Class("mono"), Text(text)) }

// Muted is a quiet remark.
func Muted(text string) g.Node { return h.Span(h.Class("muted"), Text(text)) }

// Name is a name on one line, cut in the middle if its container is too narrow.
func Name(name string) g.Node { return Found(name, "") }

// Found is Name with the words that the user typed lit.
func Found(name, typed string) g.Node {
	const tailLength = 12 // as in the style of .name-head
	name = shown(name)
	lit := litBytes(name, typed)
	if utf8.RuneCountInString(name) <= tailLength+4 {
		return h.Span(h.Class("name"), marked(name, lit))
	}
	cut := len(name)
	for range tailLength {
		_, size := utf8.DecodeLastRuneInString(name[:cut])
		cut -= size
	}
	return h.Span(h.Class("name"), h.Title(name),
		h.Span(h.Class("name-head"), marked(name[:cut], lit[:cut])), marked(name[cut:], lit[cut:]))
}

func litBytes(text, typed string) []bool {
	lit, lower := make([]bool, len(text)), strings.ToLower(text)
	if len(lower) != len(text) { // a few letters change their length with their case
		return lit
	}
	for _, word := range textindex.Words(typed) {
		if at := strings.Index(lower, word); at >= 0 {
			for i := range len(word) {
				lit[at+i] = true
			}
		}
	}
	return lit
}

func marked(text string, lit []bool) g.Node {
	var runs g.Group
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && lit[end] == lit[start] {
			end++
		}
		run := g.Text(text[start:end])
		if lit[start] {
			run = h.Mark(run)
		}
		runs = append(runs, run)
	}
	return runs
}

// Tag is a small label, such as "default" or "guess".
func Tag(text string) g.Node { return h.Span(h.Class("tag"), Text(text)) }

// More says how many items of a list were left out, if any were.
func More(total, listed int, noun string) g.Node {
	if total <= listed {
		return nil
	}
	return h.P(h.Class("muted"), g.Text("and "+plain.Count(total-listed, "more "+noun)))
}

// Flag is an ARIA attribute that is "true" or "false".
func Flag(name string, value bool) g.Node { return h.Aria(name, strconv.FormatBool(value)) }
