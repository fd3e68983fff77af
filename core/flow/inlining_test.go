package flow_test

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

var seed = maphash.MakeSeed()

// term stands for an output of a stored node with these operands. Equal terms mean equal expressions.
func term(node *graph.Node, output int, operands []uint64) uint64 {
	return maphash.String(seed, fmt.Sprintf("%p %d %v", node, output, operands))
}

// An interpreter evaluates a stored body to terms, by plain recursion.
type interpreter struct {
	body      *graph.Body
	arguments func(int) uint64
	known     map[graph.Source]uint64
}

func (in interpreter) value(input string) uint64 {
	source := in.body.Resolve(input)
	if source.Argument >= 0 {
		return in.arguments(source.Argument)
	}
	if _, found := in.known[source]; !found {
		in.known[source] = in.compute(&in.body.Nodes[source.Node], source.Output)
	}
	return in.known[source]
}

func (in interpreter) compute(node *graph.Node, output int) uint64 {
	switch callee := in.body.Graph().FunctionNamed(node.Op); {
	case callee != nil || strings.HasSuffix(node.Op, "PartitionedCall"):
		if callee == nil {
			callee = in.body.Graph().FunctionNamed(node.Attr("f").Func().Name)
		}
		return interpreter{&callee.Body, func(i int) uint64 { return in.value(node.Inputs[i]) }, map[graph.Source]uint64{}}.value(callee.Returns[output])
	case isTransparent(node.Op):
		return in.value(node.Inputs[output])
	case strings.HasPrefix(node.Op, "Placeholder"):
		return term(node, 0, nil)
	}
	var operands []uint64
	for _, input := range node.Inputs {
		if input[0] != '^' {
			operands = append(operands, in.value(input))
		}
	}
	return term(node, output, operands)
}

func isTransparent(op string) bool {
	return slices.Contains([]string{"Identity", "IdentityN", "StopGradient", "CheckNumerics", "ReadVariableOp"}, op)
}

// compareOutputs checks that each output is the same expression drawn as stored, and that nothing else is drawn.
func compareOutputs(t graphtest.Failer, g *flow.Graph, outputs []flow.End) {
	operands := make([][]uint64, len(g.Nodes))
	for i, node := range g.Nodes {
		edges := slices.DeleteFunc(slices.Clone(node.Inputs), func(edge flow.Edge) bool { return edge.Control })
		operands[i] = make([]uint64, len(edges)+len(node.Chips))
		for _, chip := range node.Chips {
			operands[i][chip.Position] = term(chip.Origin.Node, 0, nil)
		}
		for _, edge := range edges {
			if from := g.Nodes[edge.From]; isTransparent(from.Op) {
				operands[i][edge.Position] = operands[edge.From][edge.Output]
			} else {
				operands[i][edge.Position] = term(from.Origin.Node, int(edge.Output), operands[edge.From])
			}
		}
	}
	stored := interpreter{body: g.Body, known: map[graph.Source]uint64{}}
	var ports []int
	for i, output := range outputs {
		port := len(g.Nodes) - len(outputs) + i
		if ports = append(ports, port); operands[port][0] != stored.value(output.Tensor) {
			t.Fatalf("%s is another expression in %q", output.Key, lines(g))
		}
	}
	for i, isNeeded := range upstream(g, ports...) {
		if !isNeeded && g.Nodes[i].Kind != flow.Input {
			t.Fatalf("nothing needs %s in %q", g.Nodes[i].Name, lines(g))
		}
	}
}

func TestInliningKeepsTheDependenciesOfTheFixtures(t *testing.T) {
	compared := 0
	for _, path := range graphtest.Files(t) {
		model := bundletest.Open(t, path)
		for _, signature := range model.Main().PublicSignatures() {
			if model.Main().Objects != nil && len(flow.AllBodies(model.Main().Graph)) == 1+len(model.Main().Graph.Functions) { // the interpreter enters no module
				compareOutputs(t, ofSignature(model, signature.Key), flow.Ends(signature.Outputs))
				compared++
			}
		}
	}
	if compared < 30 {
		t.Errorf("only %d signatures were compared", compared)
	}
}

type randomFunction struct{ arguments, results int }

// randomBody writes nodes that use the given tensors and functions, and returns all tensors.
func randomBody(t *rapid.T, text *strings.Builder, tensors []string, callees []randomFunction, isTop bool) []string {
	for i := range rapid.IntRange(1, 7).Draw(t, "nodes") {
		name := fmt.Sprintf("%s_%d", rapid.SampledFrom([]string{"n", "s/n", "PartitionedCall", "s/PartitionedCall"}).Draw(t, "name"), i)
		op, attrs, count, outputs := "", "", 0, []string(nil)
		switch kind := rapid.IntRange(0, 4+2*len(callees)).Draw(t, "kind"); kind {
		case 0:
			op, outputs = "Const", []string{"output:0"}
		case 1:
			op, count, outputs = "Identity", 1, []string{"output:0"}
		case 2:
			op, attrs, count, outputs = "IdentityN", " | T=list{type:[DT_FLOAT,DT_FLOAT]}", 2, []string{"output:0", "output:1"}
		case 3, 4:
			op, count, outputs = "TopKV2", 2, []string{"values:0", "indices:0"}
		default:
			callee := (kind - 5) / 2
			op, count = fmt.Sprint("f", callee), callees[callee].arguments
			for result := range callees[callee].results {
				outputs = append(outputs, fmt.Sprintf([]string{"out%d:0", "output:%d"}[kind%2], result))
			}
			if kind%2 == 1 {
				op, attrs = "PartitionedCall", " | f=@"+op+" | Tout=list{"+strings.Repeat("type:DT_FLOAT ", len(outputs))+"}"
			}
		}
		inputs := rapid.SliceOfN(rapid.SampledFrom(tensors), count, count).Draw(t, "inputs")
		for _, waited := range rapid.SliceOfN(rapid.SampledFrom(tensors), 0, 1).Draw(t, "control") {
			inputs = append(inputs, "^"+strings.Split(waited, ":")[0])
		}
		fmt.Fprintf(text, "%s = %s(%s)%s\n", name, op, strings.Join(inputs, ","), attrs)
		for flat, output := range outputs {
			if isTop {
				output = fmt.Sprint(flat)
			}
			tensors = append(tensors, name+":"+output)
		}
	}
	return tensors
}

func TestInliningKeepsTheDependenciesOfRandomGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var functions []randomFunction
		library := ""
		for i := range rapid.IntRange(0, 4).Draw(t, "functions") {
			var body strings.Builder
			arguments := []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "arguments")]
			results := rapid.SliceOfN(rapid.SampledFrom(randomBody(t, &body, slices.Clone(arguments), functions, false)), 1, 3).Draw(t, "results")
			library += fmt.Sprintf("def f%d(%s) %s\n%s", i, strings.Join(arguments, ","), strings.Join(results, ","), &body)
			functions = append(functions, randomFunction{len(arguments), len(results)})
		}
		var top strings.Builder
		top.WriteString("x = Placeholder()\nw = VariableV2()\n")
		names := rapid.SliceOfN(rapid.SampledFrom(randomBody(t, &top, []string{"x", "w"}, functions, true)), 1, 3).Draw(t, "outputs")
		model := graphtest.Parse(t, top.String()+library)
		g := ofOutputs(model, names...)
		compareOutputs(t, g, must(flow.Named(model.Main().Graph, names)))
		unique := map[string]bool{}
		for _, node := range g.Nodes {
			unique[node.Name] = true
		}
		if len(unique) != len(g.Nodes) {
			t.Fatalf("names repeat in %q", lines(g))
		}
	})
}
