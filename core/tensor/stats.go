package tensor

import (
	"encoding/binary"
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

	FirstNonFinite int64 `json:"-"` // the position of the first NaN or infinity, if there is one
}

// IsReal reports whether the type is an integer or a float, and so has Stats.
func (d DType) IsReal() bool {
	class := d.Class()
	return class == ClassSigned || class == ClassUnsigned || class == ClassFloat
}

// Stats reads the whole tensor in flat memory, counting its bytes on the meter.
func (t Tensor) Stats(meter *progress.Meter) (Stats, error) {
	all := tally{low: math.Inf(1), high: math.Inf(-1)}
	wide := newWideRange(t.DType)
	err := t.eachBlock(meter, func(b block) {
		all.add(b)
		if wide != nil {
			wide.add(b.data)
		}
	})
	if err != nil {
		return Stats{}, err
	}
	stats := Stats{NaN: all.nonFinite.NaN, Inf: all.nonFinite.Inf, Zeros: all.zeros, FirstNonFinite: all.nonFinite.First}
	if finite := float64(t.Len() - stats.NaN - stats.Inf); finite > 0 {
		low, high := realValue(t.DType, all.low), realValue(t.DType, all.high)
		if wide != nil {
			low.bits, high.bits = wide.low^wide.flip, wide.high^wide.flip
		}
		mean := min(max(all.sum/finite+all.hugeSum/finite*hugeScale, all.low), all.high)
		stats.Min, stats.Max, stats.Mean = &low, &high, &mean
	}
	return stats, nil
}

func realValue(dtype DType, number float64) Value {
	if dtype.Class() == ClassFloat {
		return Value{dtype: dtype.Base(), bits: math.Float64bits(number)}
	}
	return Value{dtype: dtype.Base(), bits: uint64(int64(number))}
}

// Sums past hugeLimit are kept apart and scaled down, so that 2⁶³ of them cannot overflow.
const (
	hugeScale = 0x1p80
	hugeLimit = math.MaxFloat64 / hugeScale
)

type tally struct {
	low, high    float64
	sum, hugeSum float64
	zeros        int64
	nonFinite    NonFinite
}

func (t *tally) add(b block) {
	sum, nonZeros, isOutside := survey(b.numbers, t.low, t.high)
	t.zeros += (int64(len(b.numbers)) - nonZeros) * b.times
	// A NaN or an infinity shows in the sum, so survey need not look for them.
	if isOrdinary := math.Abs(sum) <= hugeLimit; !isOrdinary {
		t.addUnusual(b)
		return
	}
	t.sum += sum * float64(b.times)
	if !isOutside {
		return
	}
	for _, number := range b.numbers {
		if number < t.low {
			t.low = number
		}
		if number > t.high {
			t.high = number
		}
	}
}

// survey has no branch for each number, since branches are costly in Go's WebAssembly. A number
// outside the range makes a difference negative, and few blocks hold a new extreme.
func survey(numbers []float64, low, high float64) (sum float64, nonZeros int64, isOutside bool) {
	var signs, count uint64
	outside := func(x float64) uint64 { return math.Float64bits(x-low) | math.Float64bits(high-x) }
	nonZero := func(x float64) uint64 { return (math.Float64bits(x)&math.MaxInt64 + math.MaxInt64) >> 63 }
	at := 0
	for ; at+4 <= len(numbers); at += 4 {
		n := (*[4]float64)(numbers[at:])
		sum += (n[0] + n[1]) + (n[2] + n[3])
		signs |= outside(n[0]) | outside(n[1]) | outside(n[2]) | outside(n[3])
		count += nonZero(n[0]) + nonZero(n[1]) + nonZero(n[2]) + nonZero(n[3])
	}
	for _, number := range numbers[at:] {
		sum, signs, count = sum+number, signs|outside(number), count+nonZero(number)
	}
	return sum, int64(count), signs>>63 != 0
}

func (t *tally) addUnusual(b block) {
	for i, number := range b.numbers {
		switch {
		case math.IsNaN(number):
			t.nonFinite.Add(NonFinite{NaN: b.times}, b.first+int64(i))
			continue
		case math.IsInf(number, 0):
			t.nonFinite.Add(NonFinite{Inf: b.times}, b.first+int64(i))
			continue
		case math.Abs(number) > hugeLimit:
			t.hugeSum += number / hugeScale * float64(b.times)
		default:
			t.sum += number * float64(b.times)
		}
		t.low, t.high = min(t.low, number), max(t.high, number)
	}
}

// wideRange finds the extremes of 64-bit integers, which a float64 cannot tell apart.
type wideRange struct {
	low, high uint64
	flip      uint64 // the sign bit of an int64, which then orders as a uint64 does
}

func newWideRange(dtype DType) *wideRange {
	switch dtype.Base() {
	case Int64:
		return &wideRange{low: math.MaxUint64, flip: 1 << 63}
	case Uint64:
		return &wideRange{low: math.MaxUint64}
	}
	return nil
}

func (w *wideRange) add(data []byte) {
	low, high := w.low, w.high
	for ; len(data) >= 8; data = data[8:] {
		bits := binary.LittleEndian.Uint64(data) ^ w.flip
		low, high = min(low, bits), max(high, bits)
	}
	w.low, w.high = low, high
}
