package fold

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// An operation is defined on floats, on integers, or on both.
type operation struct {
	floats func(a, b float64) float64
	ints   func(a, b int64) int64
}

func (o operation) isDefined() bool { return o.floats != nil || o.ints != nil }

func onFloats(function func(float64) float64) operation {
	return operation{floats: func(a, _ float64) float64 { return function(a) }}
}

var unaries = map[string]operation{
	"Neg":        {func(a, _ float64) float64 { return -a }, func(a, _ int64) int64 { return -a }},
	"Abs":        {func(a, _ float64) float64 { return math.Abs(a) }, func(a, _ int64) int64 { return max(a, -a) }},
	"Square":     {func(a, _ float64) float64 { return a * a }, func(a, _ int64) int64 { return a * a }},
	"Relu":       {func(a, _ float64) float64 { return max(a, 0) }, func(a, _ int64) int64 { return max(a, 0) }},
	"LogicalNot": {ints: func(a, _ int64) int64 { return 1 - a }},
	"Sqrt":       onFloats(math.Sqrt), "Exp": onFloats(math.Exp), "Log": onFloats(math.Log), "Tanh": onFloats(math.Tanh),
	"Sin": onFloats(math.Sin), "Cos": onFloats(math.Cos),
	"Floor": onFloats(math.Floor), "Ceil": onFloats(math.Ceil), "Round": onFloats(math.RoundToEven),
	"Rsqrt":      onFloats(func(a float64) float64 { return 1 / math.Sqrt(a) }),
	"Reciprocal": onFloats(func(a float64) float64 { return 1 / a }),
	"Sigmoid":    onFloats(func(a float64) float64 { return 1 / (1 + math.Exp(-a)) }),
}

var (
	add      = operation{func(a, b float64) float64 { return a + b }, func(a, b int64) int64 { return a + b }}
	multiply = operation{func(a, b float64) float64 { return a * b }, func(a, b int64) int64 { return a * b }}
	larger   = operation{math.Max, func(a, b int64) int64 { return max(a, b) }}
	smaller  = operation{math.Min, func(a, b int64) int64 { return min(a, b) }}
)

var binaries = map[string]operation{
	"Add": add, "AddV2": add, "Mul": multiply, "Maximum": larger, "Minimum": smaller, "LogicalOr": larger, "LogicalAnd": smaller,
	"Sub":               {func(a, b float64) float64 { return a - b }, func(a, b int64) int64 { return a - b }},
	"SquaredDifference": {func(a, b float64) float64 { return (a - b) * (a - b) }, func(a, b int64) int64 { return (a - b) * (a - b) }},
	"RealDiv":           {floats: func(a, b float64) float64 { return a / b }},
	"Pow":               {floats: math.Pow},
	"FloorDiv":          {ints: func(a, b int64) int64 { return (a - floorMod(a, b)) / b }},
	"FloorMod":          {ints: floorMod},
}

func floorMod(a, b int64) int64 {
	if rest := a % b; rest == 0 || (rest < 0) == (b < 0) {
		return rest
	}
	return a%b + b
}

func unary(c Call) []Array { return unaries[c.Op].apply(c.Inputs[0], c.Inputs[0]) }

func combine(c Call) []Array {
	operands := c.broadcast(c.Inputs[:2]...)
	if operands == nil {
		return nil
	}
	if (c.Op == "FloorDiv" || c.Op == "FloorMod") && slices.Contains(operands[1].ints(), 0) {
		return nil
	}
	return binaries[c.Op].apply(operands[0], operands[1])
}

// apply takes operands of one shape.
func (o operation) apply(a, b Array) []Array {
	switch {
	case a.DType != b.DType:
	case isFloat(a.DType) && o.floats != nil:
		return fromFloats(a.DType, a.Shape, pairwise(a.floats(), b.floats(), o.floats))
	case isInteger(a.DType) && o.ints != nil:
		return fromInts(a.DType, a.Shape, pairwise(a.ints(), b.ints(), o.ints))
	}
	return nil
}

// pairwise overwrites a.
func pairwise[T any](a, b []T, join func(a, b T) T) []T {
	for i := range a {
		a[i] = join(a[i], b[i])
	}
	return a
}

// comparisons list the results of cmp.Compare for which each holds.
var comparisons = map[string][]int{
	"Less": {-1}, "LessEqual": {-1, 0}, "Equal": {0}, "NotEqual": {-1, 1}, "GreaterEqual": {0, 1}, "Greater": {1},
}

func comparison(c Call) []Array {
	operands, holds := c.broadcast(c.Inputs[:2]...), comparisons[c.Op]
	if operands == nil || operands[0].DType != operands[1].DType {
		return nil
	}
	a, b := operands[0], operands[1]
	switch {
	case isInteger(a.DType):
		return fromInts(tensor.Bool, a.Shape, pairwise(a.ints(), b.ints(), func(a, b int64) int64 { return bit(slices.Contains(holds, cmp.Compare(a, b))) }))
	case !isFloat(a.DType):
		return nil
	}
	results, others := make([]int64, a.len()), b.floats()
	for i, value := range a.floats() {
		if results[i] = bit(slices.Contains(holds, cmp.Compare(value, others[i]))); math.IsNaN(value) || math.IsNaN(others[i]) {
			results[i] = bit(c.Op == "NotEqual")
		}
	}
	return fromInts(tensor.Bool, a.Shape, results)
}

