package call

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxPasted is how many values a command may list and still be pasted into a terminal.
const maxPasted = 500

// A request is the body of a REST call.
type request struct {
	signature string
	field     string // "inputs", or for a list with one item "instances" or "examples"
	members   []member
}

// A member is a named tensor, with each value as JSON.
type member struct {
	key    string
	shape  tensor.Shape
	first  []string
	filler string // for all values after the first ones
}

func (m member) write(out *strings.Builder) {
	rest := m.first
	nested(out, m.shape, "[", "]", func() (text string) {
		if len(rest) == 0 {
			return m.filler
		}
		text, rest = rest[0], rest[1:]
		return text
	})
}

func (r request) brackets() (open, end string) {
	if r.field == "inputs" {
		return "{", "}"
	}
	return "[{", "}]"
}

func (r request) write(out *source) {
	open, end := r.brackets()
	out.WriteString("{\n  \"signature_name\": " + jsonQuote(r.signature) + ",\n  \"" + r.field + "\": " + open)
	for i, m := range r.members {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    " + jsonQuote(m.key) + ": ")
		m.write(&out.Builder)
	}
	out.line("\n  %s\n}", end)
}

func (r request) isLong() bool {
	var count int64
	for _, m := range r.members {
		count += min(elements(m.shape), maxPasted+1) * int64(1+len(m.filler)/16)
	}
	return count > maxPasted
}

// writeBuilder writes a Python program that prints the body. A long default gives way to zeros.
func (r request) writeBuilder(out *source) {
	open, end := r.brackets()
	out.line("import json\n\ndef filled(shape, value):\n    return [filled(shape[1:], value)] * shape[0] if shape else value\n")
	out.line("print(json.dumps({\n  \"signature_name\": %s,\n  %q: %s", python.Quote(r.signature), r.field, open)
	for _, m := range r.members {
		switch {
		case len(m.first) > 0 && elements(m.shape) <= maxPasted:
			var text strings.Builder
			m.write(&text)
			out.line("    %s: json.loads(%s),", python.Quote(m.key), python.Quote(text.String()))
		case m.filler == jsonZeros[tensor.Bool]:
			out.line("    %s: filled([%s], False),", python.Quote(m.key), numbers(m.shape))
		default:
			out.line("    %s: filled([%s], %s),", python.Quote(m.key), numbers(m.shape), m.filler)
		}
	}
	out.line("  %s,\n}))", end)
}
