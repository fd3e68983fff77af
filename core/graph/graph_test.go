package graph_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/textproto"
)

const sample = `
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "product" op: "MatMul" input: "x" input: "x:0" input: "^call" attr { key: "transpose_b" value { b: true } } }
node { name: "call" op: "f" input: "gone:2"
  attr { key: "ints" value { list { i: [1, -2] } } }
  attr { key: "empty" value { list {} } }
  attr { key: "zero" value { i: 0 } }
  attr { key: "text" value { s: "\377" } }
  attr { key: "shapes" value { list { shape {} shape { unknown_rank: true } shape { dim { size: -1 } dim {} } } } }
  attr { key: "padded" value { tensor { dtype: DT_INT32 tensor_shape { dim { size: 3 } } int_val: 7 } } }
  attr { key: "branches" value { list { func { name: "g" attr { key: "inner" value { func { name: "h" } } } } } } }
}
library { function {
  signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "z" type: DT_INT32 } output_arg { name: "b" type: DT_FLOAT } }
  node_def { name: "top" op: "TopKV2" input: "a" input: "a" }
  node_def { name: "parse" op: "ParseExampleV2" attr { key: "num_sparse" value { i: 2 } }
    attr { key: "sparse_types" value { list { type: [DT_FLOAT, DT_INT64] } } } attr { key: "Tdense" value { list { type: DT_STRING } } } }
  node_def { name: "a" op: "Custom" input: "parse:dense_values:0" }
  ret { key: "b" value: "a:out:1" }
  ret { key: "z" value: "top:indices:0" }
} }`

func decode(t *testing.T, damage func(binary string) string) *graph.Graph {
	t.Helper()
	binary, err := textproto.Convert(t.Context(), "graph.pbtxt", "GraphDef", io.NewSectionReader(strings.NewReader(sample), 0, int64(len(sample))))
	if err != nil {
		t.Fatal(err)
	}
	g, err := graph.Decode(t.Context(), wire.FromBytes("graph.pb", []byte(damage(string(binary)))))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func intact(binary string) string { return binary }

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestInputsResolve(t *testing.T) {
	g := decode(t, intact)
	f := g.FunctionNamed("f")
	expect(t, "x:0", g.Resolve("x:0"), graph.Source{Node: 0, Argument: -1})
	expect(t, "^call", g.Resolve("^call"), graph.Source{Node: 2, Argument: -1, Output: -1, Control: true})
	expect(t, "dangling", g.Resolve("gone:2").IsDangling(), true)
	expect(t, "returns", f.Returns, []string{"top:indices:0", "a:out:1"})
	expect(t, "second output", f.Resolve("top:indices:0"), graph.Source{Node: 0, Argument: -1, Output: 1})
	expect(t, "output after three lists", f.Resolve("parse:dense_values:0").Output, 6)
	expect(t, "argument", f.Resolve("a"), graph.Source{Node: -1, Argument: 0})
	expect(t, "custom op named like an argument", f.Resolve("a:out:1"), graph.Source{Node: 2, Argument: -1, Output: -1})
	for body := range g.Bodies() {
		for i, node := range body.Nodes {
			for position, input := range node.Inputs {
				expect(t, "by position, "+input, body.SourceOf(i, position), body.Resolve(input))
			}
		}
	}
	expect(t, "uses", g.Uses(0), []graph.Use{{Node: 1, Input: 0}, {Node: 1, Input: 1}})
	expect(t, "uses of an argument", len(f.ArgumentUses(0)), 2)
	expect(t, "slot", g.OutputSlots(f.Node("parse"))[3], graph.Slot{Name: "sparse_values", Item: 1, IsList: true, DType: tensor.Int64})
}

func TestAttributes(t *testing.T) {
	g := decode(t, intact)
	call := g.Node("call")
	expect(t, "ints", call.Attr("ints").Ints(), []int64{1, -2})
	expect(t, "another kind", call.Attr("ints").Texts(), nil)
	expect(t, "bytes", call.Attr("text").Text(), "\xff")
	expect(t, "shapes", call.Attr("shapes").Shapes(), []tensor.Shape{{}, nil, {-1, 0}})
	kind, isList := call.Attr("empty").Kind()
	expect(t, "empty list", []any{kind, isList}, []any{graph.AttrNone, true})
	kind, isList = call.Attr("zero").Kind()
	expect(t, "zero", []any{kind, isList}, []any{graph.AttrInt, false})
	expect(t, "calls", g.Calls(call), []graph.Call{{Function: "f"}, {Attr: "branches", Function: "g"}, {Attr: "branches", Function: "h"}})

	padded, err := call.Attr("padded").Constant().Tensor()
	if err != nil {
		t.Fatal(err)
	}
	values, err := padded.Values(2, 1, 0)
	if err != nil || values[0].Int() != 7 {
		t.Errorf("the padded constant ends in %v, %v", values, err)
	}

	stored, filled := g.AttrOf(g.Node("product"), "transpose_b"), g.AttrOf(g.FunctionNamed("f").Node("top"), "sorted")
	expect(t, "stored and default", []bool{stored.Bool(), stored.IsDefault, filled.Bool(), filled.IsDefault}, []bool{true, false, true, true})
}

func TestADamagedFunctionIsLeftOut(t *testing.T) {
	g := decode(t, func(binary string) string { return strings.Replace(binary, "TopKV2", "TopKV\xff", 1) })
	if len(g.Nodes) != 3 || len(g.Functions) != 0 || len(g.Problems) != 1 || !strings.Contains(g.Problems[0].Error(), `Function "f"`) {
		t.Errorf("got %d nodes, %d functions and the problems %v", len(g.Nodes), len(g.Functions), g.Problems)
	}
}