var reductions = map[string]operation{"Sum": add, "Mean": add, "Prod": multiply, "Max": larger, "Min": smaller, "Any": larger, "All": smaller}

func reduce(c Call) []Array {
	input, axes := c.Inputs[0], c.integers(1)
	isReduced := axisSet(axes, len(input.Shape))
	if axes == nil || isReduced == nil || input.len() == 0 {
		return nil
	}
	kept, shape := slices.Clone(input.Shape), tensor.Shape{}
	for axis := range kept {
		if isReduced[axis] {
			kept[axis] = 1
		}
		if !isReduced[axis] || c.Attr("keep_dims").Bool() {
			shape = append(shape, kept[axis])
		}
	}
	if isInteger(input.DType) && c.Op != "Mean" {
		return fromInts(input.DType, shape, accumulate(input.ints(), input.Shape, kept, reductions[c.Op].ints))
	}
	if !isFloat(input.DType) {
		return nil
	}
	totals := accumulate(input.floats(), input.Shape, kept, reductions[c.Op].floats)
	for i := range totals {
		if c.Op == "Mean" {
			totals[i] /= float64(input.len() / int64(len(totals)))
		}
	}
	return fromFloats(input.DType, shape, totals)
}

func accumulate[T any](values []T, shape, kept tensor.Shape, join func(a, b T) T) (totals []T) {
	for position, offset := range offsets(shape, stridesIn(kept, len(kept))) {
		if offset == int64(len(totals)) { // the totals are first met in order
			totals = append(totals, values[position])
		} else {
			totals[offset] = join(totals[offset], values[position])
		}
	}
	return totals
}

var others = map[string]rule{"Cast": {1, cast}, "Range": {3, count}, "MatMul": {2, matMul}, "Select": {3, choose}, "SelectV2": {3, choose}}

// count is Range on integers. On floats, TensorFlow's releases round differently.
func count(c Call) []Array {
	bounds := slices.Concat(c.integers(0), c.integers(1), c.integers(2))
	if len(bounds) != 3 || bounds[2] == 0 || slices.ContainsFunc(bounds, func(n int64) bool { return n != int64(int32(n)) }) {
		return nil
	}
	steps := float64(bounds[1]-bounds[0]) / float64(bounds[2])
	shape := tensor.Shape{int64(math.Ceil(steps))}
	if steps < 0 || !c.fits(c.Inputs[0].DType, shape) {
		return nil
	}
	values := make([]int64, shape[0])
	for i := range values {
		values[i] = bounds[0] + int64(i)*bounds[2]
	}
	return fromInts(c.Inputs[0].DType, shape, values)
}

func matMul(c Call) []Array {
	const maxProducts = 1 << 28 // about a second
	sides := slices.Clone(c.Inputs[:2])
	for i, name := range []string{"transpose_a", "transpose_b"} {
		if len(sides[i].Shape) != 2 || !isFloat(sides[i].DType) {
			return nil
		}
		if c.Attr(name).Bool() {
			sides[i] = sides[i].transposed([]int64{1, 0})
		}
	}
	rows, inner, columns := sides[0].Shape[0], sides[0].Shape[1], sides[1].Shape[1]
	if inner != sides[1].Shape[0] || inner == 0 || !c.fits(sides[0].DType, tensor.Shape{rows, columns}) || rows*columns > maxProducts/inner {
		return nil
	}
	right, product := sides[1].floats(), make([]float64, rows*columns)
	for i, factor := range sides[0].floats() {
		row := product[int64(i)/inner*columns:][:columns]
		for column, value := range right[int64(i)%inner*columns:][:columns] {
			row[column] += factor * value
		}
	}
	return fromFloats(sides[0].DType, tensor.Shape{rows, columns}, product)
}

func choose(c Call) []Array {
	operands := slices.Clone(c.Inputs[:3])
	if c.Op == "Select" { // which lines the condition up with the first axes
		for condition := &operands[0]; len(condition.Shape) < len(operands[1].Shape); {
			condition.Shape = append(slices.Clip(condition.Shape), 1)
		}
	}
	if operands = c.broadcast(operands...); operands == nil || operands[0].DType != tensor.Bool || operands[1].DType != operands[2].DType {
		return nil
	}
	result, width := operands[2], operands[2].DType.Size()
	result.Data = slices.Clone(result.Data)
	for i, holds := range operands[0].Data {
		if holds != 0 {
			copy(result.Data[i*width:], operands[1].Data[i*width:][:width])
		}
	}
	return []Array{result}
}
