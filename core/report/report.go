// Package report writes everything that a model holds as one JSON object, which docs/report.md describes.
package report

import (
	"context"
	"io"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Write streams the report. It reads every tensor once, in flat memory.
func Write(ctx context.Context, out io.Writer, model *core.Model) error {
	list, err := model.Weights(ctx)
	if err != nil {
		return err
	}
	w, own := newWriter(out), format.Of(model).Report
	w.object("", func() {
		w.value("format", model.Format)
		w.list("meta_graphs", func() {
			for _, metaGraph := range model.MetaGraphs {
				w.object("", func() { writeMetaGraph(ctx, w, model, metaGraph) })
			}
		})
		if list.Store == nil {
			w.value("checkpoint", nil)
		} else {
			w.object("checkpoint", func() { writeWeights(ctx, w, list, own) })
		}
		if own.Model != nil {
			w.fields(own.Model())
		}
	})
	return w.finish()
}

type nodeRecord struct {
	Op           string         `json:"op"`
	Inputs       []string       `json:"inputs"`
	Device       string         `json:"device"`
	OutputShapes []tensor.Shape `json:"output_shapes"`
}

type functionRecord struct {
	Inputs    []argumentRecord `json:"inputs"`
	Outputs   []argumentRecord `json:"outputs"`
	NodeCount int              `json:"node_count"`
}

type argumentRecord struct {
	Name  string       `json:"name"`
	DType tensor.DType `json:"dtype"`
}

type variableRecord struct {
	Object        int          `json:"object"`
	Path          *string      `json:"path"`
	Name          string       `json:"name"`
	DType         tensor.DType `json:"dtype"`
	Shape         tensor.Shape `json:"shape"`
	Trainable     bool         `json:"trainable"`
	CheckpointKey *string      `json:"checkpoint_key"`
}

func writeMetaGraph(ctx context.Context, w *writer, model *core.Model, metaGraph *savedmodel.MetaGraph) {
	g := metaGraph.Graph
	w.value("tags", orEmpty(metaGraph.Tags))
	w.value("tensorflow_version", metaGraph.TensorFlowVersion)
	w.value("producer", g.Producer)
	w.value("min_consumer", g.MinConsumer)
	w.object("signatures", func() {
		for _, signature := range metaGraph.Signatures {
			w.object(signature.Key, func() { writeSignature(w, signature, format.Of(model).Report) })
		}
	})
	w.object("nodes", func() { writeNodes(ctx, w, g) })
	w.object("functions", func() {
		for _, function := range g.Functions {
			if g.FunctionNamed(function.Name) == function {
				w.value(function.Name, functionRecord{arguments(function.Signature.Inputs), arguments(function.Signature.Outputs), len(function.Nodes)})
			}
		}
	})
	w.object("op_counts", func() {
		for _, op := range g.OpCounts() {
			w.value(op.Op, op.Count)
		}
	})
	w.value("assets", orEmpty(metaGraph.Assets))
	w.list("variables", func() { writeVariables(w, model, metaGraph.Objects) })
	w.list("xla_modules", func() {
		for _, module := range xla.Modules(g) {
			if w.fail(ctx.Err()); w.err == nil {
				w.object("", func() { writeModule(w, module) })
			}
		}
	})
}

func writeNodes(ctx context.Context, w *writer, g *graph.Graph) {
	meter := progress.Start(ctx, "Listing the nodes", int64(len(g.Nodes)))
	for i := 0; i < len(g.Nodes) && w.err == nil; i++ {
		// A JSON object should not repeat a key, even if a broken graph repeats a name.
		if node := &g.Nodes[i]; g.Node(node.Name) == node && g.IsInFile(node) {
			w.value(node.Name, nodeRecord{node.Op, orEmpty(node.Inputs), node.Device, node.StoredShapes()})
		}
		w.fail(meter.Tick())
	}
}

func arguments(args []ops.Arg) []argumentRecord {
	records := make([]argumentRecord, len(args))
	for i, arg := range args {
		records[i] = argumentRecord{arg.Name, arg.DType}
	}
	return records
}

func writeVariables(w *writer, model *core.Model, saved *objects.Graph) {
	if saved == nil {
		return
	}
	stored, _ := model.Checkpoint.Objects() // if it cannot be read, the keys are null
	for id, object := range saved.Objects {
		variable := object.Variable
		if variable == nil {
			continue
		}
		record := variableRecord{Object: id, Name: variable.Name, DType: variable.DType, Shape: variable.Shape, Trainable: variable.Trainable}
		if path, ok := saved.Path(id); ok {
			record.Path = &path
		}
		if value, ok := stored.Object(id).Value(); ok {
			record.CheckpointKey = &value.Key
		}
		w.value("", record)
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
