package picture

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/plain"
)

// Sizes that both placing and drawing need.
const (
	RowHeight   = 28 // of a box without chips, and of an open scope's heading
	ChipHeight  = 18
	ChipPadding = 7
	LabelHeight = 18
	LabelIndent = 9 // from its edge
	Padding     = 10
	OpIndent    = 15 // of the title
	ScopeIndent = 28
	PortPadding = 20
)

// A Font is one of the picture's kinds of text.
type Font struct {
	size       float64
	monospaced bool
	bold       bool
}

// The fonts.
var (
	TitleFont = Font{size: 12, bold: true}
	NameFont  = Font{size: 12, monospaced: true}
	NoteFont  = Font{size: 11}
	SmallFont = Font{size: 11, monospaced: true}
)

// Width estimates how wide text is. The worker cannot measure the system's fonts,
// so this errs on the wide side of the common ones.
func (f Font) Width(text string) int {
	ems := 0.0
	for _, r := range text {
		switch {
		case r >= 0x2e80 || r == 'W' && !f.monospaced:
			ems += 1.05
		case f.monospaced:
			ems += 0.605
		case strings.ContainsRune("iljtfrI .,:/[]", r):
			ems += 0.38
		case r == 'm' || r == 'w' || r == 'M':
			ems += 0.95
		case unicode.IsUpper(r):
			ems += 0.73
		default:
			ems += 0.63
		}
	}
	if f.bold {
		ems *= 1.1
	}
	return int(math.Ceil(ems * f.size))
}

// Shorten cuts the middle out of text that is longer than limit characters,
// and replaces what can be neither shown nor written as XML.
func Shorten(text string, limit int) string {
	if text = plain.Text(text); utf8.RuneCountInString(text) > limit {
		runes := []rune(text)
		text = string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}
