package freeze_test

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/fold"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const constantOps = "flow/generated/constant_ops/constants.pb"

func opsOf(g *graph.Graph) (ops []string) {
	for _, count := range g.OpCounts() {
		ops = append(ops, count.Op)
	}
	return slices.Sorted(slices.Values(ops))
}

func TestFoldingGivesTensorFlowsValues(t *testing.T) {
	model, options := bundletest.Open(t, constantOps), freeze.Options{Fold: true}
	source := model.Main().Graph
	for _, node := range source.Nodes {
		if strings.HasPrefix(node.Name, "got/") {
			options.Outputs = append(options.Outputs, node.Name)
		}
	}
	result := must(frozen(t, model, options))
	folded := reopened(t, result)
	if len(options.Outputs) < 100 || len(folded.Nodes) != len(options.Outputs) || len(result.Unfolded) > 0 {
		t.Fatalf("%d outputs leave %d nodes, with %v", len(options.Outputs), len(folded.Nodes), result.Unfolded)
	}
	for _, name := range options.Outputs {
		op := source.Node(name).Inputs[0]
		got := must(folded.Node(name).Attr("value").Constant().Tensor())
		want := must(source.Node("want/" + name[len("got/"):]).Attr("value").Constant().Tensor())
		if got.DType != want.DType || !got.Shape.Equal(want.Shape) {
			t.Errorf("%s is %s %s, not %s %s", op, got.DType, got.Shape, want.DType, want.Shape)
			continue
		}
		values, wanted := must(got.Values(0, 100, 0)), must(want.Values(0, 100, 0))
		if !slices.EqualFunc(values, wanted, func(a, b tensor.Value) bool {
			return a.String() == b.String() || got.DType == tensor.Float32 && math.Abs(a.Float()-b.Float()) <= 1e-6*(1+math.Abs(b.Float()))
		}) {
			t.Errorf("%s is %v, not %v", op, values, wanted)
		}
	}
}

func TestFoldingSurvivesWrongOperands(t *testing.T) {
	source := graphtest.Open(t, must(fs.ReadFile(bundletest.Fixtures(), constantOps))).Main().Graph
	operand := rapid.Custom(func(t *rapid.T) fold.Array {
		array := fold.Array{
			DType: rapid.SampledFrom([]tensor.DType{tensor.Int32, tensor.Int32, tensor.Float32, tensor.Bool}).Draw(t, "dtype"),
			Shape: append(tensor.Shape{}, rapid.SliceOfN(rapid.Int64Range(0, 3), 0, 3).Draw(t, "shape")...),
		}
		count, _ := array.Shape.Elements()
		for _, n := range rapid.SliceOfN(rapid.Int8Range(-2, 3), int(count), int(count)).Draw(t, "values") {
			array.Data = append(array.Data, []byte{byte(n), byte(n >> 7), byte(n >> 7), byte(n >> 7)}[:array.DType.Size()]...)
		}
		return array
	})
	rapid.Check(t, func(t *rapid.T) {
		inputs := rapid.SliceOfN(operand, 4, 4).Draw(t, "inputs")
		for i := range source.Nodes {
			node := &source.Nodes[i]
			for _, result := range fold.Compute(fold.Call{Op: node.Op, Inputs: inputs[:len(node.Inputs)], Attr: node.Attr, Limit: 1 << 12}) {
				if size, ok := result.Shape.Bytes(result.DType); !ok || size != int64(len(result.Data)) {
					t.Fatalf("%s gives %d bytes for %s %s", node.Name, len(result.Data), result.DType, result.Shape)
				}
			}
		}
	})
}

