package diff

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

// causes has a line for each change, or else says whether the models are the same.
func causes(t *testing.T, a, b *core.Model) string {
	got := compare(t, a, b).Summary().Behaviour
	var lines []string
	for _, c := range got.Computation {
		lines = append(lines, c.Scope+": "+c.Detail)
	}
	switch {
	case len(lines) > 0:
		return strings.Join(lines, "\n")
	case got.Same == nil:
		return got.Reason
	case *got.Same:
		return "same"
	}
	return "other weights"
}

func openBytes(t *testing.T, name string, data []byte) *core.Model {
	model, err := core.Open(fstest.MapFS{name: {Data: data}}, name)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestTheOrderOfReadsAndWritesCounts(t *testing.T) {
	const start = "x = Placeholder() | dtype=type:DT_FLOAT\nv = VarHandleOp() | dtype=type:DT_FLOAT\nu = VarHandleOp() | dtype=type:DT_FLOAT\n"
	const readFirst = "r = ReadVariableOp(v)\nw = PartitionedCall(v, x, ^r) | f=@set\ny = Mul(x, r, ^w)"
	const functions = "\ndef set(h, a) ^set\nset = AssignVariableOp(h, a)\ndef raise(h, a) ^raise\nraise = AssignAddVariableOp(h, a)"
	twoWrites := func(first, second string) string {
		return "a = PartitionedCall(v, x) | f=@" + first + "\nb = PartitionedCall(v, x, ^a) | f=@" + second + "\ny = Relu(x, ^b)"
	}
	for _, test := range []struct{ a, b, want string }{
		{readFirst, "w = PartitionedCall(v, x) | f=@set\nr = ReadVariableOp(v, ^w)\ny = Mul(x, r)", "r: a read after a write was added"},
		{readFirst, strings.Replace(readFirst, "Op(v)", "Op(u)", 1), "the state was kept in v, and is now kept in "},
		{twoWrites("set", "raise"), twoWrites("raise", "set"), "AssignVariableOp took v and x, and now takes v, x and the write in a"},
	} {
		a, b := graphtest.Parse(t, start+test.a+functions), graphtest.Parse(t, start+test.b+functions)
		if got := causes(t, a, b); !strings.Contains(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
		if got := compare(t, b, b).Summary().Behaviour; len(got.Computation) > 0 {
			t.Errorf("against itself: got %+v", got)
		}
	}
}

func TestASeedThatNothingDrawsFromMakesNoDifference(t *testing.T) {
	const input = "x = Placeholder() | dtype=type:DT_FLOAT\n"
	const advance = "seed_generator_state = VarHandleOp() | dtype=type:DT_INT64\nr = ReadVariableOp(seed_generator_state)\nn = Neg(r)\nw = AssignVariableOp(seed_generator_state, n)\n"
	if got := causes(t, graphtest.Parse(t, input+"y = Relu(x)"), graphtest.Parse(t, input+advance+"y = Relu(x, ^w)")); got != "same" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheCauseIsListed(t *testing.T) {
	const input = "x = Placeholder() | dtype=type:DT_FLOAT\n"
	wide := func(units int) string {
		return fmt.Sprintf("k = Const() | dtype=type:DT_FLOAT | value=tensor{dtype:DT_FLOAT tensor_shape{dim{size:%d}} float_val:1}\n"+
			"s = Const() | dtype=type:DT_INT32 | value=tensor{dtype:DT_INT32 tensor_shape{dim{size:2}} int_val:1 int_val:%[1]d}\n"+
			"read = Identity(k)\nb = Reshape(read, s)\nz = Fill(s, x)\ny = AddV2(z, b)", units)
	}
	joined := func(axis int) string {
		return fmt.Sprintf("a = Const() | dtype=type:DT_INT32 | value=tensor{dtype:DT_INT32 tensor_shape{} int_val:%d}\ny = ConcatV2(x, x, a) | N=i:2", axis)
	}
	for _, test := range []struct{ a, b, want string }{
		{wide(20), wide(30), "other weights"},
		{joined(1), joined(2), "y: the ConcatV2 axis went from 1 to 2"},
		{"a/y = Relu(x)\nb/y = Tanh(a/y)", "a/inner/n = Neg(x)\na/e = Exp(a/inner/n)\na/y = Relu(a/e)\nb/y = Tanh(a/y)", "a: Exp and Neg were added"},
	} {
		if got := causes(t, graphtest.Parse(t, input+test.a), graphtest.Parse(t, input+test.b)); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestOneChangeMarksAllItsNodes(t *testing.T) {
	const cell = "x = Placeholder() | dtype=type:DT_FLOAT\nm/cell/a = OP(x)\nm/cell/n = Neg(m/cell/a)\nm/cell/b = OP(m/cell/n)"
	d := compare(t, graphtest.Parse(t, strings.ReplaceAll(cell, "OP", "Tanh")), graphtest.Parse(t, strings.ReplaceAll(cell, "OP", "Relu")))
	if got := d.Step("change 1").Place.Nodes; len(got) != 2 || d.Step("change 2") != nil {
		t.Errorf("got %+v", got)
	}
}

func TestOtherScalesAreOneChange(t *testing.T) {
	data, err := fs.ReadFile(bundletest.Fixtures(), "lite/pairs/batch_norm/int8.tflite")
	if err != nil {
		t.Fatal(err)
	}
	a, stored := openBytes(t, "a.tflite", data), func(x float32) []byte { return binary.LittleEndian.AppendUint32(nil, math.Float32bits(x)) }
	for _, node := range a.Main().Graph.Nodes {
		var scale float32
		if _, err := fmt.Sscanf(node.Attr("(output scale)").Text(), "real = %g", &scale); err == nil {
			data = bytes.ReplaceAll(data, stored(scale), stored(scale*1.1))
		}
	}
	if got := causes(t, a, openBytes(t, "b.tflite", data)); strings.Contains(got, "\n") || !strings.Contains(got, "later scales") {
		t.Errorf("got %q", got)
	}
}

// kerasConfig has $name for each tensor, and @name for each input or output.
const kerasConfig = `{"class_name": "Functional", "config": {"name": "m", "layers": [
 {"module": "keras.layers", "class_name": "InputLayer", "name": "in_1", "config": {"name": "in_1", "batch_shape": [null, 4], "dtype": "float32"}, "inbound_nodes": []},
 {"module": "keras.layers", "class_name": "InputLayer", "name": "in_2", "config": {"name": "in_2", "batch_shape": [null, 4], "dtype": "float32"}, "inbound_nodes": []},
 {"module": "keras", "class_name": "Sequential", "name": "inner", "config": {"name": "inner", "layers": [
   {"module": "keras.layers", "class_name": "ReLU", "config": {"name": "relu"}},
   {"module": "keras.layers", "class_name": "Dropout", "config": {"name": "drop", "rate": 0.5}}]}, "inbound_nodes": [{"args": [$in_1], "kwargs": {"mask": null}}]},
 {"module": "keras.layers", "class_name": "TimeDistributed", "name": "each", "config": {"name": "each", "layer":
   {"module": "keras.layers", "class_name": "Activation", "config": {"name": "wrapped", "activation": "tanh"}}}, "inbound_nodes": [{"args": [$in_2], "kwargs": {}}]},
 {"module": "keras.src.ops.numpy", "class_name": "Concatenate", "name": "join", "config": {"name": "join", "axis": 1}, "inbound_nodes": [{"args": [[$each, [[7.0]]]], "kwargs": {}}]}],
 "input_layers": [@in_1, @in_2], "output_layers": {"p": @inner, "q": @join}}}`

func openConfig(t *testing.T, edits ...string) *core.Model {
	config := strings.NewReplacer(edits...).Replace(kerasConfig)
	for _, name := range strings.Fields("in_1 in_2 in_3 inner each join") {
		history := `["` + name + `", 0, 0]`
		config = strings.NewReplacer("@"+name, history, "$"+name, `{"class_name": "__keras_tensor__", "config": {"keras_history": `+history+`}}`).Replace(config)
	}
	return openBytes(t, "config.json", []byte(config))
}

func TestChangesInAKerasConfig(t *testing.T) {
	for want, edits := range map[string][]string{
		"same": {"in_2", "in_3", "in_1", "in_2", `"wrapped"`, `"other"`, `"rate": 0.5`, `"rate": 0.1`, `"kwargs": {}`, `"kwargs": {"use_causal_mask": false}`},
		"each: layer.activation went from tanh to relu":                                                            {"tanh", "relu"},
		"each: layer went from Activation to Softmax":                                                              {`"Activation"`, `"Softmax"`, `"activation": "tanh"`, `"axis": -1`},
		"inner/drop: Dropout with training=True was added":                                                         {`"mask": null`, `"training": true`},
		"inner/drop: MCDropout was added":                                                                          {`"keras.layers", "class_name": "Dropout"`, `null, "class_name": "MCDropout"`},
		"join: argument part 1, after tensor 1 went from [[7.0]] to [[8.0]]":                                       {"7.0", "8.0"},
		"the inputs: the order went from in_1, in_2 to in_2, in_1":                                                 {"@in_1, @in_2", "@in_2, @in_1"},
		"p: the output p took inner/relu, and now takes join\nq: the output q took join, and now takes inner/relu": {"@inner", "@join", "@join", "@inner"},
	} {
		if difference := cmp.Diff(want, causes(t, openConfig(t), openConfig(t, edits...))); difference != "" {
			t.Errorf("%q: %s", edits, difference)
		}
	}
}

func TestASharedLayerWithALargeConfigIsComparedAtEachCall(t *testing.T) {
	shared := func(name, last string) *core.Model {
		return openConfig(t, `"TimeDistributed"`, `"StringLookup"`, `"name": "each", "layer"`, `"name": "each", "vocabulary": [`+strings.Repeat(`"word", `, 600)+last+`], "layer"`,
			`[$in_2], "kwargs": {}}`, `[$in_2], "kwargs": {}}, {"args": [$in_1], "kwargs": {}}`, `@join}`, `@join, "r": ["each", 1, 0]}`, `"wrapped"`, name)
	}
	if got := causes(t, shared(`"a"`, `"end"`), shared(`"b"`, `"end"`)); got != "same" {
		t.Errorf("got %q", got)
	}
	if got := causes(t, shared(`"a"`, `"end"`), shared(`"a"`, `"last"`)); got != `each: "last" came; "end" went` {
		t.Errorf("got %q", got)
	}
}

func TestNamesOfWrappedLayers(t *testing.T) {
	for name, want := range map[string]string{"bi/backward_gru_1/gru_cell_2/kernel:0": "bi/backward/kernel", "att/attention_output/bias": "att/output/bias"} {
		if got := asInKerasFile(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWeightsThatCannotBeReadDoNotDiffer(t *testing.T) {
	d := compareFixtures(t, "changes/models/cnn", "changes/models/cnn_no_data")
	if fails, err := d.Fails(WeightGate); fails || err == nil {
		t.Errorf("the gate gives %v, %v", fails, err)
	}
	if got := d.Sections(false)[0].Note; got != "10 cannot be read" {
		t.Errorf("got %q", got)
	}
}

func TestCodeOutsideAKerasConfigIsNeverTheSame(t *testing.T) {
	for want, edits := range map[string][]string{
		"Both use the custom mine,":      {`"tanh"`, `{"module": "builtins", "class_name": "function", "config": "mine"}`},
		"Both use the custom Mine,":      {`"keras.layers", "class_name": "Activation"`, `null, "class_name": "Mine"`},
		"Both use the custom MCDropout,": {`"keras.layers", "class_name": "Dropout"`, `null, "class_name": "MCDropout"`},
		"Both use the Lambda layer":      {`"ReLU"`, `"Lambda"`},
		"same":                           {`"axis": 1`, `"kernel_initializer": {"module": null, "class_name": "Mine", "config": {}}`},
	} {
		if got := causes(t, openConfig(t, edits...), openConfig(t, edits...)); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
