package tensor

import "slices"

// A NumberReader reads runs of real numbers as float64, and reuses its room. It is for this module only.
type NumberReader struct {
	data    []byte
	numbers []float64
}

// Read returns count elements from first on, which last until the next Read.
func (r *NumberReader) Read(t Tensor, first, count int64) ([]float64, error) {
	if t.Data == nil || !t.DType.IsReal() {
		return nil, ErrOpaque
	}
	width := int64(t.DType.Size())
	r.data, r.numbers = slices.Grow(r.data[:0], int(count*width))[:count*width], slices.Grow(r.numbers[:0], int(count))[:count]
	if err := ReadFull(t.Data, r.data, first*width); err != nil && count > 0 {
		return nil, err
	}
	return decodeFloats(t.DType, r.numbers, r.data), nil
}
