package shapes

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	// unknown stands for one element of an integer tensor of which others may be known.
	unknown = math.MinInt64
	// maxValues is enough for the paddings of a tensor of the highest rank.
	maxValues = 2 * tensor.MaxRank
	// maxSteps is how far back a value is followed. Shapes are computed in a few steps.
	maxSteps = 24
)

// partial is the elements of a small integer input, some perhaps unknown, or nil if not even
// their number is known. The rule must not change them.
func (c call) partial(position int) []int64 { return c.table.value(c.input(position), 0) }

// integers is partial for an input that must be known throughout.
func (c call) integers(position int) ([]int64, bool) {
	values := c.partial(position)
	if values == nil || slices.Contains(values, unknown) {
		return nil, false
	}
	return values, true
}

func (c call) integer(position int) (int64, bool) {
	if values, known := c.integers(position); known && len(values) == 1 {
		return values[0], true
	}
	return 0, false
}

// asShape reads an input whose value is a shape. The result is the rule's to change.
func (c call) asShape(position int) tensor.Shape {
	values := c.partial(position)
	if values == nil || len(values) > tensor.MaxRank || len(c.in(position)) != 1 {
		return nil
	}
	shape := make(tensor.Shape, len(values))
	for axis, size := range values {
		shape[axis] = max(size, -1)
	}
	return shape
}

func (t *Table) value(input inline.Input, steps int) []int64 {
	count, known := t.output(input).shape.Elements()
	if !known || count > maxValues {
		return nil
	}
	values, known := t.values[input]
	if known {
		return values
	}
	if steps < maxSteps {
		values = t.compute(input, steps+1)
	}
	if values == nil || int64(len(values)) != count {
		values = slices.Repeat([]int64{unknown}, int(count))
	}
	t.values[input] = values
	return values
}

// compute evaluates the few ops that graphs build shapes with.
func (t *Table) compute(output inline.Input, steps int) []int64 {
	node := &t.flat.Nodes[output.Node]
	c := call{table: t, id: output.Node, node: node.Stored(), inputs: t.flat.InputsOf(output.Node)}
	operand := func(position int) []int64 { return t.value(c.input(position), steps) }
	if node.Role == inline.Passes {
		return operand(int(output.Output))
	}
	switch node.Op() {
	case "Const":
		return constantIntegers(c.node.Attr("value").Constant())
	case "Reshape", "ExpandDims", "Squeeze", "Enter":
		return operand(0)
	case "Cast":
		values := operand(0)
		if to := c.attr("DstT").DType(); to == tensor.Int64 || to == tensor.Int32 && !slices.ContainsFunc(values, exceedsInt32) {
			return values
		}
	case "Shape":
		values := slices.Clone(c.in(0))
		for axis, size := range values {
			if size < 0 {
				values[axis] = unknown
			}
		}
		return values
	case "Pack", "ConcatV2":
		return joinValues(c, operand)
	case "StridedSlice":
		if len(c.in(0)) == 1 && steps+1 < maxSteps {
			for position := 1; position <= 3; position++ {
				operand(position) // now, so that the steps count
			}
			return cutValues(operand(0), c.cuts())
		}
	case "Prod":
		if values := operand(0); len(c.in(0)) == 1 && values != nil && len(t.output(output).shape) == 0 {
			total := int64(1)
			for _, value := range values {
				total = product(total, value)
			}
			return []int64{sizeValue(total)}
		}
	case "Mul":
		if a, b := operand(0), operand(1); len(a) == 1 && len(b) == 1 {
			return []int64{sizeValue(product(a[0], b[0]))}
		}
	}
	return nil
}

func exceedsInt32(value int64) bool { return value != unknown && value != int64(int32(value)) }

// sizeValue is the value of a computed size, unless it is unknown or may have wrapped around.
func sizeValue(size int64) int64 {
	if size < 0 || exceedsInt32(size) {
		return unknown
	}
	return size
}

// joinValues packs scalars or concatenates vectors.
func joinValues(c call, operand func(int) []int64) (values []int64) {
	count, rank := c.count(), int64(0)
	if c.node.Op == "ConcatV2" {
		count, rank = count-1, 1
	}
	for position := 0; position < count && len(values) <= maxValues; position++ {
		part := operand(position)
		if part == nil || rankOf(c.in(position)) != rank {
			return nil
		}
		values = append(values, part...)
	}
	return values
}

func cutValues(values []int64, cuts []cut) []int64 {
	if values == nil || len(cuts) != 1 || cuts[0].addsAxis || cuts[0].standsForOthers {
		return nil
	}
	if cuts[0].dropsAxis {
		if at, ok := axisIn(len(values), cuts[0].begin); ok && !cuts[0].fromStart {
			return values[at : at+1]
		}
		return nil
	}
	first, count := cuts[0].within(int64(len(values)))
	kept := []int64{}
	for i := range count {
		kept = append(kept, values[first+i*cuts[0].stride])
	}
	return kept
}

func constantIntegers(constant graph.Constant) []int64 {
	if constant.DType != tensor.Int32 && constant.DType != tensor.Int64 {
		return nil
	}
	stored, err := constant.Tensor()
	if err != nil || stored.Len() > maxValues {
		return nil
	}
	width := constant.DType.Size()
	data, values := make([]byte, int(stored.Len())*width), make([]int64, stored.Len())
	if tensor.ReadFull(stored.Data, data, 0) != nil {
		return nil
	}
	for i := range values {
		if values[i] = int64(int32(binary.LittleEndian.Uint32(data[i*width:]))); width == 8 {
			values[i] = int64(binary.LittleEndian.Uint64(data[i*width:]))
		}
	}
	return values
}
