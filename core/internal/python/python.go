// Package python writes text as Python source, and reads the text in Python's bytecode. It runs nothing.
package python

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote relies on Go's escapes being Python's too. A byte that is not UTF-8 becomes the
// surrogate that Python reads it as in a file name.
func Quote(text string) string {
	var quoted strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&quoted, `\udc%02x`, text[0])
		} else {
			one := strconv.Quote(text[:size])
			quoted.WriteString(one[1 : len(one)-1])
		}
		text = text[size:]
	}
	return `"` + quoted.String() + `"`
}

// AppendStrings adds the names and string constants in marshalled Python code. The layout of
// code differs by Python version but that of a string does not, so they are found by their tags.
func AppendStrings(found []string, encoded string) []string {
	const maxLen, maxListed = 2000, 100
	code, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil { // early Keras stored the bytes as they are
		code = []byte(encoded)
	}
	for len(code) > 0 && len(found) < maxListed {
		text, rest := cutMarshalled(code)
		if code = rest; len(text) > maxLen {
			text = strings.ToValidUTF8(text[:maxLen], "") + "…"
		}
		if text != "" && !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	return found
}

// cutMarshalled takes a readable string off the front of code, or else one byte.
func cutMarshalled(code []byte) (text string, rest []byte) {
	const isShared = 0x80
	var size uint64
	switch tag := code[0] &^ isShared; {
	case (tag == 'z' || tag == 'Z') && len(code) > 2:
		size, rest = uint64(code[1]), code[2:]
	case strings.IndexByte("aAstu", tag) >= 0 && len(code) > 5:
		size, rest = uint64(binary.LittleEndian.Uint32(code[1:])), code[5:]
	}
	isBinary := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	if size == 0 || size > uint64(len(rest)) || bytes.ContainsFunc(rest[:size], isBinary) {
		return "", code[1:]
	}
	return string(rest[:size]), rest[size:]
}
