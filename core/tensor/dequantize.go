package tensor

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/internal/aligned"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// channelOf tells the index along the axis of the scales from the position of an element.
func (q *Quantization) channelOf(shape Shape) func(position int64) int {
	if len(q.Scales) == 1 || q.Axis < 0 || q.Axis >= len(shape) {
		return func(int64) int { return 0 }
	}
	run, _ := shape[q.Axis+1:].Elements()
	return func(position int64) int { return int(position / run % shape[q.Axis]) }
}

// Dequantized is a view of a whole tensor of integers as the float32 numbers that they stand for.
func (t Tensor) Dequantized(q *Quantization) Tensor {
	return Tensor{DType: Float32, Shape: t.Shape, Data: dequantized{t, q}}
}

type dequantized struct {
	source Tensor
	*Quantization
}

func (d dequantized) ReadAt(data []byte, offset int64) (int, error) {
	width, channelOf := d.source.DType.Size(), d.channelOf(d.source.Shape)
	return aligned.ReadAt(data, offset, 4*d.source.Len(), 4, func(whole []byte, first int64) error {
		stored := make([]byte, len(whole)/4*width)
		if err := ReadFull(d.source.Data, stored, first*int64(width)); err != nil {
			return err
		}
		room := make([]float64, min(len(whole)/4, blockLen))
		for block := range slices.Chunk(stored, blockLen*width) {
			for _, number := range decodeFloats(d.source.DType, room, block) {
				binary.LittleEndian.PutUint32(whole, math.Float32bits(float32(d.Real(number, channelOf(first)))))
				whole, first = whole[4:], first+1
			}
		}
		return nil
	})
}

// A RangeUse says how well quantized values fill their type.
type RangeUse struct {
	Least, Most float64 // that the scheme can store
	Used        float64 // the share of that range between the tensor's own least and greatest value
	Narrowest   float64 // likewise, in the channel that has the least of it
	AtLimits    int64   // how many values are Least or Most, where any that was clipped ends up
}

// RangeUse reads a whole tensor of integers.
func (t Tensor) RangeUse(meter *progress.Meter, q *Quantization) (RangeUse, error) {
	var use RangeUse
	use.Least, use.Most = t.DType.Limits()
	if use.Least < 0 && !slices.ContainsFunc(q.ZeroPoints, func(point int64) bool { return point != 0 }) {
		use.Least = -use.Most // a symmetric scheme leaves out the lowest integer
	}
	lows, highs := slices.Repeat([]float64{math.Inf(1)}, len(q.Scales)), slices.Repeat([]float64{math.Inf(-1)}, len(q.Scales))
	channelOf := q.channelOf(t.Shape)
	err := t.eachBlock(meter, func(b block) {
		for i, number := range b.numbers {
			channel := channelOf(b.first+int64(i)) % len(lows)
			lows[channel], highs[channel] = min(lows[channel], number), max(highs[channel], number)
			if number <= use.Least || number >= use.Most {
				use.AtLimits++
			}
		}
	})
	share := func(low, high float64) float64 { return max(0, min(1, (high-low)/(use.Most-use.Least))) }
	use.Used, use.Narrowest = share(slices.Min(lows), slices.Max(highs)), 1
	for channel := range lows {
		use.Narrowest = min(use.Narrowest, share(lows[channel], highs[channel]))
	}
	return use, err
}

// percent never rounds a part to all or to nothing.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "under 0.1%"
	case share > 0.999 && share < 1:
		return "over 99.9%"
	}
	return strconv.FormatFloat(math.Round(1000*share)/10, 'f', -1, 64) + "%"
}

// Describe spells how much of the range is used, and how many of so many values are at its limits.
func (u RangeUse) Describe(count int64) (used, atLimits string) {
	if used = fmt.Sprintf("%s of %.0f to %.0f", percent(u.Used), u.Least, u.Most); u.Narrowest < u.Used {
		used += "; " + percent(u.Narrowest) + " in the narrowest channel"
	}
	return used, fmt.Sprintf("%s (%s)", plain.Count(u.AtLimits, "value"), percent(float64(u.AtLimits)/float64(max(1, count))))
}
