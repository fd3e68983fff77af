package shapes_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// stripped opens a graph whose cached shapes go by another name.
func stripped(t *testing.T, path string) *graph.Graph {
	data, err := fs.ReadFile(bundletest.Fixtures(), path)
	if err != nil {
		t.Fatal(err)
	}
	return graphtest.Open(t, bytes.ReplaceAll(data, []byte("_output_shapes"), []byte("_hidden_shapes"))).Main().Graph
}

func contradicts(a, b tensor.Shape) bool {
	return a != nil && b != nil && !slices.EqualFunc(a, b, func(a, b int64) bool { return a == b || a < 0 || b < 0 })
}

// eachOutput pairs TensorFlow's shapes with those that are derived without them.
func eachOutput(t *testing.T, path string, visit func(node *graph.Node, want, got tensor.Shape)) {
	for body := range stripped(t, path).Bodies() {
		table, _ := shapes.Of(t.Context(), body)
		for i := range body.Nodes {
			for output, want := range body.Nodes[i].Attr("_hidden_shapes").Shapes() {
				visit(&body.Nodes[i], want, table.Output(i, output).Shape)
			}
		}
	}
}

func TestRulesGiveTensorFlowsShapes(t *testing.T) {
	ops := map[string]bool{}
	eachOutput(t, "flow/generated/shaped_ops/graph.pb", func(node *graph.Node, want, got tensor.Shape) {
		ops[node.Op] = true
		isScratch := node.Op == "FusedBatchNormV3" && got == nil && len(want) < 4
		isRange := node.Op == "Range"
		if !isScratch && !isRange && (contradicts(want, got) || len(got) != len(want) || slices.Index(got, -1) >= 0 && !got.Equal(want)) {
			t.Errorf("%s (%s) is %v, want %v", node.Name, node.Op, got, want)
		}
	})
	if len(ops) < 30 {
		t.Errorf("only %d ops were compared", len(ops))
	}
}

func TestDerivedShapesNeverContradictTheFixtures(t *testing.T) {
	for _, path := range graphtest.Files(t) {
		if strings.Contains(path, "fill_shapes") {
			continue
		}
		eachOutput(t, path, func(node *graph.Node, want, got tensor.Shape) {
			if contradicts(want, got) {
				t.Errorf("%s: %s (%s) is %v, want %v", path, node.Name, node.Op, got, want)
			}
		})
		for body := range bundletest.Open(t, path).Main().Graph.Bodies() {
			table, _ := shapes.Of(t.Context(), body)
			if conflicts, _ := table.Conflicts(t.Context()); conflicts != nil {
				t.Errorf("%s: conflicts %v in %q", path, conflicts, body.FunctionName())
			}
		}
	}
}

func TestFillFollowsItsDims(t *testing.T) {
	g := bundletest.Open(t, "corpus/generated/fill_shapes/graph.pb").Main().Graph
	table, _ := shapes.Of(t.Context(), &g.Body)
	for _, name := range []string{"right", "unknown", "partial", "wrong", "absent"} {
		fact := table.Source(g.Resolve(name))
		if !fact.Shape.Equal(tensor.Shape{2, 3}) || fact.DType != tensor.Float32 || fact.Conflict != (name == "wrong") {
			t.Errorf("%s is %+v", name, fact)
		}
	}
}

func shapeText(sizes ...int64) (text string) {
	for _, size := range sizes {
		text += fmt.Sprintf("dim{size:%d}", size)
	}
	return text
}

func TestOnlyTheFirstOfRelatedConflictsIsListed(t *testing.T) {
	stale := " | _output_shapes=list{shape{" + shapeText(1, 4) + "}}"
	g := graphtest.Parse(t, "x = Placeholder() | shape=shape{"+shapeText(1, 8)+"}"+stale+"\ny = Relu(x)"+stale).Main().Graph
	table, _ := shapes.Of(t.Context(), &g.Body)
	conflicts, _ := table.Conflicts(t.Context())
	if got := fmt.Sprint(conflicts); got != "[{0 0 [1, 4] [1, 8]}]" || !table.Output(1, 0).Conflict {
		t.Errorf("conflicts are %s, and y is %+v", got, table.Output(1, 0))
	}
}

