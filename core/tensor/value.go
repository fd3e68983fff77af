package tensor

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"
)

// A Value is one element of a tensor.
type Value struct {
	dtype     DType
	bits      uint64 // an integer, a float widened to float64, or a string's full size
	imaginary float64
	text      string
}

func decodeValue(dtype DType, data []byte) Value {
	value := Value{dtype: dtype.Base()}
	width := dtype.Size()
	switch dtype.Class() {
	case ClassComplex:
		part := dtype.complexPart()
		value.bits = math.Float64bits(widen(part, littleEndian(data, width/2)))
		value.imaginary = widen(part, littleEndian(data[width/2:], width/2))
	case ClassFloat:
		value.bits = math.Float64bits(widen(value.dtype, littleEndian(data, width)))
	case ClassSigned:
		unused := 64 - dtype.traits().bits
		value.bits = uint64(int64(littleEndian(data, width)<<unused) >> unused)
	default:
		unused := 64 - dtype.traits().bits
		value.bits = littleEndian(data, width) << unused >> unused
	}
	return value
}

func littleEndian(data []byte, width int) uint64 {
	switch width {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	}
	return binary.LittleEndian.Uint64(data)
}

func stringValue(start string, size int64) Value {
	return Value{dtype: String, bits: uint64(size), text: start}
}

// Float is the value as a float64: the real part of a complex number, the size of a string.
func (v Value) Float() float64 {
	switch v.dtype.Class() {
	case ClassFloat, ClassComplex:
		return math.Float64frombits(v.bits)
	case ClassSigned:
		return float64(int64(v.bits))
	}
	return float64(v.bits)
}

// Complex is the value as a complex number.
func (v Value) Complex() complex128 { return complex(v.Float(), v.imaginary) }

// Int is the value of an integer or a bool. A uint64 past the range of an int64 wraps.
func (v Value) Int() int64 {
	if class := v.dtype.Class(); class == ClassFloat || class == ClassComplex {
		return int64(v.Float())
	}
	return int64(v.bits)
}

// Text returns the bytes of a string that were read, and its full size.
func (v Value) Text() (start string, size int64) {
	if v.dtype != String {
		return "", 0
	}
	return v.text, int64(v.bits)
}

// String spells the value for people: the shortest exact number, or a quoted string.
func (v Value) String() string {
	switch v.dtype.Class() {
	case ClassBool:
		return strconv.FormatBool(v.bits != 0)
	case ClassSigned:
		return strconv.FormatInt(int64(v.bits), 10)
	case ClassUnsigned:
		return strconv.FormatUint(v.bits, 10)
	case ClassFloat:
		return strconv.FormatFloat(v.Float(), 'g', -1, max(32, 8*v.dtype.Size()))
	case ClassComplex:
		text := strconv.FormatComplex(v.Complex(), 'g', -1, 8*v.dtype.Size())
		return text[1 : len(text)-1]
	case ClassString:
		if int64(len(v.text)) < int64(v.bits) {
			return strconv.Quote(v.text) + "… (" + strconv.FormatUint(v.bits, 10) + " bytes)"
		}
		return strconv.Quote(v.text)
	}
	return ""
}

// MarshalJSON spells the value so that every JSON parser reads it exactly.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.dtype.Class() {
	case ClassFloat:
		return appendJSONFloat(nil, v.Float()), nil
	case ClassComplex:
		text := append(appendJSONFloat([]byte("["), v.Float()), ',')
		return append(appendJSONFloat(text, v.imaginary), ']'), nil
	case ClassString:
		if int64(len(v.text)) == int64(v.bits) && utf8.ValidString(v.text) {
			return json.Marshal(v.text)
		}
		return []byte(`{"size":` + strconv.FormatUint(v.bits, 10) + `,"hex":"` + hex.EncodeToString([]byte(v.text)) + `"}`), nil
	case ClassOpaque:
		return []byte("null"), nil
	}
	if v.dtype.Size() == 8 {
		return []byte(`"` + v.String() + `"`), nil
	}
	return []byte(v.String()), nil
}

func appendJSONFloat(text []byte, value float64) []byte {
	switch {
	case math.IsNaN(value):
		return append(text, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(text, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(text, `"-Infinity"`...)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}

// FloatValue is a float64 as a Value, which JSON can spell even if it is not finite. It is for this module only.
func FloatValue(x float64) Value { return Value{dtype: Float64, bits: math.Float64bits(x)} }
