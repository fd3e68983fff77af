package tensorflow

import (
	"strconv"
	"strings"
)

// latestIn reads the prefix of the latest checkpoint out of a state file, as the saving machine
// spelled it: relative or absolute, with either kind of slash. People edit these files by hand,
// so it is more lenient than a parser of text protobuf.
func latestIn(text string) (latest string) {
	var field string
	for text != "" {
		switch char := text[0]; {
		case char == '#':
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && r != '\r' })
		case char == '"' || char == '\'':
			var stored string
			if stored, text = cutQuoted(text); field == "model_checkpoint_path" {
				latest = stored
			}
		case char >= 'a' && char <= 'z':
			rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz_")
			field, text = text[:len(text)-len(rest)], rest
		default:
			text = text[1:]
		}
	}
	return latest
}

// cutQuoted reads a quoted string and those that directly follow it, which protobuf joins.
func cutQuoted(text string) (value, rest string) {
	var joined []byte
	for text != "" && (text[0] == '"' || text[0] == '\'') {
		quote := text[0]
		for text = text[1:]; text != "" && text[0] != quote && text[0] != '\n' && text[0] != '\r'; {
			char, size := unescape(text)
			joined, text = append(joined, char), text[size:]
		}
		text = strings.TrimLeft(strings.TrimPrefix(text, string(quote)), " \t\r\n")
	}
	return string(joined), text
}

// unescape reads one byte of a string. It knows only the escapes that a path needs, so that
// the backslashes of a Windows path that was typed as "C:\new\model" stay what they are.
func unescape(text string) (char byte, size int) {
	if text[0] != '\\' || len(text) < 2 {
		return text[0], 1
	}
	if strings.IndexByte(`\"'?`, text[1]) >= 0 {
		return text[1], 2
	}
	if len(text) >= 4 {
		digits, base := text[1:4], 8
		if text[1] == 'x' {
			digits, base = text[2:4], 16
		}
		if code, err := strconv.ParseUint(digits, base, 8); err == nil {
			return byte(code), 4
		}
	}
	return text[0], 1
}
