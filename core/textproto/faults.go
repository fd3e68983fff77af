package textproto

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/fault"
)

const longestQuote = 80

// place names an offset as an editor would.
func (c *converter) place(offset int) string {
	before := c.text[:offset]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, column+1)
}

func (c *converter) invalid(offset int, cause string) *fault.Error {
	return &fault.Error{
		Kind: fault.Damaged, File: c.name, Offset: int64(offset),
		Problem: fmt.Sprintf("is not valid text protobuf at %s: %s", c.place(offset), cause),
		Advice:  "Fix that line, or export the model again.",
	}
}

func (c *converter) cutOff(start int, what string) *fault.Error {
	return &fault.Error{
		Kind: fault.Truncated, File: c.name, Offset: int64(len(c.text)),
		Problem: fmt.Sprintf("is cut off: it ends inside the %s that opens at %s", what, c.place(start)),
		Advice:  "The download or copy probably stopped early; fetch it again. If it was edited, look for a missing brace or quote.",
	}
}

// skip records the first thing that had to be left out.
func (c *converter) skip(offset int, what string) {
	if c.skipped == nil {
		c.skipped = &fault.Error{
			Kind: fault.Damaged, File: c.name, Offset: int64(offset),
			Problem: fmt.Sprintf("has an unknown %s at %s", what, c.place(offset)),
			Detail:  "It was left out, as were any later ones; TensorFlow refuses a text with a name that it does not know.",
			Advice:  "Check its spelling. If a newer TensorFlow wrote it, open the binary form of the model.",
		}
	}
}

// locate reads the place and the cause out of prototext's error about a piece, which has them only as text.
func (c *converter) locate(err error, start, end int) (offset int, cause string) {
	_, rest, found := strings.Cut(err.Error(), "(line ")
	position, cause, _ := strings.Cut(rest, "): ")
	var line, column int
	if _, err := fmt.Sscanf(position, "%d:%d", &line, &column); !found || err != nil {
		return end, "a field is incomplete"
	}
	text := c.text[start:end]
	for range line - 1 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	for range column - 1 {
		_, size := utf8.DecodeRune(text)
		text = text[size:]
	}
	if len(cause) > longestQuote {
		cause = cause[:longestQuote] + "…"
	}
	return end - len(text), strings.ToValidUTF8(cause, "?")
}
