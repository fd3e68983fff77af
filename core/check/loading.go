package check

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/runs"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// saving gives the two runs of the meta graph's own saver.
func saving(m *savedmodel.MetaGraph) (save, restore graph.Run) {
	if m.Saver != nil {
		save.Fetches, restore.Fetches = []string{m.Saver.SaveTensor}, []string{m.Saver.RestoreOp}
	}
	if m.Objects != nil {
		for i := range m.Objects.Objects {
			save.Functions = append(save.Functions, tracesOf(m.Objects, m.Objects.Objects[i].Savers...)...)
			restore.Functions = append(restore.Functions, tracesOf(m.Objects, m.Objects.Objects[i].Restorers...)...)
		}
	}
	return save, restore
}

// initializing gives what some loader runs besides the restore op.
func initializing(m *savedmodel.MetaGraph) (run graph.Run) {
	if run.Fetches = runs.InitOp(m); len(run.Fetches) == 0 {
		run.Fetches, _ = m.CollectedNodes("table_initializer") // tf.saved_model.load runs these; a damaged collection, nothing
	}
	if m.Objects == nil {
		return run
	}
	for i := range m.Objects.Objects {
		if object := &m.Objects.Objects[i]; object.Kind == objects.KindResource {
			for _, child := range object.Children {
				if child.Name == "_create_resource" || child.Name == "_initialize" || child.Name == "_destroy_resource" {
					run.Functions = append(run.Functions, tracesOf(m.Objects, child.Object)...)
				}
			}
		}
	}
	return run
}

func tracesOf(all *objects.Graph, functions ...int) (names []string) {
	for _, id := range functions {
		if function := all.Object(id); function != nil {
			names = append(names, function.Traces...)
		}
	}
	return names
}
