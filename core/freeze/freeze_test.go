package freeze_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

type writable interface {
	Write(context.Context, io.Writer) error
}

func bytesOf(t *testing.T, result writable) []byte {
	var written bytes.Buffer
	if err := result.Write(t.Context(), &written); err != nil {
		t.Fatal(err)
	}
	return written.Bytes()
}

func reopened(t *testing.T, result writable) *graph.Graph {
	return graphtest.Open(t, bytesOf(t, result)).Main().Graph
}

func frozen(t *testing.T, model *core.Model, options freeze.Options) (*freeze.Frozen, error) {
	return freeze.Freeze(t.Context(), model, model.Main(), options)
}

func lines(nodes []graph.Node) (lines []string) {
	for _, node := range nodes {
		lines = append(lines, fmt.Sprint(node.Name, " ", node.Op, node.Inputs))
	}
	return lines
}

func TestPruneKeepsWhatTensorFlowKeeps(t *testing.T) {
	var manifest struct {
		Cases []struct {
			Name  string
			Args  []string
			Nodes []graph.Node
		}
	}
	if err := json.Unmarshal(must(fs.ReadFile(bundletest.Fixtures(), "trouble/manifest.json")), &manifest); err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, c := range manifest.Cases {
		if c.Args[0] != "prune" {
			continue
		}
		var protect []string
		if at := slices.Index(c.Args, "--protect"); at >= 0 {
			protect = strings.Split(c.Args[at+1], ",")
		}
		file := path.Join("trouble", c.Args[1])
		if path.Ext(file) == "" {
			file += "/saved_model.pb"
		}
		model := graphtest.Open(t, must(fs.ReadFile(bundletest.Fixtures(), file)))
		written := reopened(t, must(freeze.Prune(model.Main(), protect)))
		got := lines(written.Nodes)
		for i := range got {
			got[i] = strings.ReplaceAll(got[i], ":0", "")
		}
		if ran++; !slices.Equal(lines(c.Nodes), got) || written.Producer != model.Main().Graph.Producer {
			t.Errorf("%s: %s", c.Name, cmp.Diff(lines(c.Nodes), got))
		}
	}
	if ran < 10 {
		t.Errorf("only %d cases ran", ran)
	}
}

func TestPruneSurvivesOddGraphs(t *testing.T) {
	g := reopened(t, must(freeze.Prune(graphtest.Parse(t, `
		into = Identity(a)
		a = Identity(b)
		b = Identity(a:0)
		empty = Identity()
		check = CheckNumerics(into)
		y = AddV2(check, empty, ^check) | _class=list{s:'loc:@check'}
		def kept(v) v`).Main(), nil)))
	expect(t, []string{"a Identity[a:0]", "empty Identity[]", "y AddV2[a:0 empty]"}, lines(g.Nodes))
	if g.Node("y").Attr("_class").Present || g.FunctionNamed("kept") == nil {
		t.Error("a colocation dangles, or the library is lost")
	}
}

func TestUnknownFieldsSurvive(t *testing.T) {
	const inNode, inGraph = "\xc2\x3e\x03abc", "\xca\x3e\x03xyz" // fields 1000 and 1001
	const dtype, typeT = "\x2a\x0b\x0a\x05dtype\x12\x02\x30\x01", "\x2a\x07\x0a\x01T\x12\x02\x30\x01"
	node := func(fields string) string { return "\x0a" + string(rune(len(fields))) + fields }
	model := graphtest.Open(t, []byte(node("\x0a\x01x\x12\x0bPlaceholder"+dtype)+node("\x0a\x01i\x12\x08Identity\x1a\x01x"+typeT)+node("\x0a\x01y\x12\x03Neg\x1a\x01i"+typeT+inNode)+inGraph))
	want := node("\x0a\x01x\x12\x0bPlaceholder"+dtype) + node("\x0a\x01y\x12\x03Neg\x1a\x01x"+typeT+inNode) + inGraph
	expect(t, want, string(bytesOf(t, must(freeze.Prune(model.Main(), nil)))))
	expect(t, want, string(bytesOf(t, must(frozen(t, model, freeze.Options{Outputs: []string{"y"}})))))
}

func TestEverySignatureFreezesOrIsRefused(t *testing.T) {
	refused := map[string]string{}
	for _, file := range graphtest.Files(t) {
		model := bundletest.Open(t, file)
		for _, signature := range model.Main().PublicSignatures() {
			result, err := frozen(t, model, freeze.Options{Signature: signature.Key})
			if refusal, ok := errors.AsType[*freeze.Refusal](err); ok {
				refused[strings.Split(file, "/")[2]+" "+signature.Key] = refusal.Node
				continue
			}
			data := bytesOf(t, must(result, err))
			g := graphtest.Open(t, data).Main().Graph
			for _, end := range flow.Ends(signature.Inputs) {
				if source := g.Resolve(result.Inputs[end.Key]); source.Node < 0 || !strings.HasPrefix(g.Nodes[source.Node].Op, "Placeholder") {
					t.Errorf("%s: input %s is %q", file, end.Key, result.Inputs[end.Key])
				}
			}
			for _, end := range flow.Ends(signature.Outputs) {
				if g.Resolve(result.Outputs[end.Key]).IsDangling() || int64(len(data)) != result.Size {
					t.Errorf("%s: output %s is %q, in %d of %d bytes", file, end.Key, result.Outputs[end.Key], len(data), result.Size)
				}
			}
			for body := range g.Bodies() {
				checkBody(t, file, body)
			}
		}
	}
	expect(t, map[string]string{
		"assets_lookup serving_default":      "MutableHashTable",
		"bodies_tf2 counting":                "while/AssignAddVariableOp",
		"missing_data_shard serving_default": "kernel",
		"module_signatures count":            "AssignAddVariableOp",
		"program_only serving_default":       "kernel",
		"tf28_module serving_default":        "hash_table",
	}, refused)
}

