package textproto

import (
	"bytes"
	"fmt"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A piece is a run of whole fields that is parsed in one call, or one large field that is cut
// into pieces itself. Parsing by pieces bounds the parser's memory, and lets progress be reported.
type piece struct {
	start, end int
	field      string  // the name of the large field
	inner      []piece // its contents
}

// A block is a message whose closing brace has not been seen yet.
type block struct {
	name, nameEnd int // where its field's name stands
	body          int // just after its opening brace
	closer        byte
	openLists     int // brackets that are open in it
	pieces        []piece
	pending       int // where the text that is in no piece yet begins
}

// An outliner finds the pieces of a text in one pass. On the way it overwrites with spaces what
// TensorFlow's parser takes and Go's does not, which leaves every line and column in its place.
type outliner struct {
	*converter
	open          []block
	word, wordEnd int // the last name, or bracketed type name
	bracket       int // the last opening bracket
}

func (c *converter) outline() ([]piece, error) {
	o := outliner{converter: c, open: []block{{}}}
	o.blankDebugMarker()
	for at := 0; at < len(c.text); at++ {
		var err error
		switch char := c.text[at]; char {
		case ' ', '\n', '\t', ':':
		case '\r':
			if !bytes.HasPrefix(c.text[at:], []byte("\r\n")) {
				c.text[at] = '\n'
			}
		case '#':
			for ; at < len(c.text) && c.text[at] != '\n' && c.text[at] != '\r'; at++ {
				c.text[at] = ' '
			}
			at--
		case '"', '\'':
			at, err = o.endOfString(at)
		case '[':
			o.bracket = at
			o.top().openLists++
		case ']':
			o.word, o.wordEnd = o.bracket, at+1
			o.top().openLists--
		case '{', '<':
			err = o.openBlock(at)
		case '}', '>':
			err = o.closeBlock(at)
		default:
			at = o.endOfWord(at) - 1
		}
		if err != nil {
			return nil, err
		}
	}
	if len(o.open) > 1 {
		return nil, o.cutOff(o.open[1].body-1, "block")
	}
	return o.top().cut(len(c.text)), nil
}

func (o *outliner) top() *block { return &o.open[len(o.open)-1] }

// cut ends the pending run of fields.
func (b *block) cut(end int) []piece {
	b.pieces = append(b.pieces, piece{start: b.pending, end: end})
	b.pending = end
	return b.pieces
}

// blankDebugMarker removes the link, such as goo.gle/debugonly, that starts a C++ debug dump.
func (o *outliner) blankDebugMarker() {
	text := bytes.TrimLeft(o.text, " \t\r\n")
	if end := bytes.IndexAny(text, " \t\r\n"); end > 0 && bytes.HasPrefix(text, []byte("goo.gle/")) {
		blank(text[:end])
	}
}

func blank(text []byte) {
	for i, char := range text {
		if char != '\n' {
			text[i] = ' '
		}
	}
}

func isWordChar(char byte) bool {
	return char|0x20 >= 'a' && char|0x20 <= 'z' || char >= '0' && char <= '9' || char == '_' || char == '.'
}

func (o *outliner) endOfWord(start int) int {
	end := start + 1
	for end < len(o.text) && isWordChar(o.text[end]) {
		end++
	}
	if o.text[start] == '-' && bytes.EqualFold(o.text[start+1:end], []byte("nan")) {
		o.text[start] = ' '
	}
	o.word, o.wordEnd = start, end
	return end
}

// endOfString finds the closing quote.
func (o *outliner) endOfString(start int) (int, error) {
	text, quote := o.text, o.text[start]
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case quote:
			return at, nil
		case '\n':
			return 0, o.invalid(start, "a string is not closed on its line")
		}
	}
	return 0, o.cutOff(start, "string")
}

func (o *outliner) openBlock(at int) error {
	// The parser's own limit does not cover the fields that it skips.
	if len(o.open) > wire.MaxDepth {
		return &fault.Error{
			Kind: fault.TooLarge, File: o.name, Offset: int64(at),
			Problem: fmt.Sprintf("nests messages more than %d deep at %s", wire.MaxDepth, o.place(at)),
			Advice:  "TensorFlow refuses that too; export the model again with a flatter structure.",
		}
	}
	const toCloser = '}' - '{' // and '>' - '<'
	o.open = append(o.open, block{name: o.word, nameEnd: o.wordEnd, body: at + 1, pending: at + 1, closer: o.text[at] + toCloser})
	o.word = o.wordEnd
	return nil
}

func (o *outliner) closeBlock(at int) error {
	closed := *o.top()
	if o.text[at] != closed.closer {
		return o.invalid(at, fmt.Sprintf("%q closes nothing", o.text[at]))
	}
	o.open, o.word = o.open[:len(o.open)-1], o.wordEnd
	parent, name := o.top(), o.text[closed.name:closed.nameEnd]
	switch {
	case parent.openLists != 0 || len(name) == 0:
	case name[0] == '[':
		if !bytes.Contains(name, []byte(assetType)) {
			blank(o.text[closed.body:at])
		}
	case closed.pieces != nil:
		parent.cut(closed.name)
		parent.pieces = append(parent.pieces, piece{start: closed.name, end: at + 1, field: string(name), inner: closed.cut(at)})
		parent.pending = at + 1
	case at-parent.pending >= o.pieceSize:
		parent.cut(at + 1)
	}
	return nil
}
