package call

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// findParts recognises, by key, the dense inputs that TF2 makes of sparse and ragged arguments.
// The signature does not record this, but the trace of the function behind its wrapper does.
func findParts(p *paths, traced *objects.Graph, signature *savedmodel.Signature) map[string]part {
	found := sparseByName(signature)
	if traced == nil {
		return found
	}
	flattened := map[*graph.Function][]part{}
	for _, port := range signature.Inputs {
		at, ok := resolve(&p.graph.Body, port.Tensor)
		for depth := 0; ok && depth < 2; depth++ {
			if at, ok = p.intoCall(at); !ok {
				break
			}
			function := at.body.Function
			if _, done := flattened[function]; !done {
				flattened[function] = argumentParts(traced.Traces[function.Name])
			}
			if parts := flattened[function]; at.output < len(parts) && parts[at.output].name != "" {
				found[port.Key] = parts[at.output]
			}
		}
	}
	return found
}

// intoCall gives the argument that a value becomes in the first call that takes it.
func (p *paths) intoCall(v value) (value, bool) {
	for _, use := range p.usesOf(v) {
		if callees := p.calleesOf(site{v.body, int(use.Node)}); len(callees.functions) == 1 && int(use.Input) < len(callees.functions[0].Signature.Inputs) {
			return argumentOf(callees.functions[0], int(use.Input)), true
		}
	}
	return value{}, false
}

// argumentParts has an item for each tensor argument of a trace, up to the first that it cannot
// tell. Those of plain tensors are empty.
func argumentParts(trace *objects.Trace) []part {
	if trace == nil {
		return nil
	}
	arguments, _ := trace.Arguments.Decode() // without them, inputs get zeros
	var parts []part
	var flatten func(objects.Value) bool
	flatten = func(v objects.Value) bool {
		switch v.Kind {
		case objects.ValueTensorSpec:
			parts = append(parts, part{})
		case objects.ValueTypeSpec:
			known := specParts(v)
			parts = append(parts, known...)
			return known != nil
		}
		return !slices.ContainsFunc(v.Items, func(item objects.Value) bool { return !flatten(item) })
	}
	flatten(arguments)
	return parts
}

// sparseByName serves functions whose trace was not saved: the inputs K, K_1 and K_2 with just
// these types and shapes are a sparse tensor.
func sparseByName(signature *savedmodel.Signature) map[string]part {
	byKey := map[string]savedmodel.Port{}
	for _, port := range signature.Inputs {
		byKey[port.Key] = port
	}
	found := map[string]part{}
	for _, indices := range signature.Inputs {
		values, size := byKey[indices.Key+"_1"], byKey[indices.Key+"_2"]
		if indices.DType != tensor.Int64 || size.DType != tensor.Int64 || len(size.Shape) != 1 || !values.Shape.Equal(tensor.Shape{-1}) {
			continue
		}
		if rank := size.Shape[0]; rank > 0 && rank <= tensor.MaxRank && indices.Shape.Equal(tensor.Shape{-1, rank}) {
			parts := sparseParts(slices.Repeat(tensor.Shape{-1}, int(rank)))
			found[indices.Key], found[values.Key], found[size.Key] = parts[0], parts[1], parts[2]
		}
	}
	return found
}
