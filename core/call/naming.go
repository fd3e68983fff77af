package call

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Naming says where the keys of a signature's outputs come from.
type Naming string

// The ways of naming.
const (
	ByPosition Naming = "position" // output_0, output_1, …, for a tensor, list or tuple
	ByField    Naming = "field"    // of a named tuple
	ByKey      Naming = "key"      // of a dictionary, or as the exporter chose
)

// OutputNaming asks the trace of the function behind the signature's wrapper, or else the keys.
func OutputNaming(meta *savedmodel.MetaGraph, signature *savedmodel.Signature) Naming {
	switch wrappedResult(meta, signature).Kind {
	case objects.ValueNamedTuple:
		return ByField
	case objects.ValueDict:
		return ByKey
	}
	if slices.ContainsFunc(signature.Outputs, func(port savedmodel.Port) bool { _, ok := port.Position(); return !ok }) {
		return ByKey
	}
	return ByPosition
}

func wrappedResult(meta *savedmodel.MetaGraph, signature *savedmodel.Signature) objects.Value {
	if meta.Objects == nil || len(signature.Outputs) == 0 || len(signature.Outputs[0].Tensors()) == 0 {
		return objects.Value{}
	}
	p := newPaths(context.Background(), meta.Graph)
	outer, ok := resolve(&meta.Graph.Body, signature.Outputs[0].Tensors()[0])
	if !ok {
		return objects.Value{}
	}
	for _, wrapper := range p.calleesOf(outer.site).functions {
		for i := range wrapper.Nodes {
			for _, inner := range p.calleesOf(site{&wrapper.Body, i}).functions {
				if trace := meta.Objects.Traces[inner.Name]; trace != nil {
					result, _ := trace.Result.Decode() // if it is damaged, the keys decide
					return result
				}
			}
		}
	}
	return objects.Value{}
}