func TestNothingIsCarriedAroundALoop(t *testing.T) {
	g := graphtest.Parse(t, `
		x = Placeholder() | shape=shape{dim{size:2}}
		enter = Enter(x)
		merge = Merge(enter, next)
		next = NextIteration(grown)
		grown = Custom(merge)`).Main().Graph
	table, _ := shapes.Of(t.Context(), &g.Body)
	if entered, merged := table.Output(1, 0).Shape, table.Output(2, 0).Shape; len(entered) != 1 || merged != nil {
		t.Errorf("the loop is entered with %v and runs with %v", entered, merged)
	}
}

func TestNonsenseGivesNoPanicAndNoNegativeSize(t *testing.T) {
	ops := strings.Fields(`Conv2D Conv3D DepthwiseConv2dNative MaxPool BiasAdd FusedBatchNormV3 MatMul BatchMatMulV2 Mean TopKV2 Reshape Squeeze
		ExpandDims Transpose Pad ConcatV2 Concat Pack Unpack Split SplitV Tile Slice StridedSlice GatherV2 Fill Shape Prod Mul Merge Switch
		IdentityN ResizeBilinear ReadVariableOp AddN Einsum SpaceToBatchND BatchToSpaceND SpaceToDepth OneHot Range BroadcastTo GatherNd ScatterNd
		TensorScatterAdd ArgMax ReverseV2 ReverseSequence Select UnsortedSegmentSum Conv2DBackpropInput ExtractImagePatches CropAndResize Softmax
		TensorListFromTensor TensorListGetItem TensorListStack TensorListReserve FloorMod Sub ShapeN Size Cast MatrixDiag Multinomial`)
	number := rapid.OneOf(rapid.Int64Range(-2, 4), rapid.Int64Range(0, 3), rapid.SampledFrom([]int64{1 << 62, -1 << 63, 1<<63 - 1}))
	numbers := rapid.SliceOfN(number, 0, 5)
	list := func(values []int64) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ",") }
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for i := range 4 {
			values := numbers.Draw(t, "values")
			fmt.Fprintf(&text, "n%d = Const() | value=tensor{dtype:DT_INT64 tensor_shape{dim{size:%d}} int64_val:%s}\n", i, len(values), list(values))
			fmt.Fprintf(&text, "n%d = Placeholder() | shape=shape{%s}\n", 4+i, shapeText(rapid.SliceOfN(rapid.Int64Range(-1, 5), 0, 5).Draw(t, "shape")...))
		}
		for i := 8; i < 20; i++ {
			fmt.Fprintf(&text, "n%d = %s(", i, rapid.SampledFrom(ops).Draw(t, "op"))
			for _, input := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 7), rapid.IntRange(0, 20)), 0, 4).Draw(t, "inputs") {
				fmt.Fprintf(&text, "n%d ", input)
			}
			n, window := number.Draw(t, "n"), list(numbers.Draw(t, "window"))
			fmt.Fprintf(&text, ") | padding=s:'VALID' | strides=list{i:%[1]s} | ksize=list{i:%[1]s} | dilations=list{i:%[1]s} | squeeze_dims=list{i:%[1]s}", window)
			fmt.Fprintf(&text, " | axis=i:%[1]d | num=i:%[1]d | num_split=i:%[1]d | batch_dims=i:%[1]d | %[2]s=i:%[1]d\n", n,
				rapid.SampledFrom([]string{"begin_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}).Draw(t, "mask"))
		}
		g := graphtest.Parse(t, text.String()).Main().Graph
		table, _ := shapes.Of(t.Context(), &g.Body)
		for i := range g.Nodes {
			if shape := table.Output(i, 0).Shape; slices.ContainsFunc(shape, func(size int64) bool { return size < -1 }) {
				t.Fatalf("%s has shape %v", g.Nodes[i].Name, shape)
			}
		}
	})
}
