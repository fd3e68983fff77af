package infer

import (
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Sizes that pass through real numbers, as in cast(ceil(cast(height) * 0.5)).

// truncated is the values of a real tensor as a Cast to an integer gives them, or nil.
func (t *Table) truncated(input inline.Input, steps int) (values []int64) {
	for _, x := range t.reals(input, steps, 0) {
		if !(math.Abs(x) <= math.MaxInt32) {
			return nil
		}
		values = append(values, int64(x))
	}
	return values
}

var realOps = map[string]func(a, b float64) float64{
	"Floor": func(a, _ float64) float64 { return math.Floor(a) }, "Ceil": func(a, _ float64) float64 { return math.Ceil(a) },
	"Round": func(a, _ float64) float64 { return math.RoundToEven(a) }, "Sqrt": func(a, _ float64) float64 { return math.Sqrt(a) },
	"Add": func(a, b float64) float64 { return a + b }, "AddV2": func(a, b float64) float64 { return a + b },
	"Sub": func(a, b float64) float64 { return a - b }, "Mul": func(a, b float64) float64 { return a * b },
	"Div": func(a, b float64) float64 { return a / b }, "RealDiv": func(a, b float64) float64 { return a / b },
	"Maximum": math.Max, "Minimum": math.Min,
}

// reals evaluates a scalar or a short vector, rounding each step as its type does.
func (t *Table) reals(input inline.Input, steps, depth int) (values []float64) {
	const maxDepth = 8
	shape := t.output(input).shape
	count, isKnown := shape.Elements()
	if !isKnown || len(shape) > 1 || count > tensor.MaxRank || depth > maxDepth {
		return nil
	}
	node, c := &t.flat.Nodes[input.Node], t.callOf(input.Node)
	dtype := t.dtype(node, int(input.Output))
	operand := func(position int) []float64 { return t.reals(c.input(position), steps, depth+1) }
	switch compute := realOps[c.node.Op]; {
	case dtype == tensor.Int32 || dtype == tensor.Int64:
		if integers := t.value(input, steps); !slices.Contains(integers, unknown) {
			for _, integer := range integers {
				values = append(values, float64(integer))
			}
		}
	case dtype != tensor.Float32 && dtype != tensor.Float64:
	case node.Role == inline.Constant:
		values = constantReals(c)
	case node.Role == inline.Passes || c.node.Op == "Cast":
		values = operand(int(input.Output))
	case compute != nil:
		a, b := operand(0), []float64{0}
		if c.count() > 1 {
			b = operand(1)
		}
		for i := 0; len(a) > 0 && len(b) > 0 && i < int(count); i++ {
			values = append(values, compute(a[i%len(a)], b[i%len(b)]))
		}
	}
	for i := 0; dtype == tensor.Float32 && i < len(values); i++ {
		values[i] = float64(float32(values[i]))
	}
	return values
}

func constantReals(c call) (values []float64) {
	stored, err := c.node.Attr("value").Constant().Tensor()
	if err != nil || stored.Len() > tensor.MaxRank {
		return nil
	}
	read, _ := stored.Values(0, int(stored.Len()), 0)
	for _, value := range read {
		values = append(values, value.Float())
	}
	return values
}
