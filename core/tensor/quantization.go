package tensor

// A Quantization says which real numbers a tensor's integers stand for: scale × (stored − zero point) + Offset.
type Quantization struct {
	Scales     []float64 // one, or one for each index along Axis
	ZeroPoints []int64   // likewise; none means zero
	Axis       int
	Offset     float64
}

// Real is the number that a stored value stands for, at an index along the axis.
func (q *Quantization) Real(stored float64, index int) float64 {
	if len(q.ZeroPoints) > 0 {
		stored -= float64(q.ZeroPoints[index%len(q.ZeroPoints)])
	}
	return q.Scales[index%len(q.Scales)]*stored + q.Offset
}
