package tensor_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func TestDequantizedFollowsTheAxis(t *testing.T) {
	stored := tensor.Tensor{DType: tensor.Int8, Shape: tensor.Shape{2, 2, 2}, Data: bytes.NewReader([]byte{1, 2, 3, 4, 127, 0x81, 5, 6})}
	for axis, want := range [][]float64{{0.5, 1, 1.5, 2, 1270, -1270, 50, 60}, {0.5, 1, 30, 40, 63.5, -63.5, 50, 60}, {0.5, 20, 1.5, 40, 63.5, -1270, 2.5, 60}} {
		q := &tensor.Quantization{Scales: []float64{0.5, 10}, ZeroPoints: []int64{0, 0}, Axis: axis}
		values, err := stored.Dequantized(q).Values(1, 7, 0)
		var got []float64
		for _, value := range values {
			got = append(got, value.Float())
		}
		if diff := cmp.Diff(want[1:], got); err != nil || diff != "" {
			t.Errorf("axis %d: %v %s", axis, err, diff)
		}
	}
	use, err := stored.RangeUse(progress.Start(t.Context(), "", 0), &tensor.Quantization{Scales: []float64{1, 1}})
	if used, atLimits := use.Describe(8); err != nil || used != "100% of -127 to 127; 1.2% in the narrowest channel" || atLimits != "2 values (25%)" {
		t.Errorf("got %q, %q and %v", used, atLimits, err)
	}
}

func TestFormulas(t *testing.T) {
	q := &tensor.Quantization{Scales: []float64{0.5}, ZeroPoints: []int64{-128}}
	for got, want := range map[string]string{
		q.Formula():            "real = 0.5 × (stored + 128)",
		q.Inverse(tensor.Int8): "stored = round(real / 0.5) − 128, as int8. That covers real numbers from 0 to 127.5",
		(&tensor.Quantization{Scales: []float64{2}, Offset: -1}).Formula(): "real = 2 × stored − 1",
		(&tensor.Quantization{Scales: []float64{2, 1}, Axis: 3}).Formula(): "real = scale × stored, with 2 scales along axis 3, from 1 to 2",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