// checkBody makes the checks that TensorFlow makes on import: each edge exists, and its ends agree on its type.
func checkBody(t *testing.T, file string, body *graph.Body) {
	g, table := body.Graph(), must(shapes.Of(t.Context(), body))
	checkEdge := func(to, input string, want tensor.DType) {
		source := body.Resolve(input)
		if got := table.Source(source).DType; source.IsDangling() || got != want {
			t.Errorf("%s: %s takes %s as %s, but it is %s", file, to, input, want, got)
		}
	}
	for i := range body.Nodes {
		node := &body.Nodes[i]
		slots := g.InputSlots(node)
		for position, input := range node.Inputs {
			if position < len(slots) {
				checkEdge(node.Name, input, slots[position].DType)
			} else if input[0] != '^' || body.Resolve(input).IsDangling() {
				t.Errorf("%s: %s has the stray input %s", file, node.Name, input)
			}
		}
		if strings.Contains(node.Op, "Var") || strings.HasPrefix(node.Op, "Resource") || node.Op == "CheckNumerics" {
			t.Errorf("%s: %s is still a %s", file, node.Name, node.Op)
		}
		for _, call := range g.Calls(node) {
			arguments := g.FunctionNamed(call.Function).Signature.Inputs
			for position, argument := range arguments {
				checkEdge(call.Function, node.Inputs[len(slots)-len(arguments)+position], argument.DType)
			}
		}
	}
	if function := body.Function; function != nil {
		for position, result := range function.Returns {
			checkEdge(function.Name, result, function.Signature.Outputs[position].DType)
		}
	}
	if conflicts := must(table.Conflicts(t.Context())); conflicts != nil {
		t.Errorf("%s: shapes conflict: %v", file, conflicts)
	}
}

func valuesOf(values tensor.Tensor) string {
	return fmt.Sprint(values.DType, values.Shape, must(values.Values(0, 1000, 100)))
}

func TestConstantsHoldTheCheckpointsValues(t *testing.T) {
	for file, key := range map[string]string{
		"flow/generated/savers_tf1": "serving_default", "flow/generated/bodies_tf2": "readers",
		"corpus/generated/max_shard_size/model": "serving_default", "corpus/generated/keras_lstm/model": "serving_default",
	} {
		model := bundletest.Open(t, file)
		g, links := reopened(t, must(frozen(t, model, freeze.Options{Signature: key}))), must(link.New(t.Context(), model, model.Main()))
		for _, variable := range must(links.Reads(t.Context(), model.Main().Signature(key))) {
			want := must(model.Tensor(variable.Key))
			if slice := variable.Slice; slice != nil {
				want = must(want.Slice(must(tensor.ParseSlice(fmt.Sprintf(":, %d:%d", slice.Start[1], slice.Start[1]+2), want.Shape))))
			}
			expect(t, valuesOf(want), valuesOf(must(g.Node(variable.Node).Attr("value").Constant().Tensor())))
		}
	}
}

func TestCallsAreInlinedWithTheirAttributes(t *testing.T) {
	model := bundletest.Open(t, "flow/generated/bodies_tf2")
	expect(t, []string{
		"twice_x Placeholder[]", "left Const[]", "project/matmul MatMul[twice_x left]", "project/Tanh Tanh[project/matmul]", "first Identity[project/Tanh]",
		"right Const[]", "project_1/matmul MatMul[twice_x right]", "project_1/Tanh Tanh[project_1/matmul]", "second Identity[project_1/Tanh]",
	}, lines(reopened(t, must(frozen(t, model, freeze.Options{Signature: "twice"}))).Nodes))
	for _, fill := range []bool{false, true} {
		node := reopened(t, must(frozen(t, model, freeze.Options{Signature: "twice", FillDefaults: fill}))).Node("project/matmul")
		expect(t, fmt.Sprint("[[-1, 3]] ", fill), fmt.Sprint(node.StoredShapes(), node.Attr("transpose_a").Present))
	}
	checked := reopened(t, must(frozen(t, model, freeze.Options{Signature: "checked"})))
	if !slices.ContainsFunc(checked.Nodes, func(node graph.Node) bool { return node.Op == "If" }) {
		t.Errorf("the assertion is gone from %q", lines(checked.Nodes))
	}
}

