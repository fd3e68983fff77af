package infer_test

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func TestGivenSizesGoThroughCallsLoopsAndBranches(t *testing.T) {
	g := graphtest.Parse(t, `
		x = Placeholder()
		open = Const() | value=tensor{dtype:DT_INT32 tensor_shape{} int_val:-1}
		steps = TensorListFromTensor(x, open)
		loop = While(steps, x) | body=@step
		stacked = TensorListStack(loop, open)
		either = If(x, stacked) | then_branch=@same | else_branch=@endless
		called = PartitionedCall(stacked) | f=@same
		chosen = If(x, called) | then_branch=@same | else_branch=@same
		def step(list, grown) set:output_handle:0, longer:output:0
		zero = Const() | value=tensor{dtype:DT_INT32 tensor_shape{} int_val:0}
		item = TensorListGetItem(list, zero)
		set = TensorListSetItem(list, zero, item:item:0)
		longer = ConcatV2(grown, grown, zero:output:0)
		def same(a) a
		def endless(a) again:output:0
		again = If(a, a) | then_branch=@endless | else_branch=@endless | Tout=list{type:DT_FLOAT}`).Main().Graph
	flat, _ := inline.Expand(t.Context(), inline.Request{Body: &g.Body, Feeds: []string{"x"}, Roots: []string{"chosen", "loop:1", "either"}})
	table := infer.Sized(t.Context(), flat, map[int32]infer.Tensor{flat.Feeds[0].Node: {Shape: tensor.Shape{7, 2, 3}}})
	for i, want := range []tensor.Shape{{7, 2, 3}, {-1, 2, 3}, nil} {
		if got := table.Tensor(flat.Roots[i]).Shape; !got.Equal(want) {
			t.Errorf("root %d is %v, want %v", i, got, want)
		}
	}
	body := table.Inside(flat.Roots[1].Node, "step")
	if item, _ := body.Flat().Frames[0].ID(inline.Op, 1); !body.Output(int(item), 0).Shape.Equal(tensor.Shape{2, 3}) {
		t.Errorf("an item in the loop is %v", body.Output(int(item), 0).Shape)
	}
}
