package infer

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// computeSized evaluates the ops that the limits of loops, and the rarer shapes, are built with. Truth is 1.
func computeSized(c call, output int, shape tensor.Shape, operand func(int) []int64) []int64 {
	count, _ := shape.Elements()
	switch op := c.node.Op; op {
	case "PlaceholderWithDefault", "EnsureShape":
		return operand(0)
	case "ZerosLike":
		return make([]int64, count)
	case "Neg":
		return combineValues(arithmetic["Sub"], []int64{0}, operand(0), false)
	case "VariableShape":
		return sizeValues(c.held(0)...)
	case "TensorListLength", "TensorArraySizeV3":
		length, _ := c.listAt(c.count() - 1)
		return sizeValues(length)
	case "ParseExample", "ParseExampleV2":
		if sparse := len(c.node.Attr("sparse_types").DTypes()); output >= 2*sparse && output < 3*sparse { // a dense shape
			return sizeValues(joined(c.in(0), tensor.Shape{-1})...)
		}
	case "StringSplit", "StringSplitV2":
		if output == 2 {
			return sizeValues(joined(c.in(0), tensor.Shape{-1})...)
		}
	case "SparseReshape":
		if output == 1 {
			return sizeValues(operand(2)...)
		}
	case "BroadcastArgs":
		return sizeValues(broadcast(c.asShape(0), c.asShape(1))...)
	case "Max", "Min", "Sum", "All", "Any":
		if values := operand(0); int64(len(values)) == count {
			return values
		} else if count == 1 && len(values) > 0 {
			total := values[:1]
			for i := 1; i < len(values); i++ {
				total = combineValues(arithmetic[reducers[op]], total, values[i:i+1], true)
			}
			return total
		}
	case "UnsortedSegmentProd": // with which TFLite joins the axes of an einsum
		values, segments, products := operand(0), operand(1), slices.Repeat([]int64{1}, int(count))
		if len(shape) != 1 || len(values) != len(segments) || slices.ContainsFunc(segments, func(at int64) bool { return at < 0 || at >= count }) {
			return nil
		}
		for i, at := range segments {
			products[at] = product(products[at], values[i])
		}
		return sizeValues(products...)
	case "Select", "SelectV2":
		return chooseValues(operand(0), operand(1), operand(2), int(count), len(shape) <= 1)
	case "Split":
		return splitValues(c, 1, output, shape, operand)
	case "SplitV":
		return splitValues(c, 0, output, shape, operand)
	case "Transpose":
		if values := operand(0); len(shape) == 2 && int64(len(values)) == count && slices.Equal(operand(1), []int64{1, 0}) {
			turned := make([]int64, count)
			for i := range count {
				turned[i] = values[i%shape[1]*shape[0]+i/shape[1]]
			}
			return turned
		}
	default:
		if holds := comparisons[op]; holds != nil {
			return combineValues(func(a, b int64) int64 { return truth(holds(a, b)) }, operand(0), operand(1), c.in(0).Equal(c.in(1)))
		}
	}
	return nil
}

// splitValues is one part of an input that is split along its first axis.
func splitValues(c call, position, output int, shape tensor.Shape, operand func(int) []int64) []int64 {
	values, whole := operand(position), c.in(position)
	if len(whole) == 0 || len(shape) == 0 || !shape[1:].Equal(whole[1:]) {
		return nil
	}
	for index := int32(0); ; index++ {
		count, isKnown := c.table.output(inline.Input{Node: c.id, Output: index}).shape.Elements()
		switch {
		case !isKnown || count > int64(len(values)):
			return nil
		case int(index) == output:
			return values[:count]
		}
		values = values[count:]
	}
}

var reducers = map[string]string{"Max": "Maximum", "Min": "Minimum", "Sum": "Add", "All": "Minimum", "Any": "Maximum"}

var comparisons = map[string]func(a, b int64) bool{
	"Less":         func(a, b int64) bool { return a < b },
	"LessEqual":    func(a, b int64) bool { return a <= b },
	"Greater":      func(a, b int64) bool { return a > b },
	"GreaterEqual": func(a, b int64) bool { return a >= b },
	"Equal":        func(a, b int64) bool { return a == b },
	"NotEqual":     func(a, b int64) bool { return a != b },
	"LogicalAnd":   func(a, b int64) bool { return a != 0 && b != 0 },
	"LogicalOr":    func(a, b int64) bool { return a != 0 || b != 0 },
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func chooseValues(conditions, yes, no []int64, count int, isFlat bool) []int64 {
	if !isFlat || len(conditions) == 0 || len(yes) == 0 || len(no) == 0 {
		return nil
	}
	values := make([]int64, count)
	for i := range values {
		switch conditions[i%len(conditions)] {
		case unknown:
			values[i] = unknown
		case 0:
			values[i] = no[i%len(no)]
		default:
			values[i] = yes[i%len(yes)]
		}
	}
	return values
}
