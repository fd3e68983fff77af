package xla

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A module stores the shape of every value, so these rules only fill in its symbolic sizes. It computes those as small tensors,
// which the ops that are like TensorFlow's follow.

// alike has TensorFlow's op for one of StableHLO, or for the direction of a comparison.
const alike = " add=AddV2 subtract=Sub multiply=Mul maximum=Maximum minimum=Minimum negate=Neg dynamic_reshape=Reshape" +
	" LT=Less LE=LessEqual GT=Greater GE=GreaterEqual EQ=Equal NE=NotEqual "

func likeOf(op string) string {
	_, rest, _ := strings.Cut(alike, " "+op+"=")
	like, _, _ := strings.Cut(rest, " ")
	return like
}

func rulesOf(op string) infer.Rules {
	if like := likeOf(op); like != "" {
		return infer.Rules{Like: like}
	}
	switch op {
	case "compare":
		return infer.Rules{Like: "Equal", Adapt: func(s *infer.Site) { s.Like = likeOf(s.Attr("comparison_direction").Text()) }}
	case "divide", "remainder", "sign", "and", "or", "select":
		return infer.Rules{Shapes: one(widest), Values: integerValues}
	case "convert":
		return infer.Rules{Like: "Cast", Adapt: func(s *infer.Site) {
			s.Attrs = graphbuild.Decoded(graphbuild.DType("DstT", s.Attr("_dtypes").DType()))
		}}
	case "reshape":
		return infer.Rules{Like: "Reshape", Adapt: func(s *infer.Site) {
			s.Inputs = append(s.Inputs, infer.Tensor{Shape: tensor.Shape{int64(len(stored(s)))}, Values: stored(s)})
		}}
	case "concatenate":
		return infer.Rules{Like: "ConcatV2", Adapt: func(s *infer.Site) {
			s.Inputs = append(s.Inputs, infer.Tensor{Shape: tensor.Shape{}, Values: []int64{s.Attr("dimension").Int()}})
		}}
	case "get_dimension_size":
		return infer.Rules{Like: "Size", Adapt: func(s *infer.Site) { s.Inputs = []infer.Tensor{{Shape: pick(s.In(0), s.Attr("dimension").Int())}} }}
	case "broadcast_in_dim":
		return infer.Rules{Shapes: one(stored), Values: repeated}
	case "dynamic_broadcast_in_dim":
		return infer.Rules{Shapes: one(func(s *infer.Site) tensor.Shape { return asShape(s.Input(1).Values) })}
	case "dynamic_iota":
		return infer.Rules{Shapes: one(func(s *infer.Site) tensor.Shape { return asShape(s.Input(0).Values) })}
	case "transpose":
		return infer.Rules{Shapes: one(func(s *infer.Site) tensor.Shape { return pick(s.In(0), s.Attr("permutation").Ints()...) })}
	case "reduce":
		return infer.Rules{Shapes: each(func(s *infer.Site) tensor.Shape { return without(s.In(0), s.Attr("dimensions").Ints()) })}
	case "reduce_window":
		return infer.Rules{Shapes: each(pooled)}
	case "real_dynamic_slice":
		return infer.Rules{Shapes: one(sliced)}
	case "dynamic_pad", "pad":
		return infer.Rules{Shapes: one(padded)}
	case "gather", "dynamic_gather":
		return infer.Rules{Shapes: one(gathered)}
	case "reverse", "dynamic_update_slice", "scatter", "sort", "reduce_precision", "batch_norm_inference", "sdy.sharding_constraint":
		return infer.Rules{Shapes: each(func(s *infer.Site) tensor.Shape { return s.In(0) })}
	case "dot_general":
		return infer.Rules{Shapes: one(contracted), Cost: func(s *infer.Site) infer.Cost {
			return infer.Product(s.Out(0), pick(s.In(0), s.Attr("lhs_contracting_dimensions").Ints()...))
		}}
	case "dot":
		return infer.Rules{Cost: func(s *infer.Site) infer.Cost { return infer.Product(s.Out(0), infer.Axes(s.In(0), -1, 0)) }}
	case "convolution", "dynamic_conv":
		return infer.Rules{Shapes: one(convolved), Cost: func(s *infer.Site) infer.Cost {
			return infer.Product(s.Out(0), without(s.In(1), s.Attr("kernel_output_feature_dimension").Ints()))
		}}
	case "einsum":
		return infer.Rules{Cost: infer.Uncounted("tfloupe has no rule for its products")}
	case "custom_call":
		return infer.Rules{Cost: customCost, RunsOnce: true}
	}
	if meaning, _ := meaningOf(op); meaning.Category == ops.Arithmetic || meaning.Category == ops.Activation {
		return infer.Rules{Shapes: one(widest)}
	}
	return infer.Rules{}
}

