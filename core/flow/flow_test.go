package flow_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/link"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func linked(model *core.Model) *link.Table {
	return must(link.New(context.Background(), model, model.Main()))
}

func ofOutputs(model *core.Model, outputs ...string) *flow.Graph {
	return must(flow.Between(context.Background(), linked(model), nil, must(flow.Named(model.Main().Graph, outputs))))
}

func ofSignature(model *core.Model, key string) *flow.Graph {
	signature := model.Main().Signature(key)
	return must(flow.Between(context.Background(), linked(model), flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)))
}

// upstream marks, by position, the given nodes and all that feed them.
func upstream(g *flow.Graph, pending ...int) []bool {
	marked := make([]bool, len(g.Nodes))
	for pending = slices.Clone(pending); len(pending) > 0; pending = pending[1:] {
		if node := pending[0]; !marked[node] {
			marked[node] = true
			for _, edge := range g.Nodes[node].Inputs {
				pending = append(pending, int(edge.From))
			}
		}
	}
	return marked
}

// shows reports whether a variable is drawn, as a node or as a chip.
func shows(g *flow.Graph, variable *link.Variable) bool {
	return slices.ContainsFunc(g.Nodes, func(node flow.Node) bool {
		isItself := node.Origin.Body == g.Body && node.Origin.Node.Name == variable.Node
		return isItself || slices.ContainsFunc(node.Chips, func(chip flow.Chip) bool { return chip.Variable == variable })
	})
}

// lines spells each node with its edges, [chips] and missing? inputs.
func lines(g *flow.Graph) (lines []string) {
	for _, node := range g.Nodes {
		line := node.Name
		for _, edge := range node.Inputs {
			if line += " "; edge.Control {
				line += "^"
			}
			line += g.Nodes[edge.From].Name
		}
		for _, chip := range node.Chips {
			line += " [" + chip.Name + "]"
		}
		for _, input := range node.Missing {
			line += " " + input + "?"
		}
		lines = append(lines, line)
	}
	return lines
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// eachGraph visits a graph and all the bodies that open from it.
func eachGraph(g *flow.Graph, visit func(*flow.Graph)) {
	visit(g)
	for node := range g.Nodes {
		for _, body := range g.Bodies(node) {
			eachGraph(must(g.Open(context.Background(), node, body)), visit)
		}
	}
}

func TestEveryFixtureIsWellFormed(t *testing.T) {
	for _, path := range graphtest.Files(t) {
		links := linked(bundletest.Open(t, path))
		for _, signature := range links.MetaGraph.PublicSignatures() {
			top := must(flow.Between(t.Context(), links, flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)))
			eachGraph(top, func(g *flow.Graph) { checkComputation(t, path, g) })
			var shown []*link.Variable
			for _, variable := range links.Variables {
				if shows(top, variable) {
					shown = append(shown, variable)
				}
			}
			if reads := must(links.Reads(t.Context(), signature)); !slices.Equal(reads, shown) {
				t.Errorf("%s: %s reads %d variables, and shows %d", path, signature.Key, len(reads), len(shown))
			}
		}
		for body := range links.MetaGraph.Graph.Bodies() {
			g := must(flow.Stored(t.Context(), links, body))
			for i, stored := range body.Nodes {
				if node := g.Nodes[i]; node.Name != stored.Name || len(node.Inputs) != len(stored.Inputs) {
					t.Errorf("%s: %v is shown as %v", path, stored.Name, lines(g)[i])
				}
			}
		}
	}
}

func checkComputation(t *testing.T, path string, g *flow.Graph) {
	names := map[string]bool{}
	for i, node := range g.Nodes {
		if names[node.Name] || strings.Contains(node.Name, "PartitionedCall") || node.Missing != nil || node.Op == "NoOp" || node.Op == "RestoreV2" {
			t.Errorf("%s shows %s", path, lines(g)[i])
		}
		names[node.Name] = true
		for _, edge := range node.Inputs {
			if int(edge.From) >= i && !edge.Control && g.Nodes[edge.From].Op != "NextIteration" {
				t.Errorf("%s: %s comes before its input", path, node.Name)
			}
		}
		if spot, found := g.Find(node.Origin.Place()); node.Kind == flow.Op && (!found || !spot.Exact || g.Nodes[spot.Node].Origin != node.Origin) {
			t.Errorf("%s: %s is not found where it is drawn", path, node.Name)
		}
	}
}

