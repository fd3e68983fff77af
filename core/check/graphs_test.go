package check_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
)

// node writes a NodeDef as text. A part with a brace or a quote is a field, and any other an input.
func node(name, op string, parts ...string) string {
	text := fmt.Sprintf("node { name: %q op: %q", name, op)
	for _, part := range parts {
		if !strings.ContainsAny(part, `{"`) {
			part = fmt.Sprintf("input: %q", part)
		}
		text += " " + part
	}
	return text + " }\n"
}

func attr(name, value string) string {
	return fmt.Sprintf("attr { key: %q value { %s } }", name, value)
}

func calls(name, function string) string {
	return attr(name, fmt.Sprintf("func { name: %q }", function))
}

func text(name, value string) string {
	return node(name, "Const", attr("dtype", "type: DT_STRING"),
		attr("value", fmt.Sprintf("tensor { dtype: DT_STRING tensor_shape {} string_val: %q }", value)))
}

// function writes a library of one function of strings. Its returns are separated by spaces, as are its arguments.
func function(name, arguments, returns string, nodes ...string) string {
	var signature, results string
	for argument := range strings.FieldsSeq(arguments) {
		signature += fmt.Sprintf(" input_arg { name: %q type: DT_STRING }", argument)
	}
	for i, result := range strings.Fields(returns) {
		signature += fmt.Sprintf(` output_arg { name: "out%d" type: DT_STRING }`, i)
		results += fmt.Sprintf(` ret { key: "out%d" value: %q }`, i, result)
	}
	body := strings.ReplaceAll(strings.Join(nodes, ""), "node {", "node_def {")
	return fmt.Sprintf("function { signature { name: %q%s } %s%s }\n", name, signature, body, results)
}

func library(functions ...string) string { return "library { " + strings.Join(functions, "") + "}\n" }

func signature(key, input, output string) string {
	if input != "" {
		input = fmt.Sprintf(`inputs { key: "x" value { name: %q } }`, input)
	}
	return fmt.Sprintf(`signature_def { key: %q value { %s outputs { key: "y" value { name: %q } } } }`, key, input, output)
}

// sketches are the models whose nodes have only the inputs and attributes that their test is about.
var sketches = map[*core.Model]bool{}

func sketch(model *core.Model) *core.Model {
	sketches[model] = true
	return model
}

func bareGraph(t testing.TB, parts ...string) *core.Model {
	return sketch(open(t, fstest.MapFS{"graph.pbtxt": {Data: []byte(strings.Join(parts, ""))}}, "graph.pbtxt"))
}

// savedModel has the signature "main", which fetches the node "y", and the asset words.txt.
func savedModel(t testing.TB, fields string, parts ...string) *core.Model {
	whole := fmt.Sprintf(`saved_model_schema_version: 1 meta_graphs { meta_info_def { tags: "serve" } graph_def { %s } %s %s }`,
		strings.Join(parts, ""), signature("main", "", "y:0"), fields)
	return sketch(open(t, fstest.MapFS{"m/saved_model.pbtxt": {Data: []byte(whole)}, "m/assets/words.txt": {Data: []byte("a\n")}}, "m"))
}

// expect compares the findings, each as its code, subject, and any runs and evidence.
func expect(t *testing.T, report *check.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		line := string(f.Code) + " " + f.Subject
		if f.Runs != nil {
			line += fmt.Sprint(" ", f.Runs, f.Evidence)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func expectWords(t *testing.T, sentence string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(sentence, phrase) {
			t.Errorf("%q lacks %q", sentence, phrase)
		}
	}
}

func TestLooseEnds(t *testing.T) {
	report := run(t, savedModel(t, signature("other", "gone:0", "y:0"),
		text("a", ""), text("a", ""), node("done", "NoOp"),
		node("y", "AddV2", "a:1", "a:1", "^done", "^lost"),
		node("z", "Identity", "done"), node("custom", "Mine"), node("w", "Identity", "custom:7"),
		library(function("f", "x", "x nowhere:output:0", node("call", "PartitionedCall", "x", calls("f", "g")))),
	), "")
	expect(t, report, "dangling-input ^lost", "dangling-input a:1", "dangling-input done", "dangling-input g",
		"dangling-input gone:0", "dangling-input nowhere:output:0", "duplicate-node a", "unknown-op Mine")
	if twice := report.Findings[1]; twice.Count != 1 {
		t.Errorf("a node that uses an input twice counts %d times", twice.Count)
	}
}

func TestCycles(t *testing.T) {
	loop := []string{text("a", ""), node("merge", "Merge", "a", "next"), node("next", "NextIteration", "merge")}
	backwards := []string{node("z", "AddV2", "y", "x"), node("y", "Identity", "x"), node("x", "Identity", "a")}
	expect(t, run(t, savedModel(t, "", append(loop, backwards...)...), ""))

	report := run(t, savedModel(t, "",
		node("y", "Identity", "c"), text("a", ""), node("b", "AddV2", "a", "c"), node("c", "Identity", "a", "^b"),
		library(function("f", "x", "x", node("self", "Identity", "self:output:0"))),
	), "")
	expect(t, report, "cycle b", "cycle f/self")
	if places := report.Findings[0].Places; !cmp.Equal(places, []string{"b", "c"}) {
		t.Errorf("the cycle is at %q", places)
	}
}

func TestPinnedDevices(t *testing.T) {
	var nodes []string
	for i, device := range []string{
		"/cpu:0", "/job:localhost/replica:0/task:0/device:CPU:0", "/device:XLA_CPU:0", "/task:1",
		"/gpu:1", "/device:XLA_GPU:0", "/job:localhost/device:TPU_SYSTEM:0", "/job:ps/cpu:0",
	} {
		nodes = append(nodes, node(fmt.Sprint("n", i), "NoOp", fmt.Sprintf("device: %q", device)))
	}
	expect(t, run(t, bareGraph(t, nodes...), ""), "pinned-device /device:XLA_GPU:0", "pinned-device /gpu:1",
		"pinned-device /job:localhost/device:TPU_SYSTEM:0", "pinned-device /job:ps/cpu:0")
}

func TestPlacesAreLimited(t *testing.T) {
	var nodes []string
	for i := range 250 {
		nodes = append(nodes, node(fmt.Sprint("n", i), "Mine"))
	}
	if f := run(t, bareGraph(t, nodes...), "").Findings[0]; f.Count != 250 || len(f.Places) != 100 || f.Places[99] != "n99" {
		t.Errorf("%d places of %d, want the first 100 of 250", len(f.Places), f.Count)
	}
}
