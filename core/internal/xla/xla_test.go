package xla_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/summary"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const corpus = "stablehlo/corpus/"

func all(string) bool { return true }

func export(t testing.TB, name string) *core.Model {
	if name = strings.TrimPrefix(name, "generated/"); name == "xla_call_module" {
		return formattest.Open(t, "corpus/generated/xla_call_module/model")
	}
	return formattest.Open(t, corpus+"generated/"+name+"/model")
}

func TestReportsAgreeWithMLIR(t *testing.T) {
	formattest.RunReports(t, "stablehlo/corpus", 18, all, func(t *testing.T, _ string, model *core.Model) {
		if faults := formattest.Faults(t, model, ""); len(faults) > 0 && faults[0] != "attr-refused-in-target XlaCallModule.version" {
			t.Errorf("a healthy model has %q", faults)
		}
		for _, body := range xla.AllBodies(model.Main().Graph) {
			for _, node := range body.Nodes {
				if g := body.Graph(); g.IsBuilt && g.Dialect.Explain(node.Op) == "" {
					t.Errorf("%s has no sentence", node.Op)
				}
			}
		}
	})
}

func TestTrouble(t *testing.T) { formattest.RunTrouble(t, "stablehlo/trouble", 6, all) }

func TestTheTargetRefusesWhatTensorFlowRefused(t *testing.T) {
	for path, runs := range formattest.Decode[struct{ Runs map[string]bool }](formattest.Read("stablehlo/release_2.19.json")).Runs {
		model := formattest.Open(t, "stablehlo/"+path)
		headline := formattest.Must(check.RunFor(t.Context(), model, "2.19")).Verdict.Headline
		if runs && headline != "Should load in TensorFlow 2.19" || !runs && headline != "Will not run in TensorFlow 2.19" {
			t.Errorf("%s runs: %v, but got %q", path, runs, headline)
		}
	}
	for _, target := range []check.Target{"2.16", "2.21"} {
		if headline := formattest.Must(check.RunFor(t.Context(), export(t, "flax_mlp"), target)).Verdict.Headline; !strings.HasSuffix(headline, "may not run there") {
			t.Errorf("%s, whose StableHLO is not known: %q", target, headline)
		}
	}
}

func TestMultiplyAdds(t *testing.T) {
	const rounds = 7 // of both models' scans
	for name, want := range formattest.Decode[map[string]struct {
		MACs    int64
		InLoops int64 `json:"in_loops"`
	}](formattest.Read(corpus + "macs.json")) {
		name, options := strings.TrimPrefix(name, "generated/"), summary.Options{}
		switch name {
		case "encodings": // its loop depends on the data
			continue
		case "legacy_polymorphic":
			options.Shapes = map[string]tensor.Shape{"x": {1, rounds, 3}}
		}
		got := formattest.Must(summary.New(t.Context(), export(t, name), options)).Totals
		if got.MACs != want.MACs+(rounds-1)*want.InLoops || len(got.Uncounted) > 0 != (name == "custom_calls") {
			t.Errorf("%s: got %d and %v, want %+v", name, got.MACs, got.Uncounted, want)
		}
	}
}

func TestSymbolicSizesFollowTheInput(t *testing.T) {
	got := formattest.Must(summary.New(t.Context(), export(t, "keras_export"), summary.Options{Shapes: map[string]tensor.Shape{"image": {5, 8, 8, 1}}}))
	if got.Totals.MACs != 5*1308 || !got.Outputs["output_0"].Equal(tensor.Shape{5, 3}) {
		t.Errorf("got %d and %v", got.Totals.MACs, got.Outputs)
	}
}

func served(t *testing.T, model *core.Model) *xla.Module {
	reach := formattest.Must(model.Main().Graph.Reach(t.Context(), model.Main().Signature("serving_default").Run()))
	modules := xla.Modules(model.Main().Graph)
	return modules[slices.IndexFunc(modules, func(m *xla.Module) bool { return reach.Of(m.NodeAt) == graph.Needed })]
}

func TestArgumentsAreLinkedToTheirVariables(t *testing.T) {
	for name, inputs := range formattest.Decode[map[string][][]string](formattest.Read(corpus + "weights.json")) {
		model := export(t, name)
		links, main := formattest.Must(format.Of(model).Variables(t.Context(), model.Main())), served(t, model).Program().Main
		for i, keys := range inputs {
			if variable := links.OfInput(&main.Body, main.Signature.Inputs[i].Name); variable == nil && len(keys) > 0 || variable != nil && !slices.Contains(keys, variable.Key) {
				t.Errorf("%s, input %d: got %+v, want %q", name, i, variable, keys)
			}
		}
	}
}

func TestATensorFlowCallbackOpens(t *testing.T) {
	model := export(t, "calls_tensorflow")
	signature := model.Main().Signature("serving_default")
	g := formattest.Must(flow.Between(t.Context(), formattest.Must(format.Of(model).Variables(t.Context(), model.Main())), flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)))
	at := slices.IndexFunc(g.Nodes, func(node flow.Node) bool { return node.Op == "custom_call" })
	if opened := formattest.Must(g.Open(t.Context(), at, g.Bodies(at)[0])); opened.Body.Graph() != model.Main().Graph {
		t.Errorf("it opens %s", opened.Body.FunctionName())
	}
	if _, err := g.Inner(g.Nodes[at].Name); err == nil {
		t.Error("an op of a module can be an output")
	}
}

func TestConstantsAreWeightsAndCountOnce(t *testing.T) {
	model := export(t, "baked_weights")
	list, module := formattest.Must(model.Weights(t.Context())), served(t, model)
	var got, want []string
	for _, position := range list.Choose(-1, weights.Filter{Roles: []weights.Role{weights.Weights}}) {
		if weight := list.All[position]; strings.HasPrefix(weight.Key, module.Place) {
			got = append(got, weight.Shape.String()+formattest.Must(formattest.Must(weight.Tensor()).Values(3, 1, 0))[0].String())
		}
	}
	for op := range formattest.Must(module.Read()).Function("main").AllOps() {
		if value := op.Attr("value"); op.Name == "constant" && !value.IsSplat && weights.IsWeightType(xla.DTypeOf(value.Type)) {
			want = append(want, tensor.Shape(value.Type.Shape).String()+xla.Head(value, 4)[3].String())
		}
	}
	if !slices.Equal(got, want) || len(got) < 3 || list.Parameters != formattest.Must(summary.New(t.Context(), model, summary.Options{})).Totals.Parameters {
		t.Errorf("got %q and %d parameters, want %q", got, list.Parameters, want)
	}
}

func TestALaterVersionIsNamedAndLeavesTheRestOpen(t *testing.T) {
	later := bytes.ReplaceAll(formattest.Read(corpus+"generated/encodings/graph.pb"), []byte("ML\xefR\x0dStableHLO_v1.9"), []byte("ML\xefR\x0fStableHLO_v1.9"))
	model := formattest.OpenBytes(t, "graph.pb", later)
	verdict := formattest.Must(check.RunFor(t.Context(), model, "")).Verdict
	if faults := formattest.Faults(t, model, ""); len(faults) > 0 || !strings.Contains(verdict.Detail, "3 XlaCallModule nodes") || !strings.Contains(verdict.Detail, "later bytecode version") {
		t.Errorf("got %q and %+v", faults, verdict)
	}
}
