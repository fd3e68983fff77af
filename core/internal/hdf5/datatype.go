package hdf5

import (
	"cmp"
	"fmt"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The classes of datatype.
const (
	integerClass  = 0
	floatClass    = 1
	stringClass   = 3
	opaqueClass   = 5
	compoundClass = 6
	enumClass     = 8
	variableClass = 9
)

type datatype struct {
	class     int
	size      int64        // of one stored element
	dtype     tensor.DType // Invalid if tensors have no such type
	swapWidth int          // of the big-endian numbers in an element; 0 if there are none
}

func decodeDatatype(body block) datatype {
	const bigEndian, signed = 0x01, 0x08
	t, flags := datatype{class: body.u8(0) & 0x0f, size: int64(body.u32(4))}, body.u8(1)
	bySize := func(dtypes ...tensor.DType) {
		for _, dtype := range dtypes {
			if int64(dtype.Size()) == t.size {
				t.dtype = dtype
			}
		}
	}
	switch {
	case t.class == integerClass && flags&signed != 0:
		bySize(tensor.Int8, tensor.Int16, tensor.Int32, tensor.Int64)
	case t.class == integerClass:
		bySize(tensor.Uint8, tensor.Uint16, tensor.Uint32, tensor.Uint64)
	case t.class == floatClass && t.size == 2 && body.u8(13) == 8: // the bits of the exponent
		t.dtype = tensor.Bfloat16
	case t.class == floatClass:
		bySize(tensor.Float16, tensor.Float32, tensor.Float64)
	case t.class == stringClass, t.class == variableClass && flags&0x0f == 1 && t.size == 16:
		t.dtype = tensor.String
	case t.class == enumClass && body.u16(1) == 2 && body.from(20).text() == "FALSE": // as h5py stores bool
		bySize(tensor.Bool)
	case t.class == compoundClass && body.u16(1) == 2 && body.from(8).text() == "r": // and complex numbers
		bySize(tensor.Complex64, tensor.Complex128)
	}
	if t.class <= floatClass && flags&bigEndian != 0 {
		t.swapWidth = t.dtype.Size()
	}
	return t
}

func (t datatype) String() string {
	name := map[int]string{integerClass: "an integer", floatClass: "a float", compoundClass: "a compound", enumClass: "an enum", variableClass: "a variable-length"}[t.class]
	return fmt.Sprintf("%s type of class %d with %d bytes", cmp.Or(name, "a"), t.class, t.size)
}

// decodeDataspace returns nil if the message is damaged.
func decodeDataspace(body block) tensor.Shape {
	const maxRank, nullSpace = 32, 2
	rank, sizesAt := body.u8(1), 8
	if body.u8(0) > 1 {
		if sizesAt = 4; body.u8(3) == nullSpace {
			return tensor.Shape{0}
		}
	}
	if rank > maxRank || len(body) < sizesAt+8*rank {
		return nil
	}
	shape := make(tensor.Shape, rank)
	for axis := range shape {
		shape[axis] = int64(body.u64(sizesAt + 8*axis))
	}
	return shape
}
