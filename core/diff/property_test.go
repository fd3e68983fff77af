package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

// A randomOp takes earlier ones, and perhaps a constant. The first of a graph is its input.
type randomOp struct {
	op       string
	operands []int
	number   int // its constant, or the slope of a LeakyRelu; 0 for none
}

func drawGraph(t *rapid.T) []randomOp {
	ops := []randomOp{{op: "Placeholder"}}
	for i := range rapid.IntRange(1, 14).Draw(t, "ops") {
		next := randomOp{op: rapid.SampledFrom([]string{"Relu", "Tanh", "LeakyRelu", "Mul", "MatMul", "AddV2", "Sub"}).Draw(t, "op"), operands: []int{i}}
		switch next.op {
		case "AddV2", "Sub":
			next.operands = append(next.operands, rapid.IntRange(0, i).Draw(t, "operand"))
		case "LeakyRelu", "Mul", "MatMul":
			next.number = rapid.IntRange(1, 3).Draw(t, "number")
		}
		ops = append(ops, next)
	}
	return ops
}

// spell writes a graph with other names, in another order, with idle ops, and perhaps inside a function. It returns the layer of each op.
func spell(t *rapid.T, ops []randomOp) (notation string, layers []string) {
	for i := range ops {
		layers = append(layers, fmt.Sprintf("layer_%d", i))
	}
	layers = rapid.Permutation(layers).Draw(t, "names")
	isCalled := rapid.Bool().Draw(t, "in a function")
	output := func(node, op string) string {
		if !isCalled {
			return node
		}
		return node + ":" + map[string]string{"Relu": "activations", "LeakyRelu": "activations", "Tanh": "y", "Neg": "y", "MatMul": "product", "Identity": "output", "Const": "output", "Mul": "z", "AddV2": "z", "Sub": "z"}[op] + ":0"
	}
	var lines []string
	tensors := []string{"x"}
	for i, op := range ops[1:] {
		name, attrs := "model/"+layers[i+1]+"/"+op.op, ""
		var operands []string
		for _, operand := range op.operands {
			operands = append(operands, tensors[operand])
		}
		switch {
		case op.op == "LeakyRelu":
			attrs = fmt.Sprintf(" | alpha=f:%d", op.number)
		case op.number > 0:
			lines = append(lines, fmt.Sprintf("%s/c = Const() | dtype=type:DT_FLOAT | value=tensor{dtype:DT_FLOAT tensor_shape{} float_val:%d}", name, op.number))
			operands = append(operands, output(name+"/c", "Const"))
		}
		if (op.op == "AddV2" || op.op == "Mul") && rapid.Bool().Draw(t, "swapped") {
			slices.Reverse(operands)
		}
		lines, tensors = append(lines, name+" = "+op.op+"("+strings.Join(operands, ", ")+")"+attrs), append(tensors, output(name, op.op))
		if rapid.Bool().Draw(t, "passed on") {
			lines, tensors[i+1] = append(lines, name+"/same = Identity("+tensors[i+1]+")"), output(name+"/same", "Identity")
		}
	}
	body, last := strings.Join(rapid.Permutation(lines).Draw(t, "order"), "\n"), tensors[len(tensors)-1]
	if notation = "x = Placeholder() | dtype=type:DT_FLOAT\n"; isCalled {
		return notation + "PartitionedCall = PartitionedCall(x) | f=@f | Tin=list{type:DT_FLOAT} | Tout=list{type:DT_FLOAT}\ny = Identity(PartitionedCall)\ndef f(x) " + last + "\n" + body, layers
	}
	return notation + body + "\ny = Identity(" + last + ")", layers
}

func compareRandom(t *rapid.T, a, b []randomOp) (found *BehaviourSummary, layersOfB []string) {
	first, _ := spell(t, a)
	second, layers := spell(t, b)
	d, err := New(t.Context(), graphtest.Parse(t, first), graphtest.Parse(t, second))
	if err != nil || d.Run(t.Context()) != nil {
		t.Fatalf("comparing: %v", err)
	}
	t.Logf("A:\n%s\nB:\n%s", first, second)
	return d.Summary().Behaviour, layers
}

func TestAGraphEqualsItselfHoweverItIsSpelled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ops := drawGraph(t)
		if got, _ := compareRandom(t, ops, ops); got.Same == nil || !*got.Same {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestOneChangeIsFoundAndPlaced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawGraph(t)
		after, at := slices.Clone(before), rapid.IntRange(1, len(before)-1).Draw(t, "changed op")
		op, kind := &after[at], "replaced"
		switch {
		case rapid.IntRange(0, 3).Draw(t, "insertion") == 0:
			operand := op.operands[0]
			for i := at; i < len(after); i++ {
				after[i].operands = slices.Clone(after[i].operands)
				for j, source := range after[i].operands {
					if source >= at {
						after[i].operands[j]++
					}
				}
			}
			op.operands[0] = at
			after, kind = slices.Insert(after, at, randomOp{op: "Neg", operands: []int{operand}}), "added"
		case op.op == "LeakyRelu":
			op.number, kind = 9, "attribute"
		case op.number > 0:
			op.number, kind = 9, "constant"
		case op.op == "Sub" && op.operands[0] != op.operands[1]:
			op.operands, kind = []int{op.operands[1], op.operands[0]}, "inputs"
		default:
			op.op = map[string]string{"Relu": "Tanh", "Tanh": "Relu", "AddV2": "Sub", "Sub": "AddV2"}[op.op]
		}
		got, layers := compareRandom(t, before, after)
		if got.Same == nil || *got.Same || len(got.Computation) != 1 || got.Computation[0].Kind != kind || !isWithin(got.Computation[0].Scope, layers[at:at+1]) {
			t.Fatalf("got %+v, want one %s in %s", got, kind, layers[at])
		}
	})
}

func TestAModelEqualsItsFrozenGraph(t *testing.T) {
	told := 0
	for _, file := range graphtest.Files(t) {
		model := bundletest.Open(t, file)
		frozen, err := freeze.Freeze(t.Context(), model, model.Main(), freeze.Options{})
		var written bytes.Buffer
		if err != nil || frozen.Write(t.Context(), &written) != nil {
			continue // not every fixture can be frozen
		}
		switch got := compare(t, model, graphtest.Open(t, written.Bytes())).Summary().Behaviour; {
		case got.Same == nil:
		case *got.Same:
			told++
		default:
			t.Errorf("%s: got %+v", file, got)
		}
	}
	if told < 10 {
		t.Errorf("only %d models were found to equal their frozen graphs", told)
	}
}
