package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// stored reads the shapes that the file caches for a node's outputs.
func (t *Table) stored(node *inline.Node) []tensor.Shape {
	switch node.Kind {
	case inline.Op:
		return node.Stored().StoredShapes()
	case inline.Fed:
		return []tensor.Shape{at(node.Stored().StoredShapes(), int(node.Port))}
	case inline.Start, inline.Done:
		return nil
	}
	key := seam{node.Frame, node.Kind == inline.Result}
	shapes, known := t.seams[key]
	if !known {
		if key.results {
			shapes = node.Frame.Caller().StoredShapes()
		} else {
			shapes = argumentShapes(node.Frame.Body.Function)
		}
		t.seams[key] = shapes
	}
	return []tensor.Shape{at(shapes, int(node.Index))}
}

func argumentShapes(function *graph.Function) []tensor.Shape {
	shapes := function.Attr("_input_shapes").Shapes()
	if len(shapes) != len(function.Signature.Inputs) {
		shapes = make([]tensor.Shape, len(function.Signature.Inputs))
		for i, attrs := range function.ArgumentAttrs() {
			if found := slices.IndexFunc(attrs, func(attr graph.Attr) bool { return attr.Name == "_output_shapes" }); found >= 0 {
				shapes[i] = attrs[found].Shape()
			}
		}
	}
	for i := range shapes {
		if function.Signature.Inputs[i].DType == tensor.Resource {
			shapes[i] = nil // releases differ on whether this is the handle's shape or the variable's
		}
	}
	return shapes
}

func (t *Table) dtype(node *inline.Node, index int) tensor.DType {
	switch node.Kind {
	case inline.Parameter, inline.Argument:
		return node.Frame.Body.Function.Signature.Inputs[node.Index].DType
	case inline.Result:
		return node.Frame.Body.Function.Signature.Outputs[node.Index].DType
	case inline.Start, inline.Done:
		return tensor.Invalid
	}
	stored, g := node.Stored(), node.Frame.Body.Graph()
	slots, known := t.slots[stored]
	if !known {
		if slots = g.OutputSlots(stored); len(slots) > 1 {
			t.slots[stored] = slots
		}
	}
	if index += int(node.Port); index < len(slots) {
		return slots[index].DType
	}
	return tensor.Invalid
}
