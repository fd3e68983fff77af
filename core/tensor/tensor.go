package tensor

import (
	"errors"
	"fmt"
	"io"
)

// ErrOpaque is returned for resources, variants and unknown types, which have no readable values.
var ErrOpaque = errors.New("values of this type cannot be shown")

// A Tensor reads its elements from wherever they are stored, in row-major order.
type Tensor struct {
	DType   DType
	Shape   Shape
	Data    io.ReaderAt  // little-endian elements of a fixed size; nil for other types
	Strings StringReader // nil unless DType is String
}

// A StringReader reads the elements of a string tensor.
type StringReader interface {
	// ReadStrings fills values from element first on, keeping at most limit bytes of each.
	ReadStrings(values []Value, first, limit int64) error
}

// Len is the number of elements, or 0 if the shape does not say.
func (t Tensor) Len() int64 {
	count, _ := t.Shape.Elements()
	return count
}

// Values returns count elements from first on, or as many as there are.
// Of each string it keeps at most stringLimit bytes.
func (t Tensor) Values(first int64, count int, stringLimit int64) ([]Value, error) {
	if t.Data == nil && t.Strings == nil {
		return nil, ErrOpaque
	}
	if first < 0 || count < 0 || first > t.Len() {
		return nil, fmt.Errorf("element %d is outside a tensor of shape %s", first, t.Shape)
	}
	values := make([]Value, min(int64(count), t.Len()-first))
	if len(values) == 0 {
		return values, nil
	}
	if t.Strings != nil {
		return values, t.Strings.ReadStrings(values, first, stringLimit)
	}
	width := t.DType.Size()
	data := make([]byte, len(values)*width)
	if err := ReadFull(t.Data, data, first*int64(width)); err != nil {
		return nil, err
	}
	for i := range values {
		values[i] = decodeValue(t.DType, data[i*width:])
	}
	return values, nil
}

// ReadFull fills data from the given offset, and fails only if it could not.
func ReadFull(source io.ReaderAt, data []byte, offset int64) error {
	if len(data) == 0 {
		return nil
	}
	n, err := source.ReadAt(data, offset)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// EachString visits the first count strings in full, holding only a few in memory at a time.
func (t Tensor) EachString(count int64, visit func(index int64, text string) error) error {
	const batchLen, shortLimit = 4096, 4096
	for first := int64(0); first < min(count, t.Len()); first += batchLen {
		values, err := t.Values(first, int(min(batchLen, count-first)), shortLimit)
		if err != nil {
			return err
		}
		for i := range values {
			if _, size := values[i].Text(); size > shortLimit {
				if err := t.Strings.ReadStrings(values[i:i+1], first+int64(i), size); err != nil {
					return err
				}
			}
			if err := visit(first+int64(i), values[i].text); err != nil {
				return err
			}
			values[i].text = ""
		}
	}
	return nil
}