func TestFoldingIsSuggestedOnlyWhereItHelps(t *testing.T) {
	cnn := bundletest.Open(t, "corpus/generated/keras_cnn/model")
	plain, folded := must(frozen(t, cnn, freeze.Options{})), must(frozen(t, cnn, freeze.Options{Fold: true}))
	if plain.Foldable == 0 || !slices.Contains(opsOf(reopened(t, plain)), "Rsqrt") || slices.Contains(opsOf(reopened(t, folded)), "Rsqrt") {
		t.Errorf("%d ops are foldable, and these are left: %v", plain.Foldable, opsOf(reopened(t, folded)))
	}
	expect(t, []string(nil), folded.Notes(""))
	expect(t, []string(nil), must(frozen(t, bundletest.Open(t, "corpus/generated/keras_mlp/model"), freeze.Options{})).Notes(""))
}

func TestFoldingKeepsBranchesAndNamesWhatItLeaves(t *testing.T) {
	model := graphtest.Parse(t, `
		p = Placeholder() | dtype=type:DT_BOOL
		branch = Switch(p, p) | T=type:DT_BOOL
		n = Const(^branch) | dtype=type:DT_INT32 | value=tensor{dtype:DT_INT32 tensor_shape{dim{size:1}} int_val:100000000}
		one = Const() | dtype=type:DT_INT32 | value=tensor{dtype:DT_INT32 tensor_shape{} int_val:1}
		twice = AddV2(n, n) | T=type:DT_INT32
		huge = Fill(twice, one) | T=type:DT_INT32`)
	result := must(frozen(t, model, freeze.Options{Outputs: []string{"huge"}, Fold: true}))
	expect(t, []string{"p Placeholder[]", "branch Switch[p p]", "twice Const[^branch]", "one Const[]", "huge Fill[twice one]"}, lines(reopened(t, result).Nodes))
	expect(t, []string{"huge"}, result.Unfolded)
}

func TestAnOpInsideAFunctionCanBeAnOutput(t *testing.T) {
	const relu, product = "mlp_1/hidden_1/Relu", "mlp_1/hidden_1/MatMul"
	model := bundletest.Open(t, "corpus/generated/keras_mlp/model")
	result := must(frozen(t, model, freeze.Options{Signature: "serve", Outputs: []string{relu, product}}))
	expect(t, "map[features:serve_features:0] ["+product+"]", fmt.Sprint(result.Inputs, result.Interior))
	expect(t, relu+":0", result.Outputs[relu])
	expect(t, []string{"BiasAdd", "Const", "MatMul", "Placeholder", "Relu"}, opsOf(reopened(t, result)))

	result = must(frozen(t, model, freeze.Options{Outputs: []string{product}, KeepVariables: true}))
	expect(t, []string{"MatMul", "Placeholder", "ReadVariableOp", "VarHandleOp"}, opsOf(reopened(t, result)))
	if _, err := frozen(t, model, freeze.Options{Outputs: []string{relu + ":1"}}); err == nil || !strings.Contains(err.Error(), "has no output 1") {
		t.Errorf("got %v", err)
	}
}

func TestKeepingVariablesLeavesOutTraining(t *testing.T) {
	result := must(frozen(t, bundletest.Open(t, "corpus/generated/saver_steps/model"), freeze.Options{Outputs: []string{"y"}, KeepVariables: true}))
	for _, node := range reopened(t, result).Nodes {
		if node.Name != "x" && node.Name != "y" && node.Name != "matmul" && !strings.HasPrefix(node.Name, "linear/") || strings.Contains(node.Op, "Assign") {
			t.Errorf("%s stays", node.Name)
		}
	}
}

func TestAPipelineIsCutOnRequest(t *testing.T) {
	const types = " | output_types=list{type:[DT_FLOAT,DT_FLOAT]} | output_shapes=list{shape{dim{size:2}} shape{}}\n"
	model := graphtest.Parse(t, "iterator = IteratorV2() | container=s:'' | shared_name=s:''"+types+"next = IteratorGetNext(iterator)"+types+"output = Relu(next:1) | T=type:DT_FLOAT")
	result := must(frozen(t, model, freeze.Options{Outputs: []string{"output"}, CutPipeline: true}))
	expect(t, "map[next:1:next:0] 2", fmt.Sprint(result.Inputs, result.Nodes))
}
