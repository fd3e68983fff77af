package tensor

import (
	"math"

	"github.com/tfloupe/tfloupe/core/progress"
)

// Stats describes all the values of a tensor of real numbers.
type Stats struct {
	Min   *Value   `json:"min"` // of the finite values; nil, as are Max and Mean, if there are none
	Max   *Value   `json:"max"`
	Mean  *float64 `json:"mean"`
	NaN   int64    `json:"nan"`
	Inf   int64    `json:"inf"`
	Zeros int64    `json:"zeros"`
}

// IsReal reports whether the type is an integer or a float, and so has Stats.
func (d DType) IsReal() bool {
	class := d.Class()
	return class == ClassSigned || class == ClassUnsigned || class == ClassFloat
}

// Stats reads the whole tensor in flat memory, counting its bytes on the meter.
func (t Tensor) Stats(meter *progress.Meter) (Stats, error) {
	size, ok := t.Shape.Bytes(t.DType)
	if !ok || !t.DType.IsReal() || t.Data == nil {
		return Stats{}, ErrOpaque
	}
	var stats Stats
	var low, high Value
	var finite int64
	var scaledSum float64 // divided by the count as it goes, so that it cannot overflow
	buffer, width, count := make([]byte, min(size, 1<<20)), t.DType.Size(), float64(t.Len())
	for offset := int64(0); offset < size; offset += int64(len(buffer)) {
		chunk := buffer[:min(int64(len(buffer)), size-offset)]
		if err := ReadFull(t.Data, chunk, offset); err != nil {
			return Stats{}, err
		}
		for i := 0; i < len(chunk); i += width {
			value := decodeValue(t.DType, chunk[i:])
			switch number := value.Float(); {
			case math.IsNaN(number):
				stats.NaN++
			case math.IsInf(number, 0):
				stats.Inf++
			default:
				if number == 0 {
					stats.Zeros++
				}
				if finite == 0 || value.less(low) {
					low = value
				}
				if finite == 0 || high.less(value) {
					high = value
				}
				finite++
				scaledSum += number / count
			}
		}
		if err := meter.Add(int64(len(chunk))); err != nil {
			return Stats{}, err
		}
	}
	if finite > 0 {
		mean := min(max(scaledSum*(count/float64(finite)), low.Float()), high.Float())
		stats.Min, stats.Max, stats.Mean = &low, &high, &mean
	}
	return stats, nil
}

func (v Value) less(other Value) bool {
	switch v.dtype.Class() {
	case ClassSigned:
		return int64(v.bits) < int64(other.bits)
	case ClassUnsigned:
		return v.bits < other.bits
	}
	return v.Float() < other.Float()
}
