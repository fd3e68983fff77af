package plain

import (
	"encoding/json"
	"io"
	"strings"
)

// WriteJSON writes an answer as indented JSON that is safe to show on a terminal.
func WriteJSON(out io.Writer, answer any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(answer); err != nil {
		return err
	}
	_, err := io.WriteString(out, JSON(encoded.String()))
	return err
}