func TestCallsOfOneFunctionGetTheirOwnScopesAndWeights(t *testing.T) {
	expect(t, []string{
		"input:x", "project/matmul input:x [left]", "project/Tanh project/matmul",
		"project_1/matmul input:x [right]", "project_1/Tanh project_1/matmul",
		"output:first project/Tanh", "output:second project_1/Tanh",
	}, lines(ofSignature(bundletest.Open(t, "flow/generated/bodies_tf2"), "twice")))
}

func TestMarkedOutputsAndSideEffectsStay(t *testing.T) {
	model := graphtest.Parse(t, `
		x = Placeholder()
		w = VariableV2()
		read = Identity(w)
		bump = AssignAdd(w, x)
		idle = Neg(x)
		group = NoOp(^bump, ^idle, ^read)
		gated = Identity(x, ^group)
		product = Mul(gated, read)
		middle = Identity(product)
		end = Custom(middle:0, lost:1)`)
	expect(t, []string{
		"input:x", "product input:x ^bump [w]", "middle product", "end middle lost:1?", "bump input:x [w]", "output:end end", "output:middle middle",
	}, lines(ofOutputs(model, "end", "middle:0")))
	if _, err := flow.Named(model.Main().Graph, []string{"absent"}); err == nil {
		t.Error("an output that does not exist is accepted")
	}
}

func TestVariablesStayLinkedInNestedBodies(t *testing.T) {
	top := ofSignature(bundletest.Open(t, "flow/generated/bodies_tf2"), "nested")
	var got []string
	eachGraph(top, func(g *flow.Graph) {
		for _, node := range g.Nodes {
			for _, chip := range node.Chips {
				if chip.Variable == nil {
					continue
				}
				got = append(got, node.Op+" "+chip.Variable.Name)
				if at := must(top.Locate(t.Context(), node.Origin.Place())); at == nil || at.Graph.Nodes[at.Node].Origin != node.Origin {
					t.Errorf("%s is located at %+v", node.Name, at)
				}
			}
		}
	})
	slices.Sort(got)
	expect(t, []string{"If left", "If rows", "MatMul left", "ResourceGather rows", "While left", "While rows"}, got)
}

func TestBodiesGetOnlyUnchangingChips(t *testing.T) {
	g := ofOutputs(graphtest.Parse(t, `
		start = Const()
		step = Const()
		loop = While(start, step) | body=@advance | cond=@advance
		data = MapDataset(loop, step) | f=@advance | Targuments=list{type:DT_FLOAT}
		def advance(sum, size) next:z:0, same:output:0
		next = AddV2(sum, size)
		same = Identity(size)`), "data")
	expect(t, []string{"input:0 start", "next input:0 start [step]", "output:0 start next"}, lines(must(g.Open(t.Context(), 0, g.Bodies(0)[0]))))
	expect(t, "next input:sum [step]", lines(must(g.Open(t.Context(), 1, g.Bodies(1)[0])))[1])
}

func TestHiddenNodesAreFoundAtWhatStandsForThem(t *testing.T) {
	g := ofOutputs(graphtest.Parse(t, `
		x = Placeholder()
		w = VarHandleOp()
		read = ReadVariableOp(w)
		copy = Identity(x)
		y = Mul(copy, read)
		unused = Neg(x)`), "y")
	for name, want := range map[string]flow.Spot{"w": {Node: 1, Exact: true}, "read": {Node: 1}, "copy": {Chip: -1}} {
		got, _ := g.Find(link.Place{Node: name})
		expect(t, want, got)
	}
	if _, found := g.Find(link.Place{Node: "unused"}); found {
		t.Error("an unused node is found")
	}
}

func TestLoopsStayCycles(t *testing.T) {
	g := ofOutputs(bundletest.Open(t, "corpus/generated/control_flow_tf1/graph.pb"), "y")
	at := func(name string) int {
		return slices.IndexFunc(g.Nodes, func(n flow.Node) bool { return n.Name == name })
	}
	merge, next, exit := at("outer/Merge_1"), at("outer/NextIteration_1"), at("outer/Exit_1")
	up := upstream(g, merge)
	expect(t, []bool{true, true, false, false, true, true}, []bool{up[at("input:x")], up[next], up[exit], upstream(g, at("input:x"))[merge], upstream(g, next)[merge], upstream(g, exit)[merge]})
}

