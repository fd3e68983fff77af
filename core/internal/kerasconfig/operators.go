package kerasconfig

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules of the common functions that Keras lists among the layers. Any other gives unknown shapes.

type operator struct {
	rule  func(*step)
	group Group
}

// operators has each under its names in keras.ops, in TensorFlow and in a GraphDef: in small letters, without "_".
var operators = sync.OnceValue(func() map[string]operator {
	all := map[string]operator{}
	add := func(group Group, rule func(*step), names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = operator{rule, group}
		}
	}
	add(ArithmeticGroup, elementwise, `add addv2 subtract sub multiply mul divide truediv truedivide realdiv div floordiv floordivide mod floormod
		pow power maximum minimum squareddifference dividenonan where selectv2 logicaland logicalor logicalxor`)
	add(ArithmeticGroup, comparison, "equal eq notequal ne greater greaterequal less lessequal")
	add(ArithmeticGroup, sameShape, `abs absolute negative neg sqrt rsqrt square exp expm1 log log1p log2 log10 sin cos tan erf floor ceil round sign
		reciprocal clip clipbyvalue logicalnot cumsum cumprod identity stopgradient zeroslike oneslike converttotensor flip reverse roll l2normalize normalize`)
	add(ActivationGroup, sameShape, "relu relu6 leakyrelu elu selu gelu silu swish sigmoid hardsigmoid hardsilu tanh softmax logsoftmax softplus softsign")
	add(PoolingGroup, reduction, "sum mean max min amax amin prod all any var variance std logsumexp norm argmax argmin")
	add(LinearGroup, matrixProduct, "matmul batchmatmulv2")
	add(LinearGroup, einsum, "einsum")
	add(ShapeGroup, cast, "cast")
	add(ShapeGroup, getItem, "getitem slicingoplambda")
	add(ShapeGroup, resizeImage, "resize")
	add(ShapeGroup, transpose, "transpose swapaxes")
	add(ShapeGroup, split, "split unstack")
	add(ShapeGroup, func(s *step) { s.passes(concatenated(s.merged(), s.argument(len(s.merged()), "axis").Int(0))) }, "concat concatv2 concatenate")
	add(ShapeGroup, func(s *step) { s.passes(withAxis(s.input(), s.argument(1, "axis").Int(0), int64(len(s.merged())))) }, "stack")
	add(ShapeGroup, func(s *step) { s.passes(withAxis(s.input(), s.argument(1, "axis").Int(maxAxis), 1)) }, "expanddims")
	add(ShapeGroup, func(s *step) { s.passes(reshaped(s.input(), s.argument(1, "newshape", "shape").Shape())) }, "reshape")
	add(ShapeGroup, func(s *step) { s.givesAs(tensor.Int32, tensor.Shape{int64(len(s.input()))}) }, "shape")
	add(ShapeGroup, squeeze, "squeeze")
	add(ShapeGroup, tile, "tile")
	add(ShapeGroup, pad, "pad")
	return all
})

func operatorKey(function string) string {
	name := strings.ToLower(strings.ReplaceAll(function[strings.LastIndexByte(function, '.')+1:], "_", ""))
	return strings.TrimPrefix(name, "reduce")
}

func operatorRule(function string) func(*step) { return operators()[operatorKey(function)].rule }

// OperatorGroup is the kind of work that the Function of an Operator does.
func OperatorGroup(function string) Group { return operators()[operatorKey(function)].group }

func (s *step) applyOperator() {
	if rule := operatorRule(s.layer.Function()); rule != nil && len(s.inputs) > 0 {
		rule(s)
	} else {
		s.work.IsOpaque = multipliesMatrices(s.layer.Function())
	}
}

func (s *step) is(name string) bool { return operatorKey(s.layer.Function()) == name }

