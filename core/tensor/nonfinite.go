package tensor

import (
	"encoding/binary"
	"math"
)

// NonFinite counts the elements that are NaN or an infinity.
// A complex number is NaN if either part is, and otherwise infinite if either part is.
type NonFinite struct {
	NaN, Inf int64
	First    int64 // the position of the first such element; 0 if there is none
}

// Any reports whether an element is not finite.
func (n NonFinite) Any() bool { return n.NaN+n.Inf > 0 }

// Add counts in another run of elements, which starts at the given position. It is for this module only.
func (n *NonFinite) Add(run NonFinite, start int64) {
	if run.Any() && (!n.Any() || start+run.First < n.First) {
		n.First = start + run.First
	}
	n.NaN += run.NaN
	n.Inf += run.Inf
}

// exponentMasks selects the exponent of every float in a word. Adding each exponent's lowest
// bit then carries into the sign bit just where the exponent is all ones.
var exponentMasks = map[DType]uint64{
	Float64: 0x7ff0000000000000, Complex128: 0x7ff0000000000000,
	Float32: 0x7f8000007f800000, Complex64: 0x7f8000007f800000,
	Bfloat16:     0x7f807f807f807f80,
	Float16:      0x7c007c007c007c00,
	Float8E5M2:   0x7c7c7c7c7c7c7c7c,
	Float8E4M3FN: 0x7f7f7f7f7f7f7f7f,
}

// CountNonFinite looks through little-endian elements of this type without converting them.
func (d DType) CountNonFinite(data []byte) (found NonFinite) {
	if class := d.Class(); class != ClassFloat && class != ClassComplex {
		return found
	}
	const stride = 128
	width := d.Size()
	mask, hasMask := exponentMasks[d.Base()]
	for at := 0; at < len(data); at += stride {
		if hasMask {
			at += finiteStrides(data[at:], mask)
		}
		found.Add(d.countEach(data[at:min(at+stride, len(data))]), int64(at/width))
	}
	return found
}

// finiteStrides returns how many leading bytes are known to be finite, in steps of 128.
// The loop is written out because calls and jumps back are costly in Go's WebAssembly.
func finiteStrides(data []byte, mask uint64) int {
	le := binary.LittleEndian
	lowest, signs := mask&^(mask<<1), mask<<1&^mask
	at := 0
	for ; at+128 <= len(data); at += 128 {
		w := (*[128]byte)(data[at:])
		carries := (le.Uint64(w[0:])&mask + lowest) | (le.Uint64(w[8:])&mask + lowest) |
			(le.Uint64(w[16:])&mask + lowest) | (le.Uint64(w[24:])&mask + lowest) |
			(le.Uint64(w[32:])&mask + lowest) | (le.Uint64(w[40:])&mask + lowest) |
			(le.Uint64(w[48:])&mask + lowest) | (le.Uint64(w[56:])&mask + lowest) |
			(le.Uint64(w[64:])&mask + lowest) | (le.Uint64(w[72:])&mask + lowest) |
			(le.Uint64(w[80:])&mask + lowest) | (le.Uint64(w[88:])&mask + lowest) |
			(le.Uint64(w[96:])&mask + lowest) | (le.Uint64(w[104:])&mask + lowest) |
			(le.Uint64(w[112:])&mask + lowest) | (le.Uint64(w[120:])&mask + lowest)
		if carries&signs != 0 {
			break
		}
	}
	return at
}

// countEach counts within one stride.
func (d DType) countEach(data []byte) (found NonFinite) {
	var room [128]float64
	part, parts := d.Base(), 1
	if d.Class() == ClassComplex {
		part, parts = d.complexPart(), 2
	}
	numbers := decodeFloats(part, room[:], data)
	for i := 0; i+parts <= len(numbers); i += parts {
		first, last := numbers[i], numbers[i+parts-1]
		switch {
		case math.IsNaN(first) || math.IsNaN(last):
			found.Add(NonFinite{NaN: 1}, int64(i/parts))
		case math.IsInf(first, 0) || math.IsInf(last, 0):
			found.Add(NonFinite{Inf: 1}, int64(i/parts))
		}
	}
	return found
}

func (d DType) complexPart() DType {
	if d.Base() == Complex128 {
		return Float64
	}
	return Float32
}
