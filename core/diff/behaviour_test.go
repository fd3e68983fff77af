package diff

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

// A behaviourCase is a pair that TensorFlow ran on both sides.
type behaviourCase struct {
	Name, A, B, Asset  string
	Same               *bool
	Weights            []WeightChange
	Scopes, Neighbours [][]string
	Kinds, Words       []string
}

func isWithin(scope string, layers ...[]string) bool {
	return slices.ContainsFunc(strings.Split(scope, "/"), func(part string) bool { return slices.Contains(slices.Concat(layers...), part) })
}

func isNamed(got, want *string) bool {
	return want == nil || got != nil && regexp.MustCompile("^"+regexp.QuoteMeta(*want)+`(_\d+)?$`).MatchString(*got)
}

func TestBehaviourAgreesWithTensorFlow(t *testing.T) {
	var manifest struct{ Cases []behaviourCase }
	if readManifest(t, "changes", &manifest); len(manifest.Cases) == 0 {
		t.Fatal("the manifest is empty")
	}
	for _, want := range manifest.Cases {
		t.Run(want.Name, func(t *testing.T) {
			d := compareFixtures(t, "changes/"+want.A, "changes/"+want.B)
			got := d.Summary().Behaviour
			if (got.Same == nil) != (want.Same == nil) || got.Same != nil && *got.Same != *want.Same || (got.Same == nil) != (got.Reason != "") {
				t.Fatalf("got %+v", got)
			}
			if isSame := got.Same != nil && *got.Same; strings.HasPrefix(d.Verdict().Headline, "B computes the same") != isSame {
				t.Errorf("the verdict is %+v", d.Verdict())
			}
			if len(got.Weights) != len(want.Weights) || (len(got.Assets) == 1) != (want.Asset != "") {
				t.Errorf("got the weights %+v and the assets %+v", got.Weights, got.Assets)
			}
			for _, w := range want.Weights {
				if !slices.ContainsFunc(got.Weights, func(c WeightChange) bool {
					return isNamed(c.A, w.A) && isNamed(c.B, w.B) && c.Kind == w.Kind && c.Count == w.Count && (w.MaxAbs == nil || math.Abs(*c.MaxAbs-*w.MaxAbs) < 1e-6)
				}) {
					t.Errorf("%+v is not among %+v", w, got.Weights)
				}
			}
			checkComputation(t, got.Computation, want)
		})
	}
}

func checkComputation(t *testing.T, got []ComputationChange, want behaviourCase) {
	var text string
	for _, c := range got {
		if isWithin(c.Scope, want.Scopes...) {
			text += strings.ToLower(c.Kind + " " + c.Detail + "\n")
		} else if !isWithin(c.Scope, want.Neighbours...) {
			t.Errorf("%+v is no cause", c)
		}
	}
	for _, word := range slices.Concat(want.Kinds, want.Words) {
		if !strings.Contains(text, strings.ToLower(word)) {
			t.Errorf("%q is not in %+v", word, got)
		}
	}
}

func TestHeadlinesNameTheCause(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"cnn", "cnn_epsilon"}:       "B differs: epsilon of norm_1/batchnorm went from 0.001 to 0.1",
		{"keras2", "keras2_epsilon"}: "B differs: epsilon of norm went from 0.001 to 0.1",
		{"cnn", "cnn_activation"}:    "B differs: in mixer_1, Relu became Tanh",
		{"cnn", "cnn_no_data"}:       cannotTell,
	} {
		if got := compareFixtures(t, "changes/models/"+pair[0], "changes/models/"+pair[1]).Verdict().Headline; got != want {
			t.Errorf("%s: got %q, want %q", pair, got, want)
		}
	}
}

func TestWhatIsNotComparedIsNeverTheSame(t *testing.T) {
	const input = "x = Placeholder() | dtype=type:DT_FLOAT\n"
	for name, graphs := range map[string][2]string{
		"custom op":     {"y = Secret(x)", "y = Secret(x)"},
		"Python code":   {"y = PyFunc(x) | token=s:'pyfunc_0'", "y = PyFunc(x) | token=s:'pyfunc_0'"},
		"StableHLO":     {"y = XlaCallModule(x) | module=s:'one'", "y = XlaCallModule(x) | module=s:'two'"},
		"empty table":   {"t = HashTableV2()\ny = LookupTableFindV2(t, x, x)", "t = HashTableV2()\ny = LookupTableFindV2(t, x, x)"},
		"no values":     {"v = VariableV2() | dtype=type:DT_FLOAT\ny = Mul(x, v)", "v = VariableV2() | dtype=type:DT_FLOAT\ny = Mul(x, v)"},
		"missing input": {"y = Mul(x, gone)", "y = Mul(x, gone)"},
		"recursion":     {"y = f(x)\ndef f(a) r:out0:0\nr = f(a)", "y = f(x)\ndef f(a) r:out0:0\nr = f(a)"},
	} {
		d := compare(t, graphtest.Parse(t, input+graphs[0]), graphtest.Parse(t, input+graphs[1]))
		if got := d.Summary().Behaviour; got.Same != nil || got.Reason == "" || d.Verdict().Severity == Same {
			t.Errorf("%s: got %+v, %+v", name, got, d.Verdict())
		}
	}
}

func TestChangesThatNoOutputShows(t *testing.T) {
	const input = "x = Placeholder() | dtype=type:DT_FLOAT\n"
	loop := func(step string) string {
		return "e = Enter(x) | frame_name=s:'f'\nm = Merge(e, n)\nl = Less(m, m)\nc = LoopCond(l)\ns = Switch(m, c)\nb = " + step + "(s:1)\nn = NextIteration(b)\ny = Exit(s)"
	}
	for name, graphs := range map[string][2]string{
		"the body of a TF1 loop":  {loop("Relu"), loop("Tanh")},
		"an assertion":            {"l = Less(x, x)\na = Assert(l)\ny = Relu(x, ^a)", "l = Greater(x, x)\na = Assert(l)\ny = Relu(x, ^a)"},
		"one draw for two":        {"a = RandomUniform(x)\nb = RandomUniform(x)\ny = Sub(a, b)", "a = RandomUniform(x)\ny = Sub(a, a)"},
		"another output of an op": {"s = Unpack(x) | num=i:2\ny = Relu(s)", "s = Unpack(x) | num=i:2\ny = Relu(s:1)"},
	} {
		a, b := graphtest.Parse(t, input+graphs[0]), graphtest.Parse(t, input+graphs[1])
		if got := compare(t, a, b).Summary().Behaviour; got.Same == nil || *got.Same || len(got.Computation) == 0 {
			t.Errorf("%s: got %+v", name, got)
		}
		if got := compare(t, a, a).Summary().Behaviour; got.Same == nil || !*got.Same {
			t.Errorf("%s, against itself: got %+v", name, got)
		}
	}
}
