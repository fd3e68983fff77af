package keras_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/weights"
)

const mlp = corpus + "k3_mlp/model.keras"

func expectFaults(t *testing.T, model *core.Model, target string, want ...string) {
	t.Helper()
	if found := formattest.Faults(t, model, target); !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
}

func TestWeightsHaveTheirNamesAndRoles(t *testing.T) {
	for _, c := range []struct {
		file, key, name string
		role            weights.Role
		isFrozen        bool
	}{
		{"k3_swapped_names/model.keras", "layers/dense/vars/0", "dense_2/kernel", weights.Weights, false},
		{"k3_cnn/model.keras", "layers/batch_normalization_1/vars/1", "batch_normalization_1/moving_mean", weights.Weights, true},
		{"k3_nested_frozen/model.keras", "layers/functional/layers/dense/vars/1", "backbone/neck/bias", weights.Weights, true},
		{"k3_attention/model.keras", "layers/multi_head_attention/key_dense/vars/0", "multi_head_attention/key/kernel", weights.Weights, false},
		{"k3_trained/model.keras", "optimizer/vars/3", "optimizer/hidden/kernel/velocity", weights.Optimizer, false},
		{"k215_trained/model.keras", "optimizer/vars/1", "optimizer/hidden/kernel/momentum", weights.Optimizer, false},
		{"k215_trained/model.keras", "metrics/mean/vars/0", "metrics/mean/vars/0", weights.State, false},
		{"k3_weights/model.weights.h5", "layers/dense_3/vars/1", "dense_3/bias", weights.Weights, false},
		{"k3_subclassed/model.keras", "blocks/dense_1/vars/0", "blocks/dense_1/kernel", weights.Weights, false},
		{"k28_nested_frozen/model.h5", "model_weights/backbone/neck/kernel:0", "backbone/neck/kernel", weights.Weights, true},
		{"k28_weights/weights.h5", "dense/dense/bias:0", "dense/bias", weights.Weights, false},
	} {
		w := formattest.Must(open(t, corpus+c.file).Weights(t.Context())).Key(c.key)
		if w == nil || w.Name != c.name || w.Role != c.role || w.NotTrained != c.isFrozen {
			t.Errorf("%s: %s is %+v", c.file, c.key, w)
		}
	}
}

func TestGraphs(t *testing.T) {
	for file, want := range map[string][]string{
		"k3_shared/model.keras":      {"dense#2 Dense [right dense/kernel dense/bias] [[-1, 5, 4]] [shared by 2 calls]", "dot Dot [dense dense#2] [[-1, 2, 5]] []"},
		"k28_nested_frozen/model.h5": {"backbone/stem/dense Dense [source backbone/stem/dense/kernel backbone/stem/dense/bias] [[-1, 5]] [frozen]"},
		"k28_operators/model.h5":     {"tf.math.multiply TFOpLambda [dense] [[-1, 4, 3]] [math.multiply]"},
	} {
		g := open(t, corpus+file).Main().Graph
		for _, line := range want {
			node := g.Node(strings.Fields(line)[0])
			if got := fmt.Sprint(node.Name, " ", node.Op, " ", node.Inputs, node.StoredShapes(), g.Dialect.Remarks(node)); got != line {
				t.Errorf("%s: got %s, want %s", file, got, line)
			}
		}
	}
}

func TestLayersThatLoadMoreCode(t *testing.T) {
	const dropout = `"class_name": "Dropout", "config": {`
	model := formattest.OpenBytes(t, "m.keras", mlpWith(dropout, `"class_name": "TFSMLayer", "config": {"filepath": "/srv/other", `))
	expectFaults(t, model, "", "unsafe-layer drop")
	if found := formattest.Must(check.Run(t.Context(), model, 0)).Findings[0]; !slices.Equal(found.Evidence, []string{"/srv/other"}) || len(found.Sites) != 1 {
		t.Errorf("got %+v", found)
	}
	wrapped := `"class_name": "TimeDistributed", "config": {"layer": {"module": "keras.layers", "class_name": "TorchModuleWrapper", "config": {"module": "gASV"}}, `
	expectFaults(t, formattest.OpenBytes(t, "m.keras", mlpWith(dropout, wrapped)), "", "not-loadable ", "unsafe-layer drop") // it keeps Dropout's arguments
	foreign := `"activation": {"module": "os", "class_name": "function", "config": "system"}`
	expectFaults(t, formattest.OpenBytes(t, "m.keras", mlpWith(`"activation": "relu"`, foreign)), "", "custom-object system")
}

