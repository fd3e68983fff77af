package call

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A source is a program being written. A model's text enters it only through the quoting
// function of its language, in comments too.
type source struct{ strings.Builder }

// line writes one or more lines.
func (s *source) line(format string, args ...any) {
	fmt.Fprintf(s, format, args...)
	s.WriteByte('\n')
}

// cQuote uses octal escapes, which unlike hexadecimal ones end by themselves, and breaks up trigraphs.
// The result is also a Python bytes literal, but for its b.
func cQuote(text string) string {
	quoted := []byte{'"'}
	for i := range len(text) {
		switch b := text[i]; {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~' || b == '?' && i > 0 && text[i-1] == '?':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}

// javaQuote writes control characters in octal, since Java expands \u000a before it parses.
func javaQuote(text string) string {
	quoted := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			quoted = append(quoted, '\\', byte(unit))
		case unit < ' ':
			quoted = fmt.Appendf(quoted, `\%03o`, unit)
		case unit > '~':
			quoted = fmt.Appendf(quoted, `\u%04x`, unit)
		default:
			quoted = append(quoted, byte(unit))
		}
	}
	return string(quoted) + `"`
}

func jsonQuote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r < ' ':
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return plain.JSON(string(quoted)) + `"`
}

func isWordCharacter(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// shellQuote writes one word. Control characters need $'…', which bash and zsh have.
func shellQuote(text string) string {
	switch {
	case text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isWordCharacter(r) && !strings.ContainsRune("-./:,", r) }):
		return text
	case plain.Text(text) == text:
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	quoted := cQuote(text)
	return "$'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`) + "'"
}

// joined spells each item and puts commas between them.
func joined[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}

func numbers(values []int64) string {
	return joined(values, func(n int64) string { return strconv.FormatInt(n, 10) })
}

// quoteInLines quotes binary data in pieces that fit a line once they are escaped.
func quoteInLines(data string, quote func(string) string, separator string) string {
	const size = 24
	var pieces []string
	for ; len(data) > size; data = data[size:] {
		pieces = append(pieces, quote(data[:size]))
	}
	return strings.Join(append(pieces, quote(data)), separator)
}

// nested writes the elements of a shape in row-major order, with brackets around each axis.
func nested(out *strings.Builder, shape tensor.Shape, open, end string, next func() string) {
	if len(shape) == 0 {
		out.WriteString(next())
		return
	}
	out.WriteString(open)
	for i := range shape[0] {
		if i > 0 {
			out.WriteString(", ")
		}
		nested(out, shape[1:], open, end, next)
	}
	out.WriteString(end)
}
