package files

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads a text file as UTF-8, following its byte order mark if it has one.
func Text(stored io.Reader) io.Reader {
	return transform.NewReader(stored, unicode.BOMOverride(transform.Nop))
}
