package tensor

import (
	"math"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A Spread says how a tensor's finite values lie between their least and their greatest.
type Spread struct {
	StdDev float64 `json:"std"`       // of the population
	Counts []int64 `json:"histogram"` // in bins of equal width; the last one includes the greatest value
}

// Spread reads the tensor a second time, since the bins and the deviation rest on its Stats.
// It uses fewer bins than asked for where there are fewer possible values, and none if no value is finite.
func (t Tensor) Spread(meter *progress.Meter, stats Stats, bins int) (Spread, error) {
	if stats.Mean == nil {
		return Spread{Counts: []int64{}}, nil
	}
	finite := t.Len() - stats.NaN - stats.Inf
	low, high := stats.Min.Float(), stats.Max.Float()
	if low == high || bins < 1 {
		return Spread{Counts: []int64{finite}}, nil
	}
	if t.DType.Class() != ClassFloat && high-low < float64(bins) {
		bins = int(high-low) + 1
	}
	// A power of two brings the values near 1 without rounding, where no square overflows or vanishes.
	_, exponent := math.Frexp(max(-low, high))
	scale := math.Ldexp(1, -max(exponent, -1000))
	low, high = low*scale, high*scale
	mean, binsPerUnit := *stats.Mean*scale, float64(bins)/(high-low)

	counts := make([]int64, bins+1)
	var squares float64
	err := t.eachBlock(meter, func(b block) {
		var sum float64
		for _, number := range b.numbers {
			if number *= scale; number >= low && number <= high {
				sum += (number - mean) * (number - mean)
				counts[int((number-low)*binsPerUnit)] += b.times
			}
		}
		squares += sum * float64(b.times)
	})
	counts[bins-1] += counts[bins]
	return Spread{StdDev: math.Sqrt(squares/float64(finite)) / scale, Counts: counts[:bins]}, err
}