func TestLinksAreNamedAndNeverFollowed(t *testing.T) {
	model := formattest.OpenIn(t, fstest.MapFS{"m.weights.h5": {Data: read("own/links.h5.gz")}, "secret.txt": {Data: []byte("abcd")}}, "m.weights.h5")
	expectFaults(t, model, "", "external-data layers/dense/vars/1", "external-data layers/dense_1/vars/0",
		"external-data layers/dense_1/vars/1", "external-data layers/dense_2/vars/0")
	if all := formattest.Must(model.Weights(t.Context())).All; len(all) != 1 {
		t.Errorf("%d tensors can be read", len(all))
	}
}

func TestVocabularies(t *testing.T) {
	const text, name = corpus + "k3_text/model.keras", "layers/text_vectorization/vocabulary.txt"
	model := open(t, text)
	if words, _, err := model.AssetText(name, 100); err != nil || !strings.Contains(words, "café") {
		t.Errorf("got %q (%v)", words, err)
	}
	without := func(prefix string) *core.Model {
		return formattest.OpenBytes(t, "m.keras", rezipped(text, func(members map[string][]byte) {
			for member := range members {
				if strings.HasPrefix(member, prefix) {
					members[member] = nil
				}
			}
		}))
	}
	expectFaults(t, without("assets/"+name), "")
	expectFaults(t, without("assets/"), "", "asset-missing vocabulary.txt")
}

func TestWhatIsReadableOpens(t *testing.T) {
	broken := formattest.OpenBytes(t, "m.keras", rezipped(mlp, func(members map[string][]byte) { members["config.json"] = members["config.json"][:900] }))
	if expectFaults(t, broken, "", "damaged config.json"); broken.Store.Keys != 4 {
		t.Errorf("%d tensors", broken.Store.Keys)
	}
	weightless := formattest.OpenBytes(t, "m.keras", rezipped(mlp, func(members map[string][]byte) { members["model.weights.h5"] = nil }))
	if expectFaults(t, weightless, "", "shard-missing model.weights.h5"); weightless.Main().Graph.Node("scores") == nil {
		t.Error("the graph is lost")
	}
	whole := read(mlp)
	start := bytes.Index(whole, []byte("\x89HDF"))
	for size := start; size < len(whole); size += 509 {
		cut := formattest.OpenBytes(t, "m.keras", whole[:size])
		if found := formattest.Faults(t, cut, ""); cut.Main().Graph.Node("scores") == nil || !slices.Contains(found, "damaged m.keras") {
			t.Errorf("cut at %d: found %q", size, found)
		}
	}
	legacy := read(corpus + "k28_shared/model.h5")
	for size := 0; size < len(legacy); size += 509 {
		if cut, err := core.Open(fstest.MapFS{"m.h5": {Data: legacy[:size]}}, "m.h5"); err == nil {
			if found := formattest.Faults(t, cut, ""); len(found) == 0 || slices.ContainsFunc(found, func(f string) bool { return strings.HasPrefix(f, "weights-mismatch") }) {
				t.Errorf("cut at %d: found %q", size, found)
			}
		}
	}
}

