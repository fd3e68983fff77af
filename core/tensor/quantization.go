package tensor

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A Quantization says which real numbers a tensor's integers stand for: scale × (stored − zero point) + Offset.
type Quantization struct {
	Scales     []float64 // one, or one for each index along Axis
	ZeroPoints []int64   // likewise; none means zero
	Axis       int
	Offset     float64
}

// ZeroPoint is that at an index along the axis.
func (q *Quantization) ZeroPoint(index int) int64 {
	if len(q.ZeroPoints) == 0 {
		return 0
	}
	return q.ZeroPoints[index%len(q.ZeroPoints)]
}

// Real is the number that a stored value stands for, at an index along the axis.
func (q *Quantization) Real(stored float64, index int) float64 {
	return q.Scales[index%len(q.Scales)]*(stored-float64(q.ZeroPoint(index))) + q.Offset
}

// IsFinite reports whether all the scales are.
func (q *Quantization) IsFinite() bool {
	return !slices.ContainsFunc(q.Scales, func(scale float64) bool { return math.IsNaN(scale) || math.IsInf(scale, 0) })
}

// plus spells a term that is added, or nothing for zero.
func plus(term float64) string {
	switch size := strconv.FormatFloat(math.Abs(term), 'g', -1, 32); {
	case term < 0:
		return " − " + size
	case term > 0:
		return " + " + size
	}
	return ""
}

// Formula spells how to get the real number, such as "real = 0.5 × (stored + 128)".
func (q *Quantization) Formula() string {
	scale, stored := fmt.Sprint(float32(q.Scales[0])), "stored"+plus(-float64(q.ZeroPoint(0)))
	var rest string
	if len(q.Scales) > 1 {
		scale, rest = "scale", fmt.Sprintf(", with %d scales along axis %d, from %v to %v", len(q.Scales), q.Axis, float32(slices.Min(q.Scales)), float32(slices.Max(q.Scales)))
		if slices.ContainsFunc(q.ZeroPoints, func(point int64) bool { return point != q.ZeroPoints[0] }) {
			stored = "stored − zero point"
		}
	}
	if stored != "stored" {
		stored = "(" + stored + ")"
	}
	return "real = " + scale + " × " + stored + plus(q.Offset) + rest
}

// Inverse spells how to get the stored integer of a real number, and which real numbers fit.
func (q *Quantization) Inverse(dtype DType) string {
	if len(q.Scales) > 1 || q.Offset != 0 {
		return q.Formula()
	}
	least, most := dtype.Limits()
	return fmt.Sprintf("stored = round(real / %v)%s, as %s. That covers real numbers from %.6g to %.6g",
		float32(q.Scales[0]), plus(float64(q.ZeroPoint(0))), dtype, q.Real(least, 0), q.Real(most, 0))
}

// Limits are the least and the greatest value of an integer type.
func (d DType) Limits() (least, most float64) {
	span := math.Ldexp(1, d.traits().bits)
	if d.Class() == ClassSigned {
		return -span / 2, span/2 - 1
	}
	return 0, span - 1
}
