package tensor

import (
	"bytes"
	"encoding/binary"
	"math"
	"runtime"
)

// A Difference says how two runs of elements differ. NaN equals NaN, and -0 equals 0.
type Difference struct {
	Count     int64   // of elements that differ
	NonFinite int64   // of those among them whose distance is no finite number
	MaxAbs    float64 // the largest finite distance
	MaxAt     int64   // the position of the first element that is MaxAbs apart; 0 if MaxAbs is 0
}

// Add counts in another run of elements, which starts at the given position. It is for this module only.
func (d *Difference) Add(run Difference, start int64) {
	if at := start + run.MaxAt; run.MaxAbs > d.MaxAbs || run.MaxAbs > 0 && run.MaxAbs == d.MaxAbs && at < d.MaxAt {
		d.MaxAbs, d.MaxAt = run.MaxAbs, at
	}
	d.Count += run.Count
	d.NonFinite += run.NonFinite
}

// compareLen is how many elements are compared at a time.
const compareLen = 256

// Compare looks through two equally long runs of little-endian elements of this type.
// It converts only the blocks whose bytes differ.
func (d DType) Compare(a, b []byte) (found Difference) {
	d = d.Base()
	width := d.Size()
	for at := 0; at < len(a); at += compareLen * width {
		end := min(at+compareLen*width, len(a))
		if sameBytes(a[at:end], b[at:end]) {
			continue
		}
		if count, ok := d.countWithin(a[at:end], b[at:end], found.MaxAbs); ok {
			found.Count += count
		} else {
			found.Add(d.compareEach(a[at:end], b[at:end]), int64(at/width))
		}
	}
	return found
}

// sameBytes is bytes.Equal, which in Go's WebAssembly takes one byte at a time.
func sameBytes(a, b []byte) bool {
	le := binary.LittleEndian
	for ; runtime.GOARCH == "wasm" && len(a) >= 64; a, b = a[64:], b[64:] {
		x, y := (*[64]byte)(a), (*[64]byte)(b)
		if (le.Uint64(x[0:])^le.Uint64(y[0:]))|(le.Uint64(x[8:])^le.Uint64(y[8:]))|
			(le.Uint64(x[16:])^le.Uint64(y[16:]))|(le.Uint64(x[24:])^le.Uint64(y[24:]))|
			(le.Uint64(x[32:])^le.Uint64(y[32:]))|(le.Uint64(x[40:])^le.Uint64(y[40:]))|
			(le.Uint64(x[48:])^le.Uint64(y[48:]))|(le.Uint64(x[56:])^le.Uint64(y[56:])) != 0 {
			return false
		}
	}
	return bytes.Equal(a, b)
}

// countWithin counts the elements that differ in the usual block, one with no NaN and no
// distance beyond the largest so far. For any other block it is not ok.
//
// It works on the bits of each distance, which sort as the numbers do, with NaN last. That takes
// no branch, and the loops are written out, because jumps are costly in Go's WebAssembly.
func (d DType) countWithin(a, b []byte, largest float64) (count int64, ok bool) {
	width := d.Size()
	if largest == 0 || len(a) != compareLen*width || width > 2 && d != Float32 {
		return 0, false
	}
	var values []float32
	if width <= 2 {
		values = valueTables[d]()
	}
	le, limit := binary.LittleEndian, math.Float64bits(largest)
	var beyond uint64
	for at := 0; at < len(a); at += 4 * width {
		var p, q, r, s uint64
		switch width {
		case 4:
			x, y, f := (*[16]byte)(a[at:]), (*[16]byte)(b[at:]), math.Float32frombits
			p, q = distanceBits(f(le.Uint32(x[0:])), f(le.Uint32(y[0:]))), distanceBits(f(le.Uint32(x[4:])), f(le.Uint32(y[4:])))
			r, s = distanceBits(f(le.Uint32(x[8:])), f(le.Uint32(y[8:]))), distanceBits(f(le.Uint32(x[12:])), f(le.Uint32(y[12:])))
		case 2:
			x, y, f := (*[8]byte)(a[at:]), (*[8]byte)(b[at:]), (*[1 << 16]float32)(values)
			p, q = distanceBits(f[le.Uint16(x[0:])], f[le.Uint16(y[0:])]), distanceBits(f[le.Uint16(x[2:])], f[le.Uint16(y[2:])])
			r, s = distanceBits(f[le.Uint16(x[4:])], f[le.Uint16(y[4:])]), distanceBits(f[le.Uint16(x[6:])], f[le.Uint16(y[6:])])
		default:
			x, y, f := (*[4]byte)(a[at:]), (*[4]byte)(b[at:]), (*[1 << 8]float32)(values)
			p, q = distanceBits(f[x[0]], f[y[0]]), distanceBits(f[x[1]], f[y[1]])
			r, s = distanceBits(f[x[2]], f[y[2]]), distanceBits(f[x[3]], f[y[3]])
		}
		count += int64(-p>>63 + -q>>63 + -r>>63 + -s>>63)
		beyond |= (limit - p) | (limit - q) | (limit - r) | (limit - s)
	}
	return count, beyond>>63 == 0
}

func distanceBits(x, y float32) uint64 { return math.Float64bits(float64(x)-float64(y)) &^ (1 << 63) }

func (d DType) compareEach(a, b []byte) Difference {
	switch {
	case d == Int64:
		return compareWords(a, b, 1<<63)
	case d == Uint64:
		return compareWords(a, b, 0)
	case d.Class() == ClassComplex:
		return compareComplex(d, a, b)
	}
	return compareReals(d, a, b)
}

// compareReals serves the types that a float64 holds exactly.
func compareReals(dtype DType, a, b []byte) (found Difference) {
	var roomA, roomB [compareLen]float64
	others := decodeFloats(dtype, roomB[:], b)
	for i, x := range decodeFloats(dtype, roomA[:], a) {
		if !sameNumber(x, others[i]) {
			found.noteDistance(math.Abs(x-others[i]), i)
		}
	}
	return found
}

func sameNumber(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }

func (d *Difference) noteDistance(distance float64, position int) {
	d.Count++
	if math.IsNaN(distance) || math.IsInf(distance, 0) {
		d.NonFinite++
	} else if distance > d.MaxAbs {
		d.MaxAbs, d.MaxAt = distance, int64(position)
	}
}

// compareWords subtracts before it converts, since a float64 cannot tell large integers apart.
// Flipping the sign bit puts signed ones in unsigned order.
func compareWords(a, b []byte, signBit uint64) (found Difference) {
	for i := range len(a) / 8 {
		x, y := binary.LittleEndian.Uint64(a[8*i:])^signBit, binary.LittleEndian.Uint64(b[8*i:])^signBit
		if x != y {
			found.noteDistance(float64(max(x, y)-min(x, y)), i)
		}
	}
	return found
}

func compareComplex(dtype DType, a, b []byte) (found Difference) {
	var roomA, roomB [2 * compareLen]float64
	x, y := decodeFloats(dtype.complexPart(), roomA[:], a), decodeFloats(dtype.complexPart(), roomB[:], b)
	for i := 0; i < len(x); i += 2 {
		if !sameNumber(x[i], y[i]) || !sameNumber(x[i+1], y[i+1]) {
			found.noteDistance(math.Hypot(x[i]-y[i], x[i+1]-y[i+1]), i/2)
		}
	}
	return found
}
