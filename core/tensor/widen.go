package tensor

import (
	"encoding/binary"
	"math"

	"github.com/tfloupe/tfloupe/core/internal/aligned"
)

// Plain is the nearest type that is common outside TensorFlow and holds every value of this one:
// float32 for bfloat16 and the 8-bit floats, and ordinary integers for the quantized and narrow ones.
func (d DType) Plain() DType {
	switch d = d.Base(); d {
	case Bfloat16, Float8E5M2, Float8E4M3FN, Float8E4M3FNUZ, Float8E4M3B11FNUZ, Float8E5M2FNUZ:
		return Float32
	case Qint8, Int4, Int2:
		return Int8
	case Quint8, Uint4, Uint2:
		return Uint8
	case Qint16:
		return Int16
	case Quint16:
		return Uint16
	case Qint32:
		return Int32
	}
	return d
}

// Plain returns a view of the same values in the type that DType.Plain names.
func (t Tensor) Plain() Tensor {
	plain := t
	if plain.DType = t.DType.Plain(); t.Data != nil && plain.DType.traits().bits != t.DType.traits().bits {
		plain.Data = widened{t}
	}
	return plain
}

type widened struct{ source Tensor }

func (w widened) ReadAt(data []byte, offset int64) (int, error) {
	narrow, wide := w.source.DType.Size(), w.source.DType.Plain().Size()
	values := valueTables[w.source.DType.Base()]()
	return aligned.ReadAt(data, offset, w.source.Len()*int64(wide), int64(wide), func(whole []byte, first int64) error {
		count := len(whole) / wide
		err := ReadFull(w.source.Data, whole[:count*narrow], first*int64(narrow))
		// Going backwards, no element is overwritten before it is read.
		for i := count - 1; i >= 0; i-- {
			switch {
			case wide == 1:
				whole[i] = byte(int8(values[whole[i]]))
			case narrow == 1:
				binary.LittleEndian.PutUint32(whole[4*i:], math.Float32bits(values[whole[i]]))
			default:
				binary.LittleEndian.PutUint32(whole[4*i:], math.Float32bits(values[binary.LittleEndian.Uint16(whole[2*i:])]))
			}
		}
		return err
	})
}
