package tensor

import "math"

// specials says which bit patterns of a narrow float are not numbers.
type specials int

const (
	ieee         specials = iota // the top exponent holds the infinities and NaNs
	allOnesIsNaN                 // "fn": no infinities
	signBitIsNaN                 // "fnuz": no infinities and no negative zero
)

type narrowFloat struct {
	exponentBits, fractionBits, bias int
	specials                         specials
}

var narrowFloats = [...]narrowFloat{
	Float16:           {5, 10, 15, ieee},
	Float8E5M2:        {5, 2, 15, ieee},
	Float8E4M3FN:      {4, 3, 7, allOnesIsNaN},
	Float8E4M3FNUZ:    {4, 3, 8, signBitIsNaN},
	Float8E4M3B11FNUZ: {4, 3, 11, signBitIsNaN},
	Float8E5M2FNUZ:    {5, 2, 16, signBitIsNaN},
}

// widen returns the value of a float's bit pattern.
func widen(dtype DType, bits uint64) float64 {
	switch dtype {
	case Float64:
		return math.Float64frombits(bits)
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case Bfloat16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	}
	return narrowFloats[dtype].value(bits)
}

func (f narrowFloat) value(bits uint64) float64 {
	signBit := uint64(1) << (f.exponentBits + f.fractionBits)
	magnitude := bits & (signBit - 1)
	exponent, fraction := int(magnitude>>f.fractionBits), magnitude&(1<<f.fractionBits-1)
	topExponent := f.specials == ieee && exponent == 1<<f.exponentBits-1

	var value float64
	switch {
	case topExponent && fraction != 0,
		f.specials == allOnesIsNaN && magnitude == signBit-1,
		f.specials == signBitIsNaN && bits == signBit:
		return math.NaN()
	case topExponent:
		value = math.Inf(1)
	case exponent == 0:
		value = math.Ldexp(float64(fraction), 1-f.bias-f.fractionBits)
	default:
		value = math.Ldexp(float64(fraction|1<<f.fractionBits), exponent-f.bias-f.fractionBits)
	}
	if bits&signBit != 0 {
		return -value
	}
	return value
}
