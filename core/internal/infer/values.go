package infer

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
	maxSteps      = 24
	maxSizedSteps = 256
)

// partial is the elements of a small integer input, some perhaps unknown, or nil if not even
// their number is known. The rule must not change them.
func (c call) partial(position int) []int64 { return c.operand(position, 0) }

func (c call) operand(position, steps int) []int64 {
	if c.node.site != nil {
		return c.node.site.Input(position).Values
	}
	return c.table.value(c.input(position), steps)
}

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

// scalar is integer for an input that must have no axes.
func (c call) scalar(position int) (int64, bool) {
	c.withRank(position, 0)
	return c.integer(position)
}

// constant is scalar for the ops that check the rank only of an input whose value is known.
func (c call) constant(position int) (int64, bool) {
	if _, known := c.integers(position); !known {
		return 0, false
	}
	return c.scalar(position)
}

// size reads a scalar input that must not be negative. It is -1 if that is unknown.
func (c call) size(position int) int64 {
	size, known := c.constant(position)
	if known && size < 0 {
		c.fail("input %d is a size, but its value is %d", position, size)
	}
	if !known || size < 0 {
		return -1
	}
	return size
}

// asShape reads an input whose value is a shape. The result is the rule's to change.
func (c call) asShape(position int) tensor.Shape {
	c.withRank(position, 1)
	values := c.partial(position)
	if values == nil || len(values) > tensor.MaxRank || len(c.in(position)) != 1 {
		return nil
	}
	shape := make(tensor.Shape, len(values))
	for axis, size := range values {
		if shape[axis] = max(size, -1); size < -1 && size != unknown {
			c.fail("input %d is a shape, but holds the size %d", position, size)
		}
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
	if steps < t.maxSteps {
		values = t.compute(input, steps+1)
	}
	if values == nil || int64(len(values)) != count {
		values = slices.Repeat([]int64{unknown}, int(count))
	}
	t.values[input] = values
	return values
}

// compute evaluates the ops that graphs build shapes with.
func (t *Table) compute(output inline.Input, steps int) []int64 {
	node, c := &t.flat.Nodes[output.Node], t.callOf(output.Node)
	operand := func(position int) []int64 { return c.operand(position, steps) }
	if node.Role == inline.Passes {
		return operand(int(output.Output))
	}
	shape := t.output(output).shape
	if node.Role == inline.Constant {
		return constantIntegers(c.node.Attr("value").Constant())
	}
	if node.Kind != inline.Op {
		return nil
	}
	if c.node.site == nil && c.graph().IsBuilt {
		if own := RulesOf(c.graph(), c.node.Op); own.Values != nil && t.sizing != nil {
			return own.Values(t.site(c.id, own))
		}
		return nil
	}
	switch op := c.node.Op; op {
	case "Reshape", "ExpandDims", "Squeeze", "Enter":
		return operand(0)
	case "Cast":
		values := operand(0)
		if t.sizing != nil && slices.Contains(values, unknown) {
			if whole := t.truncated(c.input(0), steps); whole != nil {
				values = whole
			}
		}
		if to := c.attr("DstT").DType(); to == tensor.Int64 || to == tensor.Int32 && !slices.ContainsFunc(values, exceedsInt32) {
			return values
		}
	case "Shape", "ShapeN":
		return sizeValues(c.in(int(output.Output))...)
	case "Rank":
		return sizeValues(rankOf(c.in(0)))
	case "Size":
		if count, known := c.in(0).Elements(); known {
			return sizeValues(count)
		}
	case "Pack", "ConcatV2":
		return joinValues(c, operand)
	case "Unpack":
		if values := operand(0); len(c.in(0)) == 1 && int(output.Output) < len(values) {
			return values[output.Output:][:1]
		}
	case "StridedSlice":
		if steps+1 < t.maxSteps {
			for position := 1; position <= 3; position++ {
				operand(position) // now, so that the steps count
			}
			return cutValues(operand(0), c.in(0), c.cuts())
		}
	case "Slice":
		values, begin := operand(0), operand(1)
		if len(c.in(0)) == 1 && len(shape) == 1 && len(begin) == 1 && begin[0] >= 0 && begin[0] <= int64(len(values))-shape[0] {
			return values[begin[0]:][:shape[0]]
		}
	case "GatherV2", "Gather":
		if len(c.in(0)) == 1 {
			return pickValues(operand(0), operand(1))
		}
	case "Prod":
		if values := operand(0); len(c.in(0)) == 1 && values != nil && (len(shape) == 0 || len(values) != 1) && len(operand(1)) > 0 {
			total := int64(1)
			for _, value := range values {
				total = product(total, value)
			}
			return sizeValues(total)
		}
	case "Range", "Fill":
		return progression(op, shape, operand)
	default:
		if combine := arithmetic[op]; combine != nil {
			return combineValues(combine, operand(0), operand(1), c.in(0).Equal(c.in(1)))
		} else if t.sizing != nil {
			return computeSized(c, int(output.Output), shape, operand)
		}
	}
	return nil
}

func exceedsInt32(value int64) bool { return value != unknown && value != int64(int32(value)) }

// sizeValues are the values of sizes, but for those that are unknown or may have wrapped around.
func sizeValues(sizes ...int64) []int64 {
	values := slices.Clone(sizes)
	for i, size := range values {
		if size < 0 || exceedsInt32(size) {
			values[i] = unknown
		}
	}
	return values
}

// joinValues packs or concatenates along the first axis.
func joinValues(c call, operand func(int) []int64) []int64 {
	count, axis, rank := c.count(), []int64{c.node.Attr("axis").Int()}, len(c.in(0))+1
	if c.node.Op == "ConcatV2" {
		count, axis, rank = count-1, operand(count-1), rank-1
	}
	if len(axis) != 1 || axis[0] != 0 && axis[0] != int64(-rank) {
		return nil
	}
	values := []int64{}
	for position := 0; position < count && len(values) <= maxValues; position++ {
		part := operand(position)
		if part == nil {
			return nil
		}
		values = append(values, part...)
	}
	return values
}

// cutValues slices the leading axes.
func cutValues(values []int64, shape tensor.Shape, cuts []cut) []int64 {
	if len(values) == 0 || cuts == nil || len(cuts) > len(shape) {
		return nil
	}
	for axis, cut := range cuts {
		first, count := cut.within(shape[axis])
		if at, ok := axisIn(int(shape[axis]), cut.begin); cut.dropsAxis {
			if first, count = int64(at), 1; !ok || cut.fromStart {
				return nil
			}
		}
		if cut.addsAxis || cut.standsForOthers || count < 0 {
			return nil
		}
		width, _ := shape[axis+1:].Elements()
		kept := []int64{}
		for row := range slices.Chunk(values, int(shape[axis]*width)) {
			for i := range count {
				kept = append(kept, row[(first+i*cut.stride)*width:][:width]...)
			}
		}
		values = kept
	}
	return values
}

func pickValues(values, indexes []int64) []int64 {
	picked := make([]int64, len(indexes))
	for i, index := range indexes {
		if picked[i] = unknown; index >= 0 && index < int64(len(values)) {
			picked[i] = values[index]
		}
	}
	return picked
}

// progression evaluates a Range, or a Fill as one with no step.
func progression(op string, shape tensor.Shape, operand func(int) []int64) (values []int64) {
	first, step := operand(1), []int64{0}
	if op == "Range" {
		first, step = operand(0), operand(2)
	}
	if len(first) != 1 || len(step) != 1 || !isSmall(first[0]) || !isSmall(step[0]) {
		return nil
	}
	count, _ := shape.Elements()
	for i := range count {
		values = append(values, first[0]+i*step[0])
	}
	return values
}

func isSmall(value int64) bool { return value == int64(int32(value)) }

var arithmetic = map[string]func(a, b int64) int64{
	"Add": add, "AddV2": add, "FloorDiv": floorDiv,
	"Sub":     func(a, b int64) int64 { return a - b },
	"Mul":     func(a, b int64) int64 { return a * b },
	"Maximum": func(a, b int64) int64 { return max(a, b) },
	"Minimum": func(a, b int64) int64 { return min(a, b) },
	"FloorMod": func(a, b int64) int64 {
		if b == 0 {
			return unknown
		}
		return a - floorDiv(a, b)*b
	},
}

func add(a, b int64) int64 { return a + b }

func floorDiv(a, b int64) int64 {
	switch {
	case b == 0:
		return unknown
	case a%b != 0 && (a < 0) != (b < 0):
		return a/b - 1
	}
	return a / b
}

// combineValues works on operands of one shape, or of which one has a single element.
func combineValues(combine func(a, b int64) int64, a, b []int64, sameShape bool) []int64 {
	if len(a) == 0 || len(b) == 0 || !sameShape && len(a) > 1 && len(b) > 1 {
		return nil
	}
	values := make([]int64, max(len(a), len(b)))
	for i := range values {
		values[i] = unknown
		if x, y := a[i%len(a)], b[i%len(b)]; isSmall(x) && isSmall(y) && isSmall(combine(x, y)) {
			values[i] = combine(x, y)
		}
	}
	return values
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
