package check_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
)

func number(name, value string) string {
	return node(name, "Const", attr("dtype", "type: DT_FLOAT"), attr("value", "tensor { dtype: DT_FLOAT tensor_shape {} float_val: "+value+" }"))
}

func TestDropoutCountsOnlyWhereEveryCallAppliesIt(t *testing.T) {
	dropout := func(name, x string) string {
		return node("noise", "RandomUniform", x) + number("keep", "0.5") + node("sum", "Add", "keep", "noise") +
			node("mask", "Floor", "sum") + node(name, "Mul", x, "mask")
	}
	branched := func(training string) string {
		return node("x", "Fill") + number("default", training) + node("training", "PlaceholderWithDefault", "default") +
			node("switch", "Switch", "x", "training") + dropout("dropped", "switch:1") + node("y", "Merge", "switch", "dropped")
	}
	expect(t, run(t, savedModel(t, "", node("x", "Fill"), dropout("y", "x")), ""), "training-mode main")
	expect(t, run(t, savedModel(t, "", branched("1")), ""), "training-mode main")
	expect(t, run(t, savedModel(t, "", branched("0")), ""))
	expect(t, run(t, savedModel(t, signature("main", "training:0", "y:0"), branched("1")), ""))
}

func TestLayerNormalizationIsNoBatchNormalization(t *testing.T) {
	normalize := func(rows string) *core.Model {
		return savedModel(t, "", node("x", "Fill"), number("rows", rows), node("shape", "Pack", "rows", "x"), node("flat", "Reshape", "x", "shape"),
			node("y", "FusedBatchNormV3", "flat", attr("data_format", `s: "NCHW"`)))
	}
	expect(t, run(t, normalize("1"), ""))
	expect(t, run(t, normalize("-1"), ""), "training-mode main", "channels-first FusedBatchNormV3")
}

func TestVocabularies(t *testing.T) {
	for _, c := range []struct{ attrs, text, want string }{
		{"0 1 -1", "a\t1\nb\t1\na\t1", ""},
		{"0 1 -1", "a\t1\nb\t1\r\na\t2\n", `"a" is on lines 1 and 3`},
		{"0 1 -1", "a\t1\nb\n", "Line 2 has fewer than 2 columns"},
		{"-2 -1 2", "a\nb\n\na\n", ""},
		{"-2 -1 3", "a\nb\n", "is to have 3 lines"},
		{"-2 -1 -1", "a\r\n\r\nb", "Line 2 is empty"},
	} {
		attrs := strings.Fields(c.attrs)
		fill := node("init", "InitializeTableFromTextFileV2", "table", "words", attr("key_index", "i: "+attrs[0]), attr("value_index", "i: "+attrs[1]), attr("vocab_size", "i: "+attrs[2]))
		whole := `meta_graphs { meta_info_def { tags: "serve" } graph_def {` + result + text("words", "") + node("table", "HashTableV2") + fill + "}" + signature("main", "", "y:0") + initOp + wordsFile + "}"
		report := run(t, sketch(open(t, fstest.MapFS{"m/saved_model.pbtxt": {Data: []byte(whole)}, "m/assets/words.txt": {Data: []byte(c.text)}}, "m")), "")
		if c.want == "" {
			expect(t, report)
		} else if expect(t, report, "bad-vocabulary words.txt"); len(report.Findings) == 1 {
			expectWords(t, report.Findings[0].Message, c.want)
		}
	}
}

func TestVerdictsSayWhatWasNotSeen(t *testing.T) {
	compiled := run(t, fixture(t, "verdicts/generated/xla_version/9"), "").Verdict
	expectWords(t, compiled.Headline+compiled.Detail, "outside its compiled code", "XlaCallModule", "was not checked", "is MLIR text")
	expectWords(t, run(t, fixture(t, "trouble/generated/text_op/model"), "").Verdict.Detail, "The code of custom ops")
	expectWords(t, run(t, fixture(t, "verdicts/generated/xla_version/10"), "").Verdict.Headline, "No known release")
}

func TestSecondCopiesAreOneNote(t *testing.T) {
	report := run(t, fixture(t, "verdicts/generated/keras3_save/exported"), "")
	count := len(report.Findings)
	brief := report.Brief()
	if expect(t, brief, "duplicate-tensors "); count < 2 || len(report.Findings) != count || brief.Findings[0].Count != count {
		t.Errorf("%d findings became %+v", count, brief.Findings)
	}
}

func TestDamageInAnUnusedPart(t *testing.T) {
	files := copyOf(t, "verdicts/generated/keras3_save/exported")
	whole := files["m/saved_model.pb"].Data
	for _, word := range []string{"_generic_user_object", "_output_shapes", "_construction_context", "kwonlydefaults", "saver_filename:0"} {
		damaged := slices.Clone(whole)
		damaged[strings.LastIndex(string(whole), word)] = 0xff
		files["m/saved_model.pb"] = &fstest.MapFile{Data: damaged}
		if model, err := core.Open(files, "m"); err == nil && !slices.ContainsFunc(run(t, model, "").Findings, pattern{Code: check.Damaged}.matches) {
			t.Errorf("a bad byte in %s passes", word)
		}
	}
}

func TestANeededCallMustFitItsFunction(t *testing.T) {
	called := func(name string) string {
		return number("x", "1") + node(name, "PartitionedCall", "x", calls("f", "f"), attr("Tin", "list { type: DT_FLOAT }")) + library(function("f", "word", "word"))
	}
	expect(t, run(t, savedModel(t, "", called("y")), ""), "bad-edge y")
	expect(t, run(t, savedModel(t, "", result, called("spare")), ""))
}

func TestATableThatBecameAnInputIsNotFrozen(t *testing.T) {
	for dtype, want := range map[string][]string{"DT_RESOURCE": {"not-frozen "}, "DT_FLOAT": nil} {
		model := bareGraph(t, node("table", "Placeholder", attr("dtype", "type: "+dtype)), node("y", "Identity", "table", attr("T", "type: "+dtype)))
		expect(t, run(t, model, ""), want...)
	}
}
