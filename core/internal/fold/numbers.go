package fold

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func isFloat(dtype tensor.DType) bool {
	return dtype == tensor.Float32 || dtype == tensor.Float64 || dtype == tensor.Float16 || dtype == tensor.Bfloat16
}

// isInteger takes in bool, and leaves out the types whose values an int64 does not hold or that have a scale.
func isInteger(dtype tensor.DType) bool {
	switch dtype {
	case tensor.Bool, tensor.Int8, tensor.Int16, tensor.Int32, tensor.Int64, tensor.Uint8, tensor.Uint16, tensor.Uint32:
		return true
	}
	return false
}

func (a Array) tensor() tensor.Tensor {
	return tensor.Tensor{DType: a.DType, Shape: a.Shape, Data: bytes.NewReader(a.Data)}
}

func (a Array) floats() []float64 { return elements(a, tensor.Value.Float) }
func (a Array) ints() []int64     { return elements(a, tensor.Value.Int) }

func elements[T any](a Array, read func(tensor.Value) T) []T {
	const batch = 1024
	all, source := make([]T, 0, a.len()), a.tensor()
	for first := int64(0); first < a.len(); first += batch {
		values, _ := source.Values(first, batch, 0) // memory does not fail
		for _, value := range values {
			all = append(all, read(value))
		}
	}
	return all
}

// fromInts wraps around as the type does.
func fromInts(dtype tensor.DType, shape tensor.Shape, values []int64) []Array {
	return encode(dtype, shape, values, func(value int64) uint64 { return uint64(value) })
}

// fromFloats rounds to the nearest value of the type.
func fromFloats(dtype tensor.DType, shape tensor.Shape, values []float64) []Array {
	return encode(dtype, shape, values, func(value float64) uint64 {
		switch dtype {
		case tensor.Float64:
			return math.Float64bits(value)
		case tensor.Float16:
			return narrowBits(float32(value), 5, 10)
		case tensor.Bfloat16:
			return narrowBits(float32(value), 8, 7)
		}
		return uint64(math.Float32bits(float32(value)))
	})
}

func encode[T any](dtype tensor.DType, shape tensor.Shape, values []T, bits func(T) uint64) []Array {
	width := dtype.Size()
	data := make([]byte, 0, len(values)*width+8)
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, bits(value))[:len(data)+width]
	}
	return []Array{{dtype, shape, data}}
}

// narrowBits rounds to a 16-bit float, from a float32 as TensorFlow does, with ties to even.
func narrowBits(value float32, exponentBits, fractionBits int) uint64 {
	sign, magnitude := uint64(math.Float32bits(value)>>31)<<15, math.Abs(float64(value))
	infinity, bias := uint64(1<<exponentBits-1)<<fractionBits, 1<<(exponentBits-1)-1
	switch {
	case math.IsNaN(magnitude):
		return infinity | 1<<(fractionBits-1)
	case math.IsInf(magnitude, 0):
		return sign | infinity
	}
	exponent := max(math.Ilogb(magnitude), 1-bias)
	steps := uint64(math.RoundToEven(math.Ldexp(magnitude, fractionBits-exponent))) // with the leading 1, which carries into the exponent
	return sign | min(uint64(exponent+bias-1)<<fractionBits+steps, infinity)
}

func bit(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}

func cast(c Call) []Array {
	from, to := c.Inputs[0], c.Attr("DstT").DType()
	switch {
	case !isFloat(from.DType) && !isInteger(from.DType) || !c.fits(to, from.Shape) || c.Attr("Truncate").Bool():
		return nil
	case isFloat(to):
		return fromFloats(to, from.Shape, from.floats())
	case to == tensor.Bool:
		return fromInts(to, from.Shape, elements(from, func(value tensor.Value) int64 { return bit(value.Float() != 0) }))
	case !isInteger(to):
		return nil
	}
	result := fromInts(to, from.Shape, from.ints())
	if isFloat(from.DType) {
		// What a float outside the integer's range becomes depends on the processor.
		kept := result[0].floats()
		for i, value := range from.floats() {
			if math.Trunc(value) != kept[i] {
				return nil
			}
		}
	}
	return result
}