func TestRecursionAndCyclesEnd(t *testing.T) {
	g := ofOutputs(graphtest.Parse(t, `
		a = Identity(b)
		b = Identity(a)
		self = pass(self)
		deep = again(a)
		y = AddV2(self, deep)
		def pass(v) v
		def again(v) inner:out0:0
		inner = again(v)`), "y")
	expect(t, []string{"self self", "a a", "deep/inner a", "y self deep/inner", "output:y y"}, lines(g))
	expect(t, "again", g.Nodes[2].Op)
}

func TestExponentialInliningStops(t *testing.T) {
	text := "x = Placeholder()\ny = f0(x)\n"
	for i := range 60 { // unused nodes count towards the limit too, which keeps this quick
		text += fmt.Sprintf("def f%d(v) b:out0:0\na = f%[2]d(v)\nb = f%[2]d(a:out0:0)\nidle = AddN(%s)\n", i, i+1, strings.Repeat("v,", 200))
	}
	g := ofOutputs(graphtest.Parse(t, text+"def f60(v) n:y:0\nn = Neg(v)"), "y")
	hasCalls := slices.ContainsFunc(g.Nodes, func(node flow.Node) bool { return strings.HasPrefix(node.Op, "f") })
	if !hasCalls || len(g.Nodes) > 1<<20 || !upstream(g, len(g.Nodes)-1)[0] || g.Nodes[0].Key != "x" {
		t.Errorf("%d nodes; calls are left: %t", len(g.Nodes), hasCalls)
	}
}

func TestLongChain(t *testing.T) {
	var text strings.Builder
	text.WriteString("n0 = Placeholder() | shape=shape{dim{size:7}}\n")
	for i := 1; i <= 20000; i++ {
		fmt.Fprintf(&text, "n%d = %s(n%d)\n", i, []string{"Relu", "Identity"}[i/5000%2], i-1)
	}
	model := graphtest.Parse(t, text.String())
	g := ofOutputs(model, "n20000")
	expect(t, "[7] 10002", fmt.Sprint(g.Carries(g.Nodes[len(g.Nodes)-1].Inputs[0]).Shape, len(g.Nodes)))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := flow.Between(ctx, linked(model), nil, []flow.End{{Key: "y", Tensor: "n20000"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}

func TestEdgesHaveTheirShapesWithoutTheStoredOnes(t *testing.T) {
	for _, name := range []string{"keras_cnn", "keras_mlp", "tf28_keras_mlp", "tf114_keras_mlp", "jit_compile", "max_shard_size"} {
		path := "corpus/generated/" + name + "/model/saved_model.pb"
		data := must(fs.ReadFile(bundletest.Fixtures(), path))
		for _, attr := range []string{"_output_shapes", "_input_shapes"} {
			data = bytes.ReplaceAll(data, []byte(attr), []byte(strings.ToUpper(attr)))
		}
		whole, bare := ofSignature(bundletest.Open(t, path), "serving_default"), ofSignature(graphtest.Open(t, data), "serving_default")
		for i, node := range whole.Nodes {
			for j, edge := range node.Inputs {
				want, got := whole.Carries(edge), bare.Carries(bare.Nodes[i].Inputs[j])
				if want.Stored == nil || !got.Derived.Equal(want.Stored) || got.DType != want.DType {
					t.Errorf("%s: input %d of %s is %+v, want %+v", name, j, node.Name, got, want)
				}
			}
		}
	}
}

func TestGuesses(t *testing.T) {
	for path, want := range map[string]string{
		"corpus/generated/frozen_graph/frozen.pb":               "[x] [output]",
		"corpus/generated/control_flow_tf1/graph.pb":            "[x] [y]",
		"corpus/generated/saver_steps/model/model.ckpt-10.meta": "[x] [y]",
		"corpus/generated/keras_mlp/model":                      "[serve_features serving_default_features] [StatefulPartitionedCall StatefulPartitionedCall_1]",
		"trouble/generated/loose_ends/graph.pb":                 "[x] [probabilities]",
		"trouble/generated/fine_tuning/adam":                    "[x] [logits/add]",
	} {
		guesses := must(flow.GuessEnds(t.Context(), bundletest.Open(t, path).Main()))
		var inputs []string
		for _, input := range guesses.Inputs {
			if input.Likely && input.Reason != "" {
				inputs = append(inputs, input.Node)
			}
		}
		expect(t, want, fmt.Sprint(inputs, guesses.LikelyOutputs()))
	}
}
