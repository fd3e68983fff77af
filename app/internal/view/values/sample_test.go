package values

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func TestAHeatMapTakesFewerValuesWhereTheyAreFarApart(t *testing.T) {
	for _, test := range []struct {
		shape tensor.Shape
		want  point
	}{
		{tensor.Shape{256, 5}, point{5, 256}},
		{tensor.Shape{16384, 16384}, point{64, 256}},
		{tensor.Shape{1 << 20, 64}, point{64, 256}},
		{tensor.Shape{1 << 30}, point{1, 256}},
		{tensor.Shape{1 << 25, 1 << 25}, point{20, 18}},
	} {
		p := newPlane(tensor.Whole(test.shape))
		if got, _ := p.sample(test.shape, 4); got != test.want {
			t.Errorf("%s takes %v, want %v", test.shape, got, test.want)
		}
	}
}
