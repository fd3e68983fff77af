package call

import (
	"context"
	"fmt"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// madeUpSignature serves a graph that has none. Its keys are the tensors' names.
func (p *plan) madeUpSignature(_ context.Context, options Options) (*savedmodel.Signature, error) {
	inputs, outputs := options.Inputs, options.Outputs
	if len(outputs) == 0 {
		return nil, fmt.Errorf("%s has no signature, and no node that looks like an output; name one with --outputs", p.model.Name)
	}
	signature := &savedmodel.Signature{}
	for i, name := range append(inputs[:len(inputs):len(inputs)], outputs...) {
		if node, _ := graph.SplitTensorName(name); p.meta.Graph.Node(node) == nil {
			return nil, fmt.Errorf("%s has no node %q", p.model.Name, node)
		}
		port := savedmodel.Port{Key: name, Encoding: savedmodel.Dense, Tensor: name}
		if i < len(inputs) {
			signature.Inputs = append(signature.Inputs, port)
		} else {
			signature.Outputs = append(signature.Outputs, port)
		}
	}
	return signature, nil
}