// argument is a constant, wherever the release has put it.
func (s *step) argument(position int, names ...string) Value {
	candidates := []Value{s.call.Keywords.Get(names...), s.config.Get(names...), s.config.Get("constants").Get(strconv.Itoa(position))}
	if position < len(s.call.Constants) {
		candidates = append(candidates, s.call.Constants[position])
	}
	for _, name := range names {
		candidates = append(candidates, s.config.Get("node_def").Get("attr").Get(name).Get("b"))
	}
	for _, candidate := range candidates {
		if candidate.IsSet() {
			return candidate
		}
	}
	return Value{}
}

// passes adds an output of the type of the last input, which for "where" is not the condition.
func (s *step) passes(shape tensor.Shape) {
	input := s.inputs[0]
	if s.is("where") {
		input = s.inputs[len(s.inputs)-1]
	}
	s.givesAs(input.DType, shape)
}

func sameShape(s *step) { s.passes(s.input()) }

func cast(s *step) { s.givesAs(dtypeNamed(s.argument(1, "dtype").Text()), s.input()) }

func shapeOfConstant(constant Value) tensor.Shape {
	shape := tensor.Shape{}
	for ; constant.IsList(); constant = constant.At(0) {
		shape = append(shape, 0)
		for range constant.Items() {
			shape[len(shape)-1]++
		}
	}
	return shape
}

func elementwise(s *step) {
	shape := tensor.Shape{}
	for _, input := range s.inputs {
		shape = broadcast(shape, input.Shape)
	}
	for position, names := range [][]string{{"x", "x1"}, {"y", "x2"}} {
		isTensor := slices.ContainsFunc(s.call.Inputs, func(a Argument) bool { return slices.Contains(names, a.Keyword) })
		if !isTensor {
			shape = broadcast(shape, shapeOfConstant(s.argument(position, names...)))
		}
	}
	s.passes(shape)
}

func comparison(s *step) {
	elementwise(s)
	s.outputs[0].DType = tensor.Bool
}

func everyAxis(shape tensor.Shape) []int64 {
	axes := make([]int64, len(shape))
	for i := range axes {
		axes[i] = int64(i)
	}
	return axes
}

func reduction(s *step) {
	shape, axes, isIndex := s.input(), s.argument(1, "axis").ints(1), s.is("argmax") || s.is("argmin")
	if axes == nil && isIndex && s.layer.Class == "TFOpLambda" {
		axes = []int64{0}
	} else if axes == nil {
		axes = everyAxis(shape)
	}
	if s.argument(2, "keepdims", "keep_dims").Bool(false) {
		for _, axis := range axes {
			shape = withSize(shape, axis, 1)
		}
	} else {
		shape = without(shape, axes...)
	}
	if s.passes(shape); isIndex {
		s.outputs[0].DType = tensor.Invalid
	}
}

func matrixProduct(s *step) {
	a, b := s.input(), s.inputAt(1)
	if len(a) < 2 || len(b) < 2 {
		s.passes(nil)
		s.multiplies(nil)
		return
	}
	rows, inner, columns := a[len(a)-2], a[len(a)-1], b[len(b)-1]
	if s.argument(2, "transpose_a", "adjoint_a", "adj_x").Bool(false) {
		rows, inner = inner, rows
	}
	if s.argument(3, "transpose_b", "adjoint_b", "adj_y").Bool(false) {
		columns = b[len(b)-2]
	}
	s.passes(join(broadcast(a[:len(a)-2], b[:len(b)-2]), []int64{rows, columns}))
	s.multiplies(s.outputs[0].Shape, tensor.Shape{inner})
}

func resizeImage(s *step) {
	im := s.imageOf(s.input(), 2)
	if im.extent = s.argument(1, "size").Shape(); len(im.extent) != 2 {
		im.extent = filled(2, -1)
	}
	s.passes(im.shape())
}

func transpose(s *step) {
	shape, order := s.input(), s.argument(1, "axes", "perm").Shape()
	switch a, b := s.argument(1, "axis1").Int(maxAxis), s.argument(2, "axis2").Int(maxAxis); {
	case s.is("swapaxes"):
		shape = withSize(withSize(shape, a, sizeAt(shape, b)), b, sizeAt(shape, a))
	case order == nil:
		slices.Reverse(shape)
	default:
		shape = pick(shape, order)
	}
	s.passes(shape)
}

