package infer

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// patterns has a line "ops: inputs -> outputs" for the rules that only match and copy sizes.
// A term is one of:
//
//	"*"        any shape
//	"?"        a scalar or a vector
//	"[S,n,2]"  these axes: a small letter is a size, a capital any number of axes, and "_" any size
//	"&[S]"     the same, of the variable that the input is a handle of
//	"$1"       the shape that is the value of input 1; in brackets, the size that is its value
//
// A "+" after the last input repeats it for all the others.
//
//go:embed patterns.txt
var patterns string

type pattern struct {
	inputs, outputs []term
	repeats         bool
}

type term struct {
	axes           []string // nil for "*"
	run            int      // the position of the capital among the axes, or -1
	isHeld, isFlat bool
	value          int // 1 + the input whose value is the shape
}

func isRun(axis string) bool { return axis[0] >= 'A' && axis[0] <= 'Z' }

func parsePattern(text string) *pattern {
	inputs, outputs, _ := strings.Cut(text, "->")
	inputs, repeats := strings.CutSuffix(strings.TrimSpace(inputs), "+")
	return &pattern{parseTerms(inputs), parseTerms(outputs), repeats}
}

func parseTerms(list string) (terms []term) {
	for text := range strings.FieldsSeq(list) {
		t := term{run: -1}
		switch text, t.isHeld = strings.CutPrefix(text, "&"); text[0] {
		case '?':
			t.isFlat = true
		case '$':
			t.value = int(text[1]-'0') + 1
		case '[':
			t.axes = append([]string{}, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[,]", r) })...)
			for i, axis := range t.axes {
				if isRun(axis) {
					t.run = i
				}
			}
		}
		terms = append(terms, t)
	}
	return terms
}

// A match holds what the letters of a pattern stand for.
type match struct {
	call
	sizes [26]int64 // 1 + each, so that unknown is zero
	runs  [26]tensor.Shape
}

func (p *pattern) apply(c call) tensor.Shape {
	m := match{call: c}
	for position := range c.count() {
		if position < len(p.inputs) || p.repeats {
			m.bind(position, &p.inputs[min(position, len(p.inputs)-1)])
		}
	}
	for i := range p.outputs {
		c.each(m.build(&p.outputs[i]))
	}
	return nil
}

func (m *match) bind(position int, t *term) {
	var shape tensor.Shape
	switch {
	case t.isFlat && len(m.in(position)) > 1:
		m.fail("input %d must be a scalar or a vector", position)
	case t.axes == nil || !t.isHeld && m.in(position) == nil:
	case t.isHeld:
		if shape = m.held(position); len(shape) < len(t.axes)-1 {
			return
		}
	case t.run < 0:
		shape = m.withRank(position, len(t.axes))
	default:
		shape = m.withAxes(position, len(t.axes)-1)
	}
	for i := 0; shape != nil && i < len(t.axes); i++ {
		axis, width := t.axes[i], 1
		switch letter := axis[0]; {
		case i == t.run:
			width = len(shape) - (len(t.axes) - 1 - i)
			m.runs[letter-'A'] = m.merge(m.runs[letter-'A'], shape[:width])
		case letter >= 'a':
			m.sizes[letter-'a'] = m.mergeSize(m.sizes[letter-'a']-1, shape[0]) + 1
		case letter != '_':
			size, _ := strconv.ParseInt(axis, 10, 64)
			m.mergeSize(size, shape[0])
		}
		shape = shape[width:]
	}
}

func (m *match) build(t *term) tensor.Shape {
	switch {
	case t.value > 0:
		return m.asShape(t.value - 1)
	case t.axes == nil:
		return nil
	case len(t.axes) == 1 && t.run == 0:
		return m.runs[t.axes[0][0]-'A']
	}
	shape, isOpen := tensor.Shape{}, false
	for _, axis := range t.axes {
		switch letter := axis[0]; {
		case isRun(axis):
			shape, isOpen = append(shape, m.runs[letter-'A']...), isOpen || m.runs[letter-'A'] == nil
		case letter >= 'a':
			shape = append(shape, m.sizes[letter-'a']-1)
		case letter == '$':
			shape = append(shape, m.size(int(axis[1]-'0')))
		case letter == '_':
			shape = append(shape, -1)
		default:
			size, _ := strconv.ParseInt(axis, 10, 64)
			shape = append(shape, size)
		}
	}
	if isOpen {
		return nil
	}
	return shape
}
