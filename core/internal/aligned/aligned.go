// Package aligned serves reads of any bytes from a source that can only give whole elements.
package aligned

import "io"

// ReadAt is io.ReaderAt's method for size bytes of elements of the given width.
// It calls read once, with room for whole elements from the first one on.
func ReadAt(data []byte, offset, size, width int64, read func(whole []byte, first int64) error) (int, error) {
	if offset < 0 || offset >= size {
		return 0, io.EOF
	}
	n, lead := min(int64(len(data)), size-offset), offset%width
	whole := data[:n]
	if lead != 0 || n%width != 0 {
		whole = make([]byte, (lead+n+width-1)/width*width)
	}
	if err := read(whole, offset/width); err != nil {
		return 0, err
	}
	if copy(data[:n], whole[lead:]); n < int64(len(data)) {
		return int(n), io.EOF
	}
	return len(data), nil
}
