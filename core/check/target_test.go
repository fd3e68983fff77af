package check_test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/check"
)

var float = attr("T", "type: DT_FLOAT")

func TestOldestRelease(t *testing.T) {
	report := run(t, fixture(t, "corpus/generated/keras_mlp/model"), "2.8")
	if report.Oldest.String() != "2.15" || report.Verdict.Headline != "Will not load in TensorFlow 2.8" {
		t.Errorf("the oldest release is %v, and the verdict %q", report.Oldest, report.Verdict.Headline)
	}
	expectWords(t, report.Verdict.Releases, "is 2.15", "should load from 2.10 on")
	expectWords(t, report.Findings[0].Message, "Load with 2.10 or later")

	custom := run(t, fixture(t, "trouble/generated/text_op/model"), "2.19")
	if custom.Oldest != 0 {
		t.Errorf("%v is said to have an op of TensorFlow Text", custom.Oldest)
	}
	expectWords(t, custom.Verdict.Headline+custom.Findings[0].Message, "without its custom ops", "tensorflow-text")
}

func TestUnknownAttributes(t *testing.T) {
	matMul := func(gradA string) string {
		return node("m", "MatMul", float, attr("grad_a", gradA), attr("_private", "i: 1"))
	}
	plain, changed := run(t, bareGraph(t, matMul("b: false")), "2.8"), run(t, bareGraph(t, matMul("b: true")), "2.0")
	expect(t, plain, "attr-missing-in-target MatMul.grad_a")
	expectWords(t, plain.Findings[0].Message, "ignores it", "only its default", "stripped")
	expectWords(t, changed.Findings[0].Message, "refuses", "does not hold its default", "judged by 1.14")
	if plain.Count(check.Error) != 0 || changed.Count(check.Error) != 1 || changed.Verdict.Headline != "May not load in TensorFlow 2.0" {
		t.Errorf("the verdicts are %q and %q", plain.Verdict.Headline, changed.Verdict.Headline)
	}
}

func TestOtherRefusals(t *testing.T) {
	for name, c := range map[string]struct{ graph, target, want, words string }{
		"a type":             {node("a", "AddV2", float) + node("b", "AddV2", attr("T", "type: DT_UINT64")), "1.14", "attr-refused-in-target AddV2.T", "does not allow uint64"},
		"a string":           {node("p", "AvgPool", float, attr("ksize", "list {}"), attr("strides", "list {}"), attr("padding", `s: "FULL"`)), "2.19", "attr-refused-in-target AvgPool.padding", `"FULL"`},
		"a missing one":      {node("a", "Relu", float) + node("b", "Relu"), "2.19", "attr-refused-in-target Relu.T", "no default"},
		"a deprecated op":    {node("k", "TopK", float, attr("k", "i: 1")) + "versions { producer: 27 }", "2.8", "op-missing-in-target TopK", "from version 7 on"},
		"a removed op":       {node("r", "RemoteFusedGraphExecute"), "2.19", "op-missing-in-target RemoteFusedGraphExecute", "Load with 2.4,"},
		"too old a reader":   {node("n", "NoOp") + "versions { min_consumer: 1000 }", "2.8", "version-refused-in-target ", "987"},
		"a reader ruled out": {node("n", "NoOp") + "versions { bad_consumers: 987 }", "2.8", "version-refused-in-target ", "987"},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, bareGraph(t, c.graph), c.target)
			expect(t, report, c.want)
			if len(report.Findings) == 1 {
				expectWords(t, report.Findings[0].Message, c.words)
				if count := report.Findings[0].Count; count > 1 {
					t.Errorf("%d nodes are blamed, of which one is at fault", count)
				}
			}
		})
	}
	expect(t, run(t, bareGraph(t, node("k", "TopK", float, attr("k", "i: 1")), "versions { producer: 6 }"), "2.8"))
}

func TestAStandInIsDoubtedIfTheTargetWroteTheModel(t *testing.T) {
	model := savedModel(t, "", node("y", "StatelessCase"))
	model.Main().TensorFlowVersion = "2.3.1"
	expectWords(t, run(t, model, "2.3").Verdict.Detail, "But 2.3.1 wrote it")
	if detail := run(t, model, "2.2").Verdict.Detail; strings.Contains(detail, "wrote it") {
		t.Errorf("a newer writer vouches for an older target: %s", detail)
	}
}
