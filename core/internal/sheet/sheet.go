// Package sheet keeps a model's text harmless in a spreadsheet.
package sheet

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
)

// Cell puts an apostrophe before whatever a spreadsheet would run as a formula. Where cells are
// parted by semicolons, one could also start after a semicolon.
func Cell(text string) string {
	parts := strings.Split(plain.Text(text), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
