package archive

import (
	"io"

	"github.com/tfloupe/tfloupe/core/internal/files"
)

// readAhead turns the many small reads of an archive's headers into few, since a browser pays by the read.
type readAhead struct {
	file   *files.File
	offset int64
	window []byte
	onLoad func(window []byte) error
}

func (r *readAhead) ReadAt(data []byte, offset int64) (n int, err error) {
	const windowSize = 128 << 10
	if offset < 0 || offset >= r.file.Size {
		return 0, io.EOF
	}
	wanted := min(int64(len(data)), r.file.Size-offset)
	if offset < r.offset || offset+wanted > r.offset+int64(len(r.window)) {
		if r.window, err = r.file.Read(offset, min(max(wanted, windowSize), r.file.Size-offset)); err != nil {
			return 0, err
		}
		r.offset = offset
		if err := r.onLoad(r.window); err != nil {
			return 0, err
		}
	}
	if n = copy(data, r.window[offset-r.offset:]); n < len(data) {
		return n, io.EOF
	}
	return n, nil
}
