package kerasgraph

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// calls gives the shapes and the cost of each node, by its name, from the rule of its layer.
type calls map[string]drawnCall

type drawnCall struct {
	*kerasconfig.Call
	isConnected bool // each of its tensors has a source, so they are the node's first inputs
}

func (c calls) rules(string) infer.Rules {
	return infer.Rules{Shapes: c.shapes, Cost: c.cost, IsLayer: true}
}

func (c calls) apply(s *infer.Site) ([]kerasconfig.Tensor, kerasconfig.Work) {
	call := c[s.Node().Name]
	inputs := make([]kerasconfig.Tensor, len(call.Inputs))
	for i := 0; call.isConnected && i < len(inputs); i++ {
		inputs[i].Shape = s.In(i)
	}
	return call.Apply(inputs)
}

func (c calls) shapes(s *infer.Site) []tensor.Shape {
	outputs, _ := c.apply(s)
	shapes := s.Node().StoredShapes()
	for i, stored := range shapes {
		switch {
		case i < len(outputs) && outputs[i].Shape != nil:
			shapes[i] = outputs[i].Shape
		case len(stored) > 0 && stored[0] < 0 && len(s.In(0)) > 0: // as for Keras itself, that axis is the batch
			shapes[i] = slices.Concat(s.In(0)[:1], stored[1:])
		}
	}
	return shapes
}

func (c calls) cost(s *infer.Site) infer.Cost {
	switch _, work := c.apply(s); {
	case work.IsOpaque:
		return infer.Cost{Unknown: "the file does not say what it computes"}
	case work.MACs < 0:
		return infer.OpenSizes
	default:
		return infer.Cost{MACs: work.MACs}
	}
}
