package runs

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A scalar is the value that a tensor has on every call, if that is known. True is 1.
type scalar struct {
	number float64
	known  bool
}

// scalar follows a switch or a rate, such as is_training or 1 - keep_prob, back to constants and defaults.
func (r *run) scalar(v value) scalar { return r.follow(v, 0) }

func (r *run) follow(v value, depth int) scalar {
	const maxDepth = 64
	found, seen := r.scalars[v]
	if !seen && depth < maxDepth {
		r.scalars[v] = scalar{} // for a cycle that comes back to it
		found = r.compute(v, depth+1)
		r.scalars[v] = found
	}
	return found
}

func (r *run) compute(v value, depth int) scalar {
	operand := func(position int) scalar { return r.follow(input(v.at(), position), depth) }
	switch r.op(v) {
	case "Const":
		if numbers := constantNumbers(v.at().Node(), 1); len(numbers) == 1 {
			return scalar{numbers[0], true}
		}
	case "PlaceholderWithDefault", "Squeeze":
		return operand(0)
	case "Cast":
		if from := operand(0); from.number == 0 || from.number == 1 || v.at().Node().Attr("DstT").DType().Class() == tensor.ClassFloat {
			return from
		}
	case "ZerosLike":
		return scalar{0, true}
	case "LogicalNot":
		return scalar{1 - operand(0).number, operand(0).known}
	case "Sub":
		return scalar{operand(0).number - operand(1).number, operand(0).known && operand(1).known}
	default:
		var found scalar
		for i, from := range r.passedFrom(v) {
			other := r.follow(from, depth)
			if !other.known || i > 0 && other != found {
				return scalar{}
			}
			found = other
		}
		return found
	}
	return scalar{}
}

// constantNumbers is nil for a Const that has more values than limit, or other things than numbers.
func constantNumbers(node *graph.Node, limit int) (numbers []float64) {
	stored, err := node.Attr("value").Constant().Tensor()
	if err != nil || stored.Len() > int64(limit) || stored.DType == tensor.String {
		return nil
	}
	values, _ := stored.Values(0, limit, 0) // a constant that cannot be read is a fault of its own
	for _, value := range values {
		numbers = append(numbers, value.Float())
	}
	return numbers
}
