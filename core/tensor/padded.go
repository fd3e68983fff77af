package tensor

import (
	"io"
)

// padded repeats its last element, as TensorFlow does. A tiny message can describe terabytes
// that way, so nothing is expanded until it is read.
type padded struct {
	stored *io.SectionReader
	last   []byte
	size   int64
}

func pad(stored *io.SectionReader, width int, size int64) (io.ReaderAt, error) {
	whole := min(size, stored.Size()/int64(width)*int64(width))
	p := &padded{stored: io.NewSectionReader(stored, 0, whole), last: make([]byte, width), size: size}
	switch whole {
	case size:
		return p.stored, nil
	case 0:
		return p, nil
	}
	return p, ReadFull(stored, p.last, whole-int64(width))
}

func (p *padded) ReadAt(data []byte, offset int64) (int, error) {
	wanted := len(data)
	data = data[:max(0, min(int64(wanted), p.size-offset))]
	head := max(0, min(int64(len(data)), p.stored.Size()-offset))
	if err := ReadFull(p.stored, data[:head], offset); err != nil {
		return 0, err
	}
	tail, filled := data[head:], 0
	for ; filled < min(len(tail), len(p.last)); filled++ {
		tail[filled] = p.last[(offset+head+int64(filled))%int64(len(p.last))]
	}
	for filled < len(tail) {
		filled += copy(tail[filled:], tail[:filled])
	}
	if len(data) < wanted {
		return len(data), io.EOF
	}
	return wanted, nil
}

// StoredLen is how many elements need reading. All after them repeat the last of those, as a constant's may.
func (t Tensor) StoredLen() int64 {
	if padding, isPadded := t.Data.(*padded); isPadded {
		return max(1, padding.stored.Size()/int64(t.DType.Size()))
	}
	return t.Len()
}
