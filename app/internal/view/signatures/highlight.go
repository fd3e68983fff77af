package signatures

import (
	"html"
	"slices"
	"strings"
)

// keywords has those that the programs use, in any of their languages.
var keywords = strings.Fields(`as async await class const defer else except for from func function if import in new package public range return static throws try type with`)

// highlight writes a line of a program as escaped markup. The selected port's key is marked
// wherever it stands alone, bare or in quotes.
func highlight(markup *strings.Builder, line, comment, selected string) {
	markup.WriteString(`<span class="line">`)
	for line != "" {
		class, size := nextToken(line, comment)
		token := line[:size]
		if selected != "" && (token == selected && strings.HasPrefix(line[size:], "=") || token == `"`+selected+`"`) {
			class += " selected"
		}
		if line = line[size:]; class == "" {
			markup.WriteString(html.EscapeString(token))
		} else {
			markup.WriteString(`<span class="` + strings.TrimSpace(class) + `">` + html.EscapeString(token) + "</span>")
		}
	}
	markup.WriteString("\n</span>")
}

func nextToken(text, comment string) (class string, size int) {
	span := func(belongs func(byte) bool) int {
		end := 1
		for end < len(text) && belongs(text[end]) {
			end++
		}
		return end
	}
	switch first := text[0]; {
	case strings.HasPrefix(text, comment):
		return "comment", len(text)
	case first == '"' || first == '\'':
		for size = 1; size < len(text) && text[size] != first; size++ {
			if text[size] == '\\' && first == '"' {
				size++
			}
		}
		return "string", min(size+1, len(text))
	case '0' <= first && first <= '9':
		return "number", span(func(b byte) bool { return isInWord(b) || b == '.' })
	case isInWord(first):
		if size = span(isInWord); slices.Contains(keywords, text[:size]) {
			return "keyword", size
		}
		return "", size
	}
	return "", 1
}

// isInWord takes in the bytes of characters past ASCII, so that none is split.
func isInWord(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