// freeTargets are the custom calls that are known to multiply no matrices.
const freeTargets = " shape_assertion Sharding SPMDFullToShardShape SPMDShardToFullShape mhlo.topk mhlo.erf mhlo.tan ApproxTopK stablehlo.dynamic_top_k stablehlo.dynamic_reduce_window "

func customCost(s *infer.Site) infer.Cost {
	if s.Attr("f").Present || strings.Contains(freeTargets, " "+strings.Trim(s.Attr("call_target_name").Text(), `"`)+" ") {
		return infer.Cost{}
	}
	return infer.Cost{Unknown: "it runs code that is not in the module"}
}

func stored(s *infer.Site) tensor.Shape { return s.Attr("_output_shapes").Shape() }

func one(shape func(*infer.Site) tensor.Shape) func(*infer.Site) []tensor.Shape {
	return func(s *infer.Site) []tensor.Shape { return []tensor.Shape{shape(s)} }
}

// each is for an op whose results all have one shape.
func each(shape func(*infer.Site) tensor.Shape) func(*infer.Site) []tensor.Shape {
	return func(s *infer.Site) []tensor.Shape {
		return slices.Repeat([]tensor.Shape{shape(s)}, len(s.Node().StoredShapes()))
	}
}

// widest is the shape of an op that works element by element. Its inputs have that shape, or are scalars.
func widest(s *infer.Site) tensor.Shape {
	shape := stored(s)
	for position := range s.Inputs {
		if in := s.In(position); len(in) == len(shape) {
			for axis, size := range in {
				shape[axis] = max(shape[axis], size)
			}
		}
	}
	return shape
}

// integerValues follows the ops with which JAX spells out a division of sizes that rounds down.
func integerValues(s *infer.Site) []int64 {
	var operands [3]int64
	if s.Attr("_dtypes").DType().Class() == tensor.ClassFloat || len(s.Inputs) > len(operands) {
		return nil
	}
	for position, input := range s.Inputs {
		if len(input.Values) != 1 || input.Values[0] != int64(int32(input.Values[0])) {
			return nil
		}
		operands[position] = input.Values[0]
	}
	switch op, a, b := s.Node().Op, operands[0], operands[1]; {
	case op == "divide" && b != 0:
		return []int64{a / b}
	case op == "remainder" && b != 0:
		return []int64{a % b}
	case op == "sign":
		return []int64{max(-1, min(a, 1))}
	case op == "and":
		return []int64{a & b}
	case op == "or":
		return []int64{a | b}
	case op == "select" && a != 0:
		return []int64{b}
	case op == "select":
		return []int64{operands[2]}
	}
	return nil
}

func repeated(s *infer.Site) []int64 {
	count, _ := stored(s).Elements()
	if values := s.Input(0).Values; len(values) == 1 {
		return slices.Repeat(values, int(count))
	}
	return nil
}

func asShape(values []int64) tensor.Shape {
	shape := slices.Clone(values)
	for axis, size := range shape {
		shape[axis] = max(size, -1)
	}
	return shape
}

// at is an item of a list, or else the fallback.
func at(list []int64, position, fallback int64) int64 {
	if position < 0 || position >= int64(len(list)) {
		return fallback
	}
	return list[position]
}

func pick(shape tensor.Shape, axes ...int64) tensor.Shape {
	picked := make(tensor.Shape, len(axes))
	for i, axis := range axes {
		picked[i] = at(shape, axis, -1)
	}
	return picked
}

func without(shape tensor.Shape, axes []int64) tensor.Shape {
	kept := shape[:0:0]
	for axis, size := range shape {
		if !slices.Contains(axes, int64(axis)) {
			kept = append(kept, size)
		}
	}
	return kept
}

// filled is the stored shape, with the open sizes that a rule can tell.
func filled(s *infer.Site, sizeOf func(axis int64) int64) tensor.Shape {
	shape := stored(s)
	for axis, size := range shape {
		if size < 0 {
			shape[axis] = max(sizeOf(int64(axis)), -1)
		}
	}
	return shape
}

