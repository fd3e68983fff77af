// Package plain words numbers and a model's text the same way for the page and the command.
//
// It is for this module only.
package plain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isHidden reports whether a terminal or a browser would act on r instead of showing it.
func isHidden(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// Text makes text from a model safe to show on one line: control characters, and bytes that
// are not UTF-8, become escapes such as \n and \x1b.
func Text(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if isHidden(r) || r == utf8.RuneError && size == 1 {
			shown.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			shown.WriteString(text[:size])
		}
		text = text[size:]
	}
	return shown.String()
}

// JSON escapes the control characters that encoding/json leaves raw. The meaning stays the same.
func JSON(encoded string) string {
	isRaw := func(r rune) bool { return r >= unicode.MaxASCII && isHidden(r) }
	if !strings.ContainsFunc(encoded, isRaw) {
		return encoded
	}
	var escaped strings.Builder
	for _, r := range encoded {
		if isRaw(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Number groups the digits of an integer: "25,636,712".
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count puts a number before a noun that takes an s in the plural: "1 node", "8,268 nodes".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Bytes gives a size in binary units: "512 B", "1.7 KiB", "197.4 MiB".
func Bytes(size int64) string {
	if size < 1024 {
		return strconv.FormatInt(size, 10) + " B"
	}
	scaled, unit := float64(size)/1024, 0
	for ; scaled >= 1023.95; scaled /= 1024 {
		unit++
	}
	return strconv.FormatFloat(scaled, 'f', 1, 64) + " " + "KMGTPE"[unit:unit+1] + "iB"
}