func TestAModelIsFoundWhereverItLies(t *testing.T) {
	inFolder := rezipped(mlp, func(members map[string][]byte) {
		for _, member := range []string{"config.json", "metadata.json", "model.weights.h5"} {
			members["model/"+member], members[member] = members[member], nil
		}
	})
	for name, model := range map[string]*core.Model{
		"zipped with its folder": formattest.OpenBytes(t, "m.keras", inFolder), "in a folder": open(t, corpus+"k3_mlp"),
	} {
		if model.Format != "keras" {
			t.Errorf("%s: %s", name, model.Format)
		}
	}
	expectFaults(t, formattest.OpenBytes(t, "m.keras", inFolder), "keras3", "format-rejected-by-target m.keras")
	if sharded := open(t, corpus+"k3_sharded"); !strings.HasSuffix(sharded.Path, "model.weights.json") || len(sharded.Alternatives) > 0 {
		t.Errorf("opened %s, beside %q", sharded.Path, sharded.Alternatives)
	}
}

func TestLoadWeights(t *testing.T) {
	const trouble = "trouble/generated/"
	legacy := read(trouble + "k28_renamed/weights.h5")
	for _, c := range []struct {
		model   string
		weights *core.Model
		want    string
	}{
		{mlp, formattest.OpenBytes(t, "old.h5", legacy), "true"},
		{mlp, formattest.OpenBytes(t, "old.weights.h5", legacy), "false"},
		{mlp, open(t, trouble+"k28_longer/weights.h5"), "false"},
		{trouble + "k28_mlp/model.h5", open(t, trouble+"k3_same/model.weights.h5"), "false"},
		{corpus + "k3_json/model.json", open(t, corpus+"k3_cnn/model.keras"), "true"},
		{corpus + "k3_json/model.json", open(t, mlp), "false"},
		{corpus + "k3_custom/model.keras", open(t, trouble+"k28_custom/model.h5"), "unknown"},
	} {
		summary, got := formattest.Must(diff.New(t.Context(), open(t, c.model), c.weights)).Summary().LoadWeights, "unknown"
		if summary.OK != nil {
			got = fmt.Sprint(*summary.OK)
		}
		if got != c.want {
			t.Errorf("%s into %s: got %s %q, want %s", c.weights.Path, c.model, got, summary.Problems, c.want)
		}
	}
}

func TestPythonPrograms(t *testing.T) {
	for file, want := range map[string]string{
		"k3_two_heads/model.keras": `"words": np.zeros([1, 5], dtype="int32"),`,
		"k3_text/model.keras":      `inputs = tf.fill([1, 1], "example")`,
		"k28_recurrent/model.h5":   "import tf_keras as keras",
		"k28_cnn/model.h5":         "\nimport keras\n",
		"k3_custom/model.keras":    `# "Gain": ...,`,
	} {
		if program := formattest.Must(call.Code(t.Context(), open(t, corpus+file), call.Python, call.Options{})); !strings.Contains(program, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, program)
		}
	}
	sly := formattest.OpenBytes(t, "m.keras", mlpWith(`"name": "input_layer"`, `"name": "x\nimport os"`))
	if program := formattest.Must(call.Code(t.Context(), sly, call.Python, call.Options{})); strings.Contains(program, "\nimport os") {
		t.Errorf("a name has become code:\n%s", program)
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"k28_shared/model.h5", "k3_legacy/model.h5", "k3_nested_frozen/model.keras", "k28_json/model.json", "k3_json/model.json"} {
		f.Add(read(corpus + name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := core.Open(fstest.MapFS{"m": {Data: data}}, "m")
		if err != nil {
			return
		}
		defer model.Close()
		for _, target := range check.OtherTargets(model) {
			formattest.Faults(t, model, string(target.Target))
			_, _ = call.Code(t.Context(), model, call.Python, call.Options{})
			formattest.Must(diff.New(t.Context(), model, model))
			formattest.Report(t, model)
		}
	})
}

func TestTheSizesByRoleAddUpToTheFiles(t *testing.T) {
	for _, name := range []string{mlp, corpus + "k114_trained/model.h5", corpus + "h5_gzip/model.h5"} {
		m, unexplained := open(t, name), int64(0)
		for _, file := range m.Files {
			unexplained += file.Size
		}
		for _, share := range formattest.Must(m.Weights(t.Context())).Shares {
			unexplained -= share.Bytes
		}
		if unexplained != 0 {
			t.Errorf("%s: %d bytes have no role", name, unexplained)
		}
	}
}