func squeeze(s *step) {
	if axes := s.argument(1, "axis").ints(1); axes != nil {
		s.passes(without(s.input(), axes...))
	} else if s.layer.Class != "TensorFlowOpLayer" && !slices.Contains(s.input(), -1) {
		s.passes(slices.DeleteFunc(s.input(), func(size int64) bool { return size == 1 }))
	}
}

func tile(s *step) {
	shape, repeats := s.input(), s.argument(1, "repeats", "multiples").Shape()
	if len(repeats) == len(shape) {
		for axis := range shape {
			shape[axis] = product(shape[axis], repeats[axis])
		}
		s.passes(shape)
	}
}

func pad(s *step) {
	shape, edges := s.input(), s.argument(1, "pad_width", "paddings")
	for axis := range shape {
		pair := edges.At(axis).Shape()
		if len(pair) != 2 {
			return
		}
		shape[axis] = sum(shape[axis], pair[0], pair[1])
	}
	s.passes(shape)
}

func split(s *step) {
	if s.layer.Class == "TensorFlowOpLayer" {
		return
	}
	shape, axis := s.input(), s.argument(2, "axis").Int(0)
	size, parts := sizeAt(shape, axis), s.argument(1, "indices_or_sections", "num_or_size_splits")
	sizes := parts.Shape()
	switch count := min(parts.Int(0), maxOutputs); {
	case s.is("unstack"):
		for range min(size, maxOutputs) {
			s.passes(without(shape, axis))
		}
	case count > 0:
		sizes = filled(int(count), quotient(size, count))
	case s.layer.Class == "TFOpLambda":
		sizes = slices.Clone(sizes)
		if open := slices.Index(sizes, -1); open >= 0 {
			sizes[open] = shifted(size, -sum(without(sizes, int64(open))...))
		}
	default: // Keras 3 lists where to cut
		sizes = append(sizes, size)
		for i := len(sizes) - 1; i > 0; i-- {
			sizes[i] = shifted(sizes[i], -sizes[i-1])
		}
	}
	for _, part := range sizes {
		s.passes(withSize(shape, axis, part))
	}
}

func getItem(s *step) {
	key := s.argument(1, "key", "slice_spec")
	var items []Value
	for item := range key.Items() {
		if items = append(items, item); len(items) > maxRank {
			return
		}
	}
	if !key.IsList() {
		items = []Value{key}
	}
	if len(s.inputs) > 1 || !key.Exists() {
		return
	}
	rest, shape := s.input(), tensor.Shape{}
	for i, item := range items {
		switch {
		case !item.IsSet():
			shape = append(shape, 1)
		case item.Class() == "__ellipsis__":
			later := slices.DeleteFunc(slices.Clone(items[i+1:]), func(item Value) bool { return !item.IsSet() })
			skipped := max(0, len(rest)-len(later))
			shape, rest = append(shape, rest[:skipped]...), rest[skipped:]
		case len(rest) == 0 || item.IsList():
			return
		case item.IsObject():
			shape, rest = append(shape, sliced(rest[0], item)), rest[1:]
		default:
			rest = rest[1:]
		}
	}
	s.passes(join(shape, rest))
}

// sliced is the length of a Python slice of an axis.
func sliced(size int64, slice Value) int64 {
	if slice.Class() != "" {
		slice = slice.Get("config")
	}
	stride := slice.Get("step").Int(1)
	if size < 0 || stride == 0 {
		return -1
	}
	low, high := min(0, max(stride, -1)), size+min(0, max(stride, -1))
	bound := func(name string, fallback int64) int64 {
		at := slice.Get(name).Int(fallback)
		if at < 0 && slice.Get(name).IsSet() {
			at += size
		}
		return max(low, min(at, high))
	}
	if stride > 0 {
		return max(0, bound("stop", high)-bound("start", low)+stride-1) / stride
	}
	return max(0, bound("start", high)-bound("stop", low)-stride-1) / -stride
}
