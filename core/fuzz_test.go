package core_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/report"
)

// exercise opens whatever the files are, and reads all of it. Any outcome will do but a panic,
// a hang, or an error that does not name a file.
func exercise(t *testing.T, files tree, name string) {
	opener := page
	opener.MaxUnpacked = 16 << 20
	model, err := opener.Open(context.Background(), files.fs(), name)
	if err != nil {
		if problem, ok := errors.AsType[*fault.Error](err); !ok || problem.File == "" || problem.Problem == "" {
			t.Fatalf("the error names no file: %#v", err)
		}
		return
	}
	defer model.Close()
	if model.Main() == nil && model.Checkpoint == nil {
		t.Fatalf("opened a model with nothing in it")
	}
	_ = report.Write(context.Background(), io.Discard, model)
	_, _ = model.Fingerprint()
	_, _ = model.KerasLayers()
	if saved, _ := model.Objects(); saved != nil {
		for _, trace := range saved.Traces {
			_, _ = trace.Arguments.Decode()
			_, _ = trace.Result.Decode()
		}
	}
	for _, metaGraph := range model.MetaGraphs {
		for _, asset := range metaGraph.Assets {
			_, _, _ = model.AssetText(asset.Filename, 100)
		}
		for body := range metaGraph.Graph.Bodies() {
			for i := range body.Nodes {
				_, _ = model.Source(body.FunctionName(), body.Nodes[i].Name)
				readAttributes(metaGraph.Graph, &body.Nodes[i])
			}
		}
	}
}

func readAttributes(g *graph.Graph, node *graph.Node) {
	g.Calls(node)
	attrs, _ := g.AttrsOf(node)
	for _, attr := range attrs {
		_, _, _, _, _ = attr.Ints(), attr.Floats(), attr.Texts(), attr.Shapes(), attr.DTypes()
		for _, constant := range attr.Constants() {
			if values, err := constant.Tensor(); err == nil {
				_, _ = values.Values(values.Len()/2, 20, 100)
			}
		}
	}
}

// FuzzGraph covers identification, and the readers of graphs, meta graphs, objects and constants.
func FuzzGraph(f *testing.F) {
	for _, name := range []string{
		corpus + "frozen_graph/frozen.pb", corpus + "fill_shapes/graph.pb", corpus + "control_flow_tf1/graph.pb",
		corpus + "inputs_composite_tf1/model/saved_model.pb", corpus + "outputs_dict/model/saved_model.pb",
		trouble + "other_formats/converted.pb", trouble + "unreadable/download.pb", trouble + "unreadable/cloned/saved_model.pb",
	} {
		f.Add([]byte(read(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, tree{"saved_model.pb": string(data)}, ".") })
}

// FuzzArchive covers the archives, and the search for a model among the names in them.
func FuzzArchive(f *testing.F) {
	small := copyOf(f, corpus+"partitioned/model", "run/1").with(tree{"run/frozen.pb": read(f, corpus+"frozen_graph/frozen.pb")})
	for _, packed := range []string{
		small.zip(zip.Store), small.zip(zip.Deflate), small.tar(), gzipped(small.tar()),
		tree{"inner.tar.gz": gzipped(small.tar())}.zip(zip.Store),
		read(f, trouble+"archives/frozen.pb.gz"), read(f, trouble+"archives/windows.zip"),
	} {
		f.Add([]byte(packed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, tree{"model.zip": string(data)}, "model.zip") })
}

// FuzzSideFile covers the small files beside a model: its state, fingerprint, Keras metadata and debug information.
func FuzzSideFile(f *testing.F) {
	model := copyOf(f, corpus+"debug_info/model", "model").with(copyOf(f, corpus+"partitioned/model", "run"))
	names := []string{"run/checkpoint", "model/fingerprint.pb", "model/debug/saved_model_debug_info.pb", "model/keras_metadata.pb"}
	for i, name := range names[:3] {
		f.Add(uint8(i), []byte(model[name]))
	}
	f.Add(uint8(0), []byte(read(f, trouble+"windows_state/model/checkpoint")))
	f.Add(uint8(3), []byte(read(f, trouble+"keras2_lambda/model/keras_metadata.pb")))
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		name, folder := names[int(which)%len(names)], "model"
		if name == names[0] {
			folder = "run"
		}
		exercise(t, model.with(tree{name: string(data)}), folder)
	})
}

func TestDamageGivesAnErrorOrAPartialModel(t *testing.T) {
	var models []tree
	for _, name := range []string{"assets_lookup", "debug_info", "dtypes", "format_v1", "partitioned", "snappy_index", "tf1_text_assets"} {
		models = append(models, copyOf(t, corpus+name+"/model", "."))
	}
	models = append(models,
		tree{"frozen.pb": read(t, corpus+"frozen_graph/frozen.pb")}, tree{"frozen.pbtxt": read(t, corpus+"frozen_graph/frozen.pbtxt")},
		tree{"m.zip": models[0].zip(zip.Store)}, tree{"m.zip": models[0].zip(zip.Deflate)},
		tree{"m.tar": models[0].tar()}, tree{"m.tgz": gzipped(models[0].tar())})
	random, tries := rand.New(rand.NewPCG(1, 2)), 20
	if runtime.GOARCH == "wasm" {
		tries = 2 // each takes ten times as long there
	}
	for _, model := range models {
		for _, name := range model.names() {
			for range tries {
				data := []byte(model[name])
				at, flip := random.IntN(len(data)), byte(1+random.IntN(255))
				t.Run(fmt.Sprintf("%s/byte %d", name, at), func(t *testing.T) {
					exercise(t, model.with(tree{name: string(data[:at])}), ".")
					data[at] ^= flip
					exercise(t, model.with(tree{name: string(data)}), ".")
				})
			}
		}
	}
}
