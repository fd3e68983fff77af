package call

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// nodeOutputs is what the graph stores about the outputs of a top-level node.
type nodeOutputs struct {
	slots  []graph.Slot // nil if the node or its op is unknown
	shapes []tensor.Shape
}

func (p *paths) outputsOf(name string) nodeOutputs {
	outputs, ok := p.outputs[name]
	if node := p.graph.Node(name); !ok && node != nil {
		outputs = nodeOutputs{p.graph.OutputSlots(node), node.StoredShapes()}
		if outputs.shapes == nil && strings.HasPrefix(node.Op, "Placeholder") {
			outputs.shapes = node.Attr("shape").Shapes()
		}
		p.outputs[name] = outputs
	}
	return outputs
}

// declared gives a dense port's type and shape. Old signatures often leave them out or have them
// wrong, so the graph decides where the two disagree.
func (p *paths) declared(port savedmodel.Port) (tensor.DType, tensor.Shape) {
	dtype, shape := port.DType.Base(), port.Shape
	name, index := graph.SplitTensorName(port.Tensor)
	outputs := p.outputsOf(name)
	if index < len(outputs.slots) && outputs.slots[index].DType != tensor.Invalid {
		dtype = outputs.slots[index].DType.Base()
	}
	var stored tensor.Shape
	if index < len(outputs.shapes) {
		stored = outputs.shapes[index]
	}
	switch {
	case p.graph.Producer < 22 && len(stored) == 0 && len(shape) == 0:
		return dtype, nil // in those graphs, an empty shape means any shape
	case stored != nil && (shape == nil || len(shape) != len(stored)):
		return dtype, stored
	}
	return dtype, shape
}

// yieldsNothing reports whether a node is one like NoOp, which a signature may name as an output.
func (p *paths) yieldsNothing(name string) bool {
	slots := p.outputsOf(name).slots
	return slots != nil && len(slots) == 0
}
