package call

import (
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A part is one of the tensors that make up a sparse or ragged value. Zeros would not do for
// these, since the parts must agree with each other.
type part struct {
	layout, name string
	shape        tensor.Shape
	values       []int64 // nil for zeros
}

// sparseParts describes a sparse tensor that has one value, at its origin.
func sparseParts(shape tensor.Shape) []part {
	if shape == nil {
		shape = tensor.Shape{1}
	}
	rank, count := int64(len(shape)), int64(1)
	if slices.Contains(shape, 0) {
		count = 0
	}
	return []part{
		{"sparse", "indices", tensor.Shape{count, rank}, nil},
		{"sparse", "values", tensor.Shape{count}, nil},
		{"sparse", "dense_shape", tensor.Shape{rank}, concrete(shape)},
	}
}

// raggedParts describes a ragged tensor whose rows all have the same length.
func raggedParts(shape tensor.Shape, raggedRank int64) []part {
	const maxRows = 1 << 16
	if raggedRank < 1 || raggedRank >= tensor.MaxRank {
		return nil
	}
	if shape = concrete(shape); int64(len(shape)) <= raggedRank {
		shape = slices.Repeat(tensor.Shape{1}, int(raggedRank)+1)
	}
	parts := []part{{layout: "ragged", name: "values"}}
	rows := shape[0]
	for level, length := range shape[1 : raggedRank+1] {
		if rows > maxRows || length > maxRows {
			return nil
		}
		splits := part{"ragged", "row_splits", tensor.Shape{rows + 1}, make([]int64, rows+1)}
		if raggedRank > 1 {
			splits.name += "_" + strconv.Itoa(level)
		}
		for row := range splits.values {
			splits.values[row] = int64(row) * length
		}
		parts, rows = append(parts, splits), rows*length
	}
	parts[0].shape = append(tensor.Shape{rows}, shape[raggedRank+1:]...)
	return parts
}

// specParts is nil for a type spec that is neither sparse nor ragged.
func specParts(spec objects.Value) []part {
	if len(spec.Items) != 1 {
		return nil
	}
	switch state := spec.Items[0].Items; {
	case spec.Class == "SPARSE_TENSOR_SPEC" && len(state) > 1:
		return sparseParts(state[0].Shape)
	case spec.Class == "RAGGED_TENSOR_SPEC" && len(state) > 2:
		return raggedParts(state[0].Shape, state[2].Int)
	}
	return nil
}

// partsOf describes each of a port's components, or is nil if their meaning is not known.
func partsOf(port savedmodel.Port) []part {
	if port.Encoding == savedmodel.Sparse {
		return sparseParts(port.Shape)
	}
	if parts := specParts(port.TypeSpec); len(parts) == len(port.Components) {
		return parts
	}
	return nil
}

// Components returns the dense tensors of a sparse or composite port. Their keys say what they
// are where that is known, such as "row_splits", and are else their positions.
func Components(port savedmodel.Port) []savedmodel.Port {
	var components []savedmodel.Port
	parts := partsOf(port)
	for i, component := range port.Components {
		if parts != nil {
			component.Key = parts[i].name
		}
		if component.Encoding == savedmodel.Dense {
			components = append(components, component)
			continue
		}
		for _, inner := range Components(component) {
			inner.Key = component.Key + "." + inner.Key
			components = append(components, inner)
		}
	}
	return components
}

// TypeOf spells a port's type and shape for people, such as "ragged int32" and "[-1, -1]".
func TypeOf(port savedmodel.Port) (dtype, shape string) {
	switch parts := partsOf(port); {
	case port.Encoding == savedmodel.Dense && port.DType == tensor.Invalid:
		return "unknown", port.Shape.String()
	case port.Encoding == savedmodel.Dense:
		return port.DType.String(), port.Shape.String()
	case port.Encoding == savedmodel.Sparse:
		return "sparse " + port.DType.String(), port.Shape.String()
	case parts != nil:
		state := port.TypeSpec.Items[0].Items
		return parts[0].layout + " " + state[1].DType.String(), state[0].Shape.String()
	}
	return port.TypeSpec.TypeName(), ""
}
