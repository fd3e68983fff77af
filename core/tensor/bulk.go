package tensor

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/tfloupe/tfloupe/core/progress"
)

const (
	chunkSize = 1 << 20 // bytes in one read
	blockLen  = 2048    // elements that are converted at a time, so that they stay in the cache
)

// valueTables holds the value of every bit pattern, for the types of one or two bytes.
var valueTables = func() (tables [len(dtypes)]func() []float32) {
	for d := range DType(len(dtypes)) {
		tables[d] = sync.OnceValue(func() []float32 {
			values := make([]float32, 1<<(8*d.Size()))
			for bits := range values {
				values[bits] = float32(decodeValue(d, []byte{byte(bits), byte(bits >> 8)}).Float())
			}
			return values
		})
	}
	return tables
}()

// decodeFloats converts the real elements in data, for which room must have space.
func decodeFloats(dtype DType, room []float64, data []byte) []float64 {
	dtype = dtype.Base()
	width := dtype.Size()
	numbers := room[:len(data)/width]
	switch {
	case dtype == Float32:
		decodeFloat32s(numbers, data)
	case dtype == Float64:
		for i := range numbers {
			numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i : 8*i+8]))
		}
	case width == 1:
		values := (*[1 << 8]float32)(valueTables[dtype]())
		for i := range numbers {
			numbers[i] = float64(values[data[i]])
		}
	case width == 2:
		values := (*[1 << 16]float32)(valueTables[dtype]())
		for i := range numbers {
			numbers[i] = float64(values[binary.LittleEndian.Uint16(data[2*i:2*i+2])])
		}
	case dtype == Int32 || dtype == Qint32:
		for i := range numbers {
			numbers[i] = float64(int32(binary.LittleEndian.Uint32(data[4*i : 4*i+4])))
		}
	case dtype == Int64:
		for i := range numbers {
			numbers[i] = float64(int64(binary.LittleEndian.Uint64(data[8*i : 8*i+8])))
		}
	default:
		for i := range numbers {
			numbers[i] = float64(littleEndian(data[width*i:], width))
		}
	}
	return numbers
}

// decodeFloat32s is unrolled, since nearly all weights have this type.
func decodeFloat32s(numbers []float64, data []byte) {
	le, at := binary.LittleEndian, 0
	for ; at+4 <= len(numbers); at += 4 {
		to, from := (*[4]float64)(numbers[at:]), (*[16]byte)(data[4*at:])
		to[0], to[1] = float64(math.Float32frombits(le.Uint32(from[0:]))), float64(math.Float32frombits(le.Uint32(from[4:])))
		to[2], to[3] = float64(math.Float32frombits(le.Uint32(from[8:]))), float64(math.Float32frombits(le.Uint32(from[12:])))
	}
	for ; at < len(numbers); at++ {
		numbers[at] = float64(math.Float32frombits(le.Uint32(data[4*at:])))
	}
}

// A block is a run of a tensor's elements. It is only valid during the call that receives it.
type block struct {
	first   int64
	data    []byte
	numbers []float64
	times   int64 // more than 1 only for the one element that pads a constant
}

// eachBlock reads a tensor of real numbers in flat memory, counting its bytes on the meter.
func (t Tensor) eachBlock(meter *progress.Meter, visit func(block)) error {
	size, ok := t.Shape.Bytes(t.DType)
	if !ok || !t.DType.IsReal() || t.Data == nil {
		return ErrOpaque
	}
	width, stored := int64(t.DType.Size()), size
	padding, isPadded := t.Data.(*padded)
	if isPadded {
		stored = padding.stored.Size()
	}
	buffer, room := make([]byte, min(stored, chunkSize)), make([]float64, min(size/width, blockLen))
	for offset := int64(0); offset < stored; offset += chunkSize {
		chunk := buffer[:min(chunkSize, stored-offset)]
		if err := ReadFull(t.Data, chunk, offset); err != nil {
			return err
		}
		for at := int64(0); at < int64(len(chunk)); at += blockLen * width {
			data := chunk[at:min(at+blockLen*width, int64(len(chunk)))]
			visit(block{(offset + at) / width, data, decodeFloats(t.DType, room, data), 1})
		}
		if err := meter.Add(int64(len(chunk))); err != nil {
			return err
		}
	}
	if stored == size {
		return nil
	}
	visit(block{stored / width, padding.last, decodeFloats(t.DType, room, padding.last), (size - stored) / width})
	return meter.Add(size - stored)
}
