// Package tensor holds TensorFlow's element types and shapes, and reads tensor values on demand.
package tensor

// A DType is an element type, numbered as in TensorFlow's DataType.
type DType int32

// The element types. A file may hold numbers that are not listed here.
const (
	Invalid DType = iota
	Float32
	Float64
	Int32
	Uint8
	Int16
	Int8
	String
	Complex64
	Int64
	Bool
	Qint8
	Quint8
	Qint32
	Bfloat16
	Qint16
	Quint16
	Uint16
	Complex128
	Float16
	Resource
	Variant
	Uint32
	Uint64
	Float8E5M2
	Float8E4M3FN
	Float8E4M3FNUZ
	Float8E4M3B11FNUZ
	Float8E5M2FNUZ
	Int4
	Uint4
	Int2
	Uint2
)

// refOffset is added to a type on the edges that carry a TF1 variable.
const refOffset = 100

// A Class groups the types whose values are handled alike.
type Class int

// The classes of DType.
const (
	ClassOpaque Class = iota // resources, variants and unknown types, which have no readable values
	ClassBool
	ClassSigned
	ClassUnsigned
	ClassFloat
	ClassComplex
	ClassString
)

type traits struct {
	name  string
	class Class
	bits  int // that count; the narrow integers still take a byte each
}

var dtypes = [...]traits{
	Invalid:           {"invalid", ClassOpaque, 0},
	Float32:           {"float32", ClassFloat, 32},
	Float64:           {"float64", ClassFloat, 64},
	Int32:             {"int32", ClassSigned, 32},
	Uint8:             {"uint8", ClassUnsigned, 8},
	Int16:             {"int16", ClassSigned, 16},
	Int8:              {"int8", ClassSigned, 8},
	String:            {"string", ClassString, 0},
	Complex64:         {"complex64", ClassComplex, 64},
	Int64:             {"int64", ClassSigned, 64},
	Bool:              {"bool", ClassBool, 8},
	Qint8:             {"qint8", ClassSigned, 8},
	Quint8:            {"quint8", ClassUnsigned, 8},
	Qint32:            {"qint32", ClassSigned, 32},
	Bfloat16:          {"bfloat16", ClassFloat, 16},
	Qint16:            {"qint16", ClassSigned, 16},
	Quint16:           {"quint16", ClassUnsigned, 16},
	Uint16:            {"uint16", ClassUnsigned, 16},
	Complex128:        {"complex128", ClassComplex, 128},
	Float16:           {"float16", ClassFloat, 16},
	Resource:          {"resource", ClassOpaque, 0},
	Variant:           {"variant", ClassOpaque, 0},
	Uint32:            {"uint32", ClassUnsigned, 32},
	Uint64:            {"uint64", ClassUnsigned, 64},
	Float8E5M2:        {"float8_e5m2", ClassFloat, 8},
	Float8E4M3FN:      {"float8_e4m3fn", ClassFloat, 8},
	Float8E4M3FNUZ:    {"float8_e4m3fnuz", ClassFloat, 8},
	Float8E4M3B11FNUZ: {"float8_e4m3b11fnuz", ClassFloat, 8},
	Float8E5M2FNUZ:    {"float8_e5m2fnuz", ClassFloat, 8},
	Int4:              {"int4", ClassSigned, 4},
	Uint4:             {"uint4", ClassUnsigned, 4},
	Int2:              {"int2", ClassSigned, 2},
	Uint2:             {"uint2", ClassUnsigned, 2},
}

// Base is the type without TF1's "_ref" mark.
func (d DType) Base() DType {
	if d > refOffset && d < 2*refOffset {
		return d - refOffset
	}
	return d
}

func (d DType) traits() traits {
	if base := d.Base(); base >= 0 && int(base) < len(dtypes) {
		return dtypes[base]
	}
	return traits{}
}

// Class says how values of the type are handled.
func (d DType) Class() Class { return d.traits().class }

// Size is the bytes of one element, or 0 if that varies or is unknown.
func (d DType) Size() int { return (d.traits().bits + 7) / 8 }
