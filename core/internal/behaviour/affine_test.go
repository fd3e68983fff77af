package behaviour

import (
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

// A converter folds the 3 of a hard sigmoid into the bias before it.
func TestAConstantFoldsIntoABias(t *testing.T) {
	const constant = " = Const() | dtype=type:DT_FLOAT | value=tensor{dtype:DT_FLOAT "
	model := graphtest.Parse(t, "x = Placeholder() | dtype=type:DT_FLOAT\n"+
		"kernel"+constant+"tensor_shape{dim{size:2} dim{size:2}} float_val:5}\n"+
		"bias"+constant+"tensor_shape{dim{size:2}} float_val:1 float_val:2}\n"+
		"three"+constant+"tensor_shape{} float_val:3}\n"+
		"m = MatMul(x, kernel)\nb = BiasAdd(m, bias)\na = AddV2(b, three)\ny = Relu6(a)")
	found, err := Affines(t.Context(), model)
	if err != nil || len(found) != 1 || !slices.Equal(found[0].Shift.Values, []float64{4, 5}) {
		t.Errorf("got %+v, %v", found, err)
	}
}
