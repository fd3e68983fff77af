package kerasconfig

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
)

// The limits of a config, which docs/keras.md states.
const (
	MaxSize  = 64 << 20
	MaxDepth = 200
)

// A document is JSON as Python writes it, with a bare NaN and Infinity, and with members whose order has a
// meaning. That is why encoding/json does not read it. Each value, and each key, is one span.
type document struct {
	text  string
	spans []span
}

type span struct {
	start, end int32
	next       int32 // the span after this one and all that it holds
}

// TooLarge is the fault of a config past MaxSize.
func TooLarge(file string) *fault.Error {
	return &fault.Error{Kind: fault.TooLarge, File: file, Problem: "has a config of more than 64 MiB"}
}

// Parse reads the JSON of a file.
func Parse(file, text string) (Value, error) {
	if len(text) > MaxSize {
		return Value{}, TooLarge(file)
	}
	p := parser{document: &document{text: strings.TrimPrefix(text, "\ufeff"), spans: make([]span, 0, len(text)/12)}}
	isValid := p.value(0) && p.peek() == 0 && p.at == len(p.text)
	switch {
	case isValid:
		return Value{p.document, 0}, nil
	case p.isTooDeep:
		return Value{}, &fault.Error{Kind: fault.TooLarge, File: file, Problem: "has JSON that is nested more than 200 deep"}
	case p.at >= len(p.text):
		return Value{}, &fault.Error{
			Kind: fault.Truncated, File: file, Problem: fmt.Sprintf("has JSON that is cut off after %d bytes", len(p.text)),
			Advice: "Copy, download or save it again.",
		}
	}
	return Value{}, &fault.Error{
		Kind: fault.Damaged, File: file, Problem: fmt.Sprintf("has JSON with a mistake at byte %d, near %.20q", p.at, p.text[p.at:]),
		Advice: "If it was edited by hand, correct it there. Otherwise copy, download or save it again.",
	}
}

type parser struct {
	*document
	at        int
	isTooDeep bool
}

// peek skips white space, and is 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) take(c byte) bool {
	isThere := p.peek() == c
	if isThere {
		p.at++
	}
	return isThere
}

func (p *parser) value(depth int) (isValid bool) {
	if depth > MaxDepth {
		p.isTooDeep = true
		return false
	}
	index, first := len(p.spans), p.peek()
	p.spans = append(p.spans, span{start: int32(p.at)})
	switch first {
	case '[':
		isValid = p.items(']', depth+1)
	case '{':
		isValid = p.items('}', depth+1)
	case '"':
		isValid = p.quoted()
	default:
		isValid = p.word()
	}
	p.spans[index].end, p.spans[index].next = int32(p.at), int32(len(p.spans))
	return isValid
}

func (p *parser) items(closer byte, depth int) bool {
	if p.at++; p.take(closer) {
		return true
	}
	for {
		if closer == '}' && (p.peek() != '"' || !p.value(depth) || !p.take(':')) || !p.value(depth) {
			return false
		}
		if !p.take(',') {
			return p.take(closer)
		}
	}
}

func (p *parser) quoted() bool {
	for p.at++; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '\\':
			p.at++
		case '"':
			p.at++
			return true
		}
	}
	return false
}

func (p *parser) word() bool {
	rest := p.text[p.at:]
	end := strings.IndexAny(rest, ",]} \n\r\t")
	if end < 0 {
		end = len(rest)
	}
	switch word := rest[:end]; word {
	case "null", "true", "false", "NaN", "Infinity", "-Infinity":
	default:
		if end < len(rest) && (!isNumber(word) || len(word) > 1 && !json.Valid([]byte(word))) {
			return false
		}
	}
	p.at += end
	return end > 0 && (end < len(rest) || json.Valid([]byte(rest)))
}

func isNumber(word string) bool {
	return word != "" && (word[0] == '-' && len(word) > 1 || '0' <= word[0] && word[0] <= '9')
}
