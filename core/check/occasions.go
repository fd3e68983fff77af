package check

import (
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// An occasion is a time at which some of the graph runs.
type occasion struct {
	fetched, fed []string  // top-level tensors or nodes
	functions    []string  // called directly
	nodes        []nodeRef // fetched inside any body
}

func serving(signature *savedmodel.Signature) occasion {
	return occasion{fetched: portTensors(signature.Outputs), fed: portTensors(signature.Inputs)}
}

// saving gives the two occasions of the meta graph's own saver.
func saving(m *savedmodel.MetaGraph) (save, restore occasion) {
	if m.Saver != nil {
		save.fetched, restore.fetched = []string{m.Saver.SaveTensor}, []string{m.Saver.RestoreOp}
	}
	if m.Objects != nil {
		for i := range m.Objects.Objects {
			save.functions = append(save.functions, tracesOf(m.Objects, m.Objects.Objects[i].Savers...)...)
			restore.functions = append(restore.functions, tracesOf(m.Objects, m.Objects.Objects[i].Restorers...)...)
		}
	}
	return save, restore
}

// initializing gives what some loader runs besides the restore op.
func initializing(m *savedmodel.MetaGraph) (o occasion) {
	if signature := m.Signature(savedmodel.InitSignatureKey); signature != nil {
		o.fetched = portTensors(signature.Outputs)
	}
	// Without an init op, tf.saved_model.load runs the initializers of the tables.
	for _, collection := range []string{"saved_model_main_op", "legacy_init_op", "serving_init_op", "table_initializer"} {
		if len(o.fetched) == 0 {
			o.fetched, _ = m.CollectedNodes(collection) // the loader refuses a damaged collection, and runs nothing
		}
	}
	if m.Objects == nil {
		return o
	}
	for i := range m.Objects.Objects {
		if object := &m.Objects.Objects[i]; object.Kind == objects.KindResource {
			for _, child := range object.Children {
				if child.Name == "_create_resource" || child.Name == "_initialize" || child.Name == "_destroy_resource" {
					o.functions = append(o.functions, tracesOf(m.Objects, child.Object)...)
				}
			}
		}
	}
	return o
}

func tracesOf(all *objects.Graph, functions ...int) (names []string) {
	for _, id := range functions {
		if function := all.Object(id); function != nil {
			names = append(names, function.Traces...)
		}
	}
	return names
}

func portTensors(ports []savedmodel.Port) (names []string) {
	for _, port := range ports {
		names = append(names, port.Tensors()...)
	}
	return names
}
