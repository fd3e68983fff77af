package tensor

import (
	"math"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A Shape lists the size of each axis, with -1 for an unknown size.
// A nil Shape has unknown rank; an empty one that is not nil is a scalar.
type Shape []int64

// MaxRank is the most axes that TensorFlow allows.
const MaxRank = 254

// Elements is the number of values. It is not ok if that is unknown or exceeds an int64.
func (s Shape) Elements() (count int64, ok bool) {
	if s == nil || slices.ContainsFunc(s, func(size int64) bool { return size < 0 }) {
		return 0, false
	}
	if slices.Contains(s, 0) {
		return 0, true
	}
	count = 1
	for _, size := range s {
		if count > math.MaxInt64/size {
			return 0, false
		}
		count *= size
	}
	return count, true
}

// Bytes is the room that a tensor of this shape and a fixed-size type takes.
// It is not ok if that is unknown or exceeds an int64.
func (s Shape) Bytes(dtype DType) (size int64, ok bool) {
	count, ok := s.Elements()
	width := int64(dtype.Size())
	if !ok || width == 0 || count > math.MaxInt64/width {
		return 0, false
	}
	return count * width, true
}

// Equal reports whether both shapes say the same, telling a scalar from unknown rank.
func (s Shape) Equal(other Shape) bool {
	return (s == nil) == (other == nil) && slices.Equal(s, other)
}

// Fits reports whether every tensor of this shape has the declared one too, which may leave
// its rank or some sizes open.
func (s Shape) Fits(declared Shape) bool {
	return declared == nil || s != nil && slices.EqualFunc(s, declared, func(size, wanted int64) bool { return wanted < 0 || size == wanted })
}

// String spells the shape as "[-1, 28, 28]" or "unknown rank".
func (s Shape) String() string {
	if s == nil {
		return "unknown rank"
	}
	text := append(make([]byte, 0, 32), '[')
	for axis, size := range s {
		if axis > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendInt(text, size, 10)
	}
	return string(append(text, ']'))
}

// DecodeShape reads a TensorShapeProto. It is for this module only.
func DecodeShape(r wire.Reader) Shape {
	var room [8]int64
	sizes, unknownRank := room[:0], false
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 2:
			var size int64
			for dim := r.Nested(); dim.Next(); {
				if dim.Tag == wire.Varint|1 {
					size = dim.Int()
				}
			}
			sizes = append(sizes, size)
		case wire.Varint | 3:
			unknownRank = r.Bool()
		}
	}
	if unknownRank {
		return nil
	}
	return append(Shape{}, sizes...)
}
