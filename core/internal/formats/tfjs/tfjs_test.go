package tfjs_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/shapes"
)

// files is a copy of a model under the folder "m", with each old text in its JSON replaced by the one after it.
func files(name string, replacements ...string) fstest.MapFS {
	copied, folder := fstest.MapFS{}, "lite/corpus/generated/tfjs_"+name+"/model"
	for _, entry := range formattest.Must(fs.ReadDir(formattest.Fixtures(), folder)) {
		copied["m/"+entry.Name()] = &fstest.MapFile{Data: formattest.Read(folder + "/" + entry.Name())}
	}
	var decoded any
	formattest.Must(0, json.Unmarshal(copied["m/model.json"].Data, &decoded))
	text := string(formattest.Must(json.Marshal(decoded)))
	for pair := range slices.Chunk(replacements, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("the JSON lacks " + pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	copied["m/model.json"].Data = []byte(text)
	return copied
}

func expectFaults(t *testing.T, fsys fs.FS, want ...string) *core.Model {
	t.Helper()
	model := formattest.Must(core.Open(fsys, "m"))
	if found := formattest.Faults(t, model, ""); !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
	return model
}

// The expected reports were made by TensorFlow.js 4.22.
func TestReports(t *testing.T) {
	isTFJS := func(name string) bool { return strings.Contains(name, "tfjs") || strings.Contains(name, "web.zip") }
	formattest.RunReports(t, "lite/corpus", 6, isTFJS, func(t *testing.T, _ string, model *core.Model) {
		if found := formattest.Faults(t, model, ""); found != nil {
			t.Errorf("found %q", found)
		}
	})
	formattest.RunTrouble(t, "lite/trouble", 8, isTFJS)
}

func TestAWholeNumberMayHaveAPoint(t *testing.T) {
	if producer := expectFaults(t, files("fused", `"producer":1482`, `"producer":1482.0`)).Main().Graph.Producer; producer != 1482 {
		t.Errorf("got %d", producer)
	}
}

func TestALostShardHidesOnlyWhatCannotBePlaced(t *testing.T) {
	fsys := files("quantized")
	delete(fsys, "m/group1-shard2of3.bin")
	var readable []string
	for _, w := range formattest.Must(expectFaults(t, fsys, "shard-missing group1-shard2of3.bin").Weights(t.Context())).All {
		if _, err := w.Tensor(); err == nil {
			readable = append(readable, w.Key)
		}
	}
	if !slices.Contains(readable, "embed/embeddings") || slices.Contains(readable, "gru/recurrent_kernel") {
		t.Errorf("readable: %q", readable)
	}
}

func TestShortShards(t *testing.T) {
	cut := func(name, shard string, size int) fs.FS {
		fsys := files(name)
		fsys["m/"+shard].Data = fsys["m/"+shard].Data[:size]
		return fsys
	}
	expectFaults(t, cut("fused", "group1-shard1of1.bin", 35), "truncated dense/bias")
	expectFaults(t, cut("strings", "group1-shard1of1.bin", 6), "truncated axis", "truncated mask", "truncated words")
	if found := formattest.Faults(t, formattest.Must(core.Open(cut("quantized", "group1-shard1of3.bin", 9), "m")), ""); !slices.Contains(found, "damaged group1-shard1of3.bin") {
		t.Errorf("found %q", found)
	}
}

func TestAShardIsNeverReadFromOutsideTheFolder(t *testing.T) {
	for _, outside := range []string{"../secret.bin", "/secret.bin", `..\\secret.bin`, "a/../../secret.bin"} {
		fsys := files("fused", `"group1-shard1of1.bin"`, `"`+outside+`"`)
		fsys["secret.bin"] = fsys["m/group1-shard1of1.bin"]
		if _, err := formattest.Must(expectFaults(t, fsys, "damaged model.json").Weights(t.Context())).All[0].Tensor(); err == nil {
			t.Errorf("%s was read", outside)
		}
	}
}

func TestBadManifests(t *testing.T) {
	for want, change := range map[string][]string{
		"twice":            {`"group1-shard1of1.bin"`, `"a.bin","./a.bin"`},
		"without a shard":  {`"group1-shard1of1.bin"`, ``},
		"impossible shape": {`"shape":[4,2]`, `"shape":[4,-2]`},
		"without a scale":  {`"shape":[4,2]`, `"shape":[4,2],"quantization":{"dtype":"uint8"}`},
	} {
		if _, err := core.Open(files("fused", change...), "m"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFindings(t *testing.T) {
	expectFaults(t, files("no_signature", `["x","w"]`, `["x","gone"]`), "dangling-input gone")
	expectFaults(t, files("sequential", `"units":3`, `"units":4`), "weights-mismatch scores")
	expectFaults(t, files("sequential", `"class_name":"Dense"`, `"class_name":"Mine"`), "custom-object Mine")
}

func TestConstantsAreNeverTakenForZeros(t *testing.T) {
	fsys := files("strings")
	g := expectFaults(t, fsys).Main().Graph
	model := formattest.Must(core.Open(fsys, "m"))
	want := formattest.Must(formattest.Must(formattest.Must(model.Weights(t.Context())).Key("axis").Tensor()).Values(0, 1, 0))
	if got := formattest.Must(formattest.Must(g.Node("axis").Attr("value").Constant().Tensor()).Values(0, 1, 0)); got[0].Int() != want[0].Int() {
		t.Errorf("the axis is %v, want %v", got, want)
	}
	delete(fsys, "m/group1-shard1of1.bin")
	for _, node := range []*graph.Node{g.Node("mask"), formattest.Must(core.Open(fsys, "m")).Main().Graph.Node("axis")} {
		if _, err := node.Attr("value").Constant().Tensor(); err == nil {
			t.Errorf("%s has values", node.Name)
		}
	}
}

func TestFusedOps(t *testing.T) {
	g := expectFaults(t, files("fused")).Main().Graph
	index, _ := g.Index("dense/Relu")
	fact := formattest.Must(shapes.Of(t.Context(), &g.Body)).Source(graph.Source{Node: index, Argument: -1})
	if got := fmt.Sprint(g.Dialect.Category("_FusedMatMul"), g.Dialect.Remarks(&g.Nodes[index]), fact.Shape); got != "linear [Relu] [-1, 2]" {
		t.Errorf("got %s", got)
	}
}

func TestPrograms(t *testing.T) {
	for name, want := range map[string]string{"fused": `"features": tf.zeros([1, 4], "float32"),`, "quantized": `tf.zeros([1, 32], "int32"), // "words"`} {
		if program := formattest.Must(call.Code(t.Context(), formattest.Must(core.Open(files(name), "m")), call.JavaScript, call.Options{})); !strings.Contains(program, want) {
			t.Errorf("%s lacks %s:\n%s", name, want, program)
		}
	}
	sly := formattest.Must(core.Open(files("fused", `"features"`, `"a\nevil()\u2028evil()"`), "m"))
	if program := formattest.Must(call.Code(t.Context(), sly, call.JavaScript, call.Options{})); strings.Contains(program, "\nevil") || strings.Contains(program, "\u2028") {
		t.Errorf("a name has become code:\n%s", program)
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"fused", "keras_style", "no_signature", "quantized", "sequential", "strings"} {
		fsys := files(name)
		f.Add(fsys["m/model.json"].Data, fsys[formattest.Must(fs.Glob(fsys, "m/*1of1.bin"))[0]].Data)
	}
	f.Fuzz(func(t *testing.T, text, shard []byte) {
		fsys := fstest.MapFS{"model.json": {Data: text}}
		for _, name := range []string{"group1-shard1of1", "group2-shard1of1", "group1-shard1of3", "group1-shard2of3", "group1-shard3of3"} {
			fsys[name+".bin"] = &fstest.MapFile{Data: shard}
		}
		if model, err := core.Open(fsys, "model.json"); err == nil {
			formattest.Faults(t, model, "")
			formattest.Report(t, model)
			_, _ = call.Code(t.Context(), model, call.JavaScript, call.Options{})
		}
	})
}
