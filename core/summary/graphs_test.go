package summary_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

func fed(name string, sizes ...int) string {
	var dims strings.Builder
	for _, size := range sizes {
		fmt.Fprintf(&dims, "dim{size:%d}", size)
	}
	return name + " = Placeholder() | dtype=type:DT_FLOAT | shape=shape{" + dims.String() + "}\n"
}

func number(name string, value int) string {
	return fmt.Sprintf("%s = Const() | value=tensor{dtype:DT_INT32 tensor_shape{} int_val:%d}\n", name, value)
}

// looping multiplies two 2 × 2 matrices in each round.
func looping(start int, test, update string, step int) string {
	return fed("x", 2, 2) + number("start", start) + `loop = While(start, x) | cond=@test | body=@step
		y = Identity(loop:1)
		def test(i, x) holds:z:0
		` + number("limit", 10) + "holds = " + test + `
		def step(i, x) next:z:0, square:product:0
		` + number("by", step) + "next = " + update + "\nsquare = MatMul(x, x)"
}

func TestRules(t *testing.T) {
	const uncounted, window = -1, ` | padding=s:"VALID" | strides=list{i:1 i:1 i:1 i:1}`
	const below, up = "Less(i, limit:output:0)", "AddV2(i, by:output:0)"
	for name, c := range map[string]struct {
		graph string
		macs  int64
	}{
		"NCHW": {fed("x", -1, 3, 8, 6) + fed("k", 3, 3, 3, 5) + `y = Conv2D(x, k) | data_format=s:"NCHW"` + window, 5 * 6 * 4 * 27},
		"fused": {fed("x", -1, 8, 6, 3) + fed("k", 3, 3, 3, 5) + fed("b", 5) + "y = _FusedConv2D(x, k, b)" + window + "\nz = _FusedDepthwiseConv2dNative(x, k, b)" + window,
			6*4*5*27 + 6*4*15*9},
		"quantized": {fed("x", -1, 4) + fed("k", 4, 4) + fed("r") + `q = QuantizeV2(x, r, r)
			y = QuantizedMatMul(q, k, r, r, r, r)
			narrow = Requantize(y, r, r, r, r)
			positive = QuantizedRelu(narrow, r, r)
			z = QuantizedMatMulWithBiasAndRelu(positive, k, r, r, r, r, r)`, 32},
		"adjoint":       {fed("a", 7, 3, 2) + fed("b", 3, 5) + "y = BatchMatMulV3(a, b) | adj_x=b:true", 7 * 2 * 5 * 3},
		"einsum of one": {fed("a", 3, 3) + `y = Einsum(a) | equation=s:"ii->i"`, 0},
		"a scaled size": {fed("x", -1, 11, 7, 1) + fed("k", 1, 1, 1, 3) + number("axis", 0) + `sizes = Shape(x) | out_type=type:DT_INT32
			parts = Const() | value=tensor{dtype:DT_INT32 tensor_shape{dim{size:3}} int_val:1 int_val:2 int_val:1}
			split = SplitV(sizes, parts, axis) | num_split=i:3 | T=type:DT_INT32
			real = Cast(split:1) | DstT=type:DT_FLOAT
			half = Const() | dtype=type:DT_FLOAT | value=tensor{dtype:DT_FLOAT tensor_shape{} float_val:0.5}
			scaled = Mul(real, half) | T=type:DT_FLOAT
			up = Ceil(scaled) | T=type:DT_FLOAT
			size = Cast(up) | DstT=type:DT_INT32
			small = ResizeBilinear(x, size)
			y = Conv2D(small, k)` + window, 6 * 4 * 3},
		"too large":        {fed("a", 1<<30, 1<<30) + "y = MatMul(a, a)", uncounted},
		"counting up":      {looping(1, below, up, 4), 3 * 8},
		"up to and with":   {looping(2, "GreaterEqual(limit:output:0, i)", "AddV2(by:output:0, i)", 4), 3 * 8},
		"counting down":    {looping(15, "Greater(i, limit:output:0)", "Sub(i, by:output:0)", 2), 3 * 8},
		"never entered":    {looping(10, below, up, 1), 0},
		"never left":       {looping(0, below, up, 0), uncounted},
		"doubling":         {looping(1, below, "Mul(i, by:output:0)", 2), uncounted},
		"ending on data":   {looping(0, "LogicalAnd(a:z:0, b:z:0)\na = "+below+"\nb = Less(x, x)", up, 1), uncounted},
		"a batch function": {fed("x", -1, 3) + fed("k", 3, 2) + "y = BatchFunction(x, k) | f=@f\ndef f(a, b) y:product:0\ny = MatMul(a, b)", 6},
		"a lost function":  {fed("x", 2, 2) + "y = PartitionedCall(x) | f=@lost", uncounted},
		"a lost input":     {"y = Relu(lost)", uncounted},
		"a dataset":        {fed("x", 3, 3) + "y = MapDataset(x, x) | f=@f\ndef f(a, b) y:product:0\ny = MatMul(a, b)", uncounted},
		"recursion": {fed("x", 2, 2) + "y = If(x, x) | then_branch=@f | else_branch=@f\ndef f(a) y:output:0\n" +
			"y = If(a, a) | then_branch=@f | else_branch=@f | Tout=list{type:DT_FLOAT}", uncounted},
	} {
		t.Run(name, func(t *testing.T) {
			totals := count(t, graphtest.Parse(t, c.graph), nil).Totals
			if totals.MACs != max(c.macs, 0) || len(totals.Uncounted) > 0 != (c.macs == uncounted) {
				t.Errorf("got %d, and uncounted %v; want %d", totals.MACs, totals.Uncounted, c.macs)
			}
		})
	}
}