// areSmall rules out the values that are not known, and those that could overflow.
func areSmall(values ...int64) bool {
	return !slices.ContainsFunc(values, func(value int64) bool { return value != int64(int32(value)) })
}

func contracted(s *infer.Site) tensor.Shape {
	if s.In(0) == nil || s.In(1) == nil {
		return nil
	}
	free := func(position int, side string) tensor.Shape {
		return without(s.In(position), append(s.Attr(side+"_batching_dimensions").Ints(), s.Attr(side+"_contracting_dimensions").Ints()...))
	}
	sizes := slices.Concat(pick(s.In(0), s.Attr("lhs_batching_dimensions").Ints()...), free(0, "lhs"), free(1, "rhs"))
	return filled(s, func(axis int64) int64 { return at(sizes, axis, -1) })
}

// windows is how many fit along one axis. The position is that of the axis in the op's lists.
func windows(s *infer.Site, size, window, position int64, inputDilations, windowDilations string) int64 {
	padding := s.Attr("padding").Ints()
	if s.Node().Op == "dynamic_conv" {
		if padding = s.Input(2).Values; padding == nil {
			return -1
		}
	}
	low, high, stride := at(padding, 2*position, 0), at(padding, 2*position+1, 0), at(s.Attr("window_strides").Ints(), position, 1)
	spread, gap := at(s.Attr(inputDilations).Ints(), position, 1), at(s.Attr(windowDilations).Ints(), position, 1)
	if size <= 0 || window <= 0 || stride <= 0 || !areSmall(size, window, low, high, spread, gap) {
		return -1
	}
	if spare := (size-1)*spread + low + high - (window-1)*gap; spare >= 0 {
		return spare/stride + 1
	}
	return 0
}

func pooled(s *infer.Site) tensor.Shape {
	return filled(s, func(axis int64) int64 {
		return windows(s, at(s.In(0), axis, -1), at(s.Attr("window_dimensions").Ints(), axis, -1), axis, "base_dilations", "window_dilations")
	})
}

func convolved(s *infer.Site) tensor.Shape {
	return filled(s, func(axis int64) int64 {
		if axis == s.Attr("output_batch_dimension").Int() && s.Attr("batch_group_count").Int() == 1 {
			return at(s.In(0), s.Attr("input_batch_dimension").Int(), -1)
		}
		position := int64(slices.Index(s.Attr("output_spatial_dimensions").Ints(), axis))
		size := func(input int, axes string) int64 { return at(s.In(input), at(s.Attr(axes).Ints(), position, -1), -1) }
		return windows(s, size(0, "input_spatial_dimensions"), size(1, "kernel_spatial_dimensions"), position, "lhs_dilation", "rhs_dilation")
	})
}

const notKnown = 1 << 40 // which areSmall refuses

func sliced(s *infer.Site) tensor.Shape {
	return filled(s, func(axis int64) int64 {
		start, limit, stride := at(s.Input(1).Values, axis, notKnown), at(s.Input(2).Values, axis, notKnown), at(s.Input(3).Values, axis, 0)
		if stride <= 0 || !areSmall(start, limit, stride) {
			return -1
		}
		return (limit - start + stride - 1) / stride
	})
}

func padded(s *infer.Site) tensor.Shape {
	return filled(s, func(axis int64) int64 {
		amount := func(input int, attr string) int64 {
			return at(append(s.Attr(attr).Ints(), s.Input(input).Values...), axis, notKnown)
		}
		size, low, high, between := at(s.In(0), axis, -1), amount(2, "edge_padding_low"), amount(3, "edge_padding_high"), amount(4, "interior_padding")
		if size <= 0 || !areSmall(size, low, high, between) {
			return -1
		}
		return size + low + high + (size-1)*between
	})
}

// gathered has the sizes of a slice at the offset axes, and those of the indices at the others.
func gathered(s *infer.Site) tensor.Shape {
	offsets, batch := s.Attr("offset_dims").Ints(), without(s.In(1), s.Attr("index_vector_dim").Ints())
	slice := without(asShape(append(s.Attr("slice_sizes").Ints(), s.Input(2).Values...)),
		append(s.Attr("collapsed_slice_dims").Ints(), s.Attr("operand_batching_dims").Ints()...))
	return filled(s, func(axis int64) int64 {
		before, isOffset := slices.BinarySearch(offsets, axis)
		if isOffset {
			return at(slice, int64(before), -1)
		}
		return at(batch, axis-int64(before), -1)
	})
}