func TestChosenEnds(t *testing.T) {
	model := bundletest.Open(t, "corpus/generated/saver_steps/model")
	result := must(frozen(t, model, freeze.Options{Outputs: []string{"y"}, Inputs: []string{"matmul"}}))
	expect(t, "map[matmul:matmul:0] map[y:y:0]", fmt.Sprint(result.Inputs, result.Outputs))
	expect(t, []string{"matmul Placeholder[]", "linear/bias Const[]", "y AddV2[matmul linear/bias]"}, lines(reopened(t, result).Nodes))
}

func TestRefusalsNameTheirCause(t *testing.T) {
	outputs := func(names ...string) freeze.Options { return freeze.Options{Outputs: names} }
	steps, bodies := bundletest.Open(t, "corpus/generated/saver_steps/model"), bundletest.Open(t, "flow/generated/bodies_tf2")
	broken := graphtest.Parse(t, "a = Neg(lost)\nb = PartitionedCall() | f=@gone\nc = empty()\nd = NoOp()\ne = Neg(^d, e)\ndef empty() nowhere:y:0")
	assets := graphtest.Open(t, must(fs.ReadFile(bundletest.Fixtures(), "corpus/generated/tf1_text_assets/model/saved_model.pbtxt")))
	other := bundletest.Open(t, "corpus/generated/keras_mlp/model")
	for i := range other.Checkpoint.Entries {
		entry := &other.Checkpoint.Entries[i]
		if entry.DType == tensor.Float32 {
			entry.Parts[0].Shape, entry.Parts[0].Size, entry.Parts[0].Shard.Size = tensor.Shape{1 << 28}, 1<<30, 1<<40
		}
	}
	for _, c := range []struct {
		model   *core.Model
		options freeze.Options
		want    string
	}{
		{steps, outputs(), `--outputs, perhaps "y"`},
		{steps, outputs("absent"), `no top-level node "absent"`},
		{steps, outputs("y:1"), `"y" (AddV2) has no output 1`},
		{steps, outputs("linear/bias/Assign"), `writes the variable "linear/bias"`},
		{bodies, outputs(), `no default signature; choose one of "cases", "`},
		{bodies, freeze.Options{Signature: "absent"}, `no signature "absent"`},
		{assets, outputs("ReadFile"), `"labels_file" is given the path of the asset "labels.txt"`},
		{broken, outputs("a"), `"a" takes the input "lost"`},
		{broken, outputs("b:0"), `"b" (PartitionedCall) has no output 0`},
		{broken, outputs("c"), `"c" takes the input "nowhere:y:0"`},
		{broken, outputs("d"), `"d" (NoOp) has no output 0`},
		{broken, outputs("e"), `"e" has a data input after a control input`},
		{graphtest.Parse(t, "a = Placeholder()\nb = Neg(a)\nb = Abs(a)"), outputs("b"), `"b" shares its name`},
		{graphtest.Parse(t, "a = Placeholder() | dtype=type:DT_INT32\nb = Neg(a) | T=type:DT_FLOAT"), outputs("b"), `"b" keeps TensorFlow from importing`},
		{other, outputs(), `but the checkpoint has float32 [268435456]`},
	} {
		if _, err := frozen(t, c.model, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestDamagedAndOversizedWeights(t *testing.T) {
	model := graphtest.Parse(t, "a = VariableV2() | dtype=type:DT_FLOAT | shape=shape{unknown_rank:true}\nb = VariableV2() | dtype=type:DT_FLOAT | shape=shape{unknown_rank:true}\ny = AddV2(a, b) | T=type:DT_FLOAT")
	small := func(key string) bundletest.Tensor {
		return bundletest.Tensor{Key: key, DType: tensor.Float32, Shape: tensor.Shape{1}, Data: make([]byte, 4)}
	}
	var shard []byte
	model.Checkpoint, shard = bundletest.New(small("a"), small("b"))
	options := freeze.Options{Outputs: []string{"y"}}

	shard[0]++
	if err := must(frozen(t, model, options)).Write(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), `"a", whose checksum is wrong`) {
		t.Errorf("a damaged weight gives %v", err)
	}
	for i := range model.Checkpoint.Entries {
		part := &model.Checkpoint.Entries[i].Parts[0]
		part.Shape, part.Size, part.Shard.Size = tensor.Shape{1 << 28}, 1<<30, 1<<40
	}
	if _, err := frozen(t, model, options); err == nil || !strings.Contains(err.Error(), "below 2 GiB") {
		t.Errorf("two weights of 1 GiB give %v", err)
	}
}

func TestRecursiveFunctionsStayCalls(t *testing.T) {
	g := reopened(t, must(frozen(t, graphtest.Parse(t, "x = Placeholder() | dtype=type:DT_FLOAT\ny = again(x)\ndef again(v) inner:out0:0\ninner = again(v)"), freeze.Options{Outputs: []string{"y"}})))
	expect(t, []string{"x Placeholder[]", "y/inner again[x]", "y Identity[y/inner]"}, lines(g.Nodes))
	expect(t, []string{"inner again[v]"}, lines(g.FunctionNamed("again").Nodes))
}
