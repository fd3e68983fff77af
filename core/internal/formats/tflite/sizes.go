package tflite

import (
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A sizer gives the shapes and the cost of operators, mostly by restating them as TensorFlow's.
type sizer struct {
	descriptions map[string]description
	operators    func() map[weights.Node]placedOperator
}

type placedOperator struct {
	*operator
	subgraph *subgraph
}

func (m *model) newSizer(descriptions map[string]description) *sizer {
	return &sizer{descriptions, sync.OnceValue(func() map[weights.Node]placedOperator {
		byNode := map[weights.Node]placedOperator{}
		for g, op := range m.allOperators() {
			byNode[*op.node] = placedOperator{op, g}
		}
		return byNode
	})}
}

func (z *sizer) at(s *infer.Site) placedOperator {
	return z.operators()[weights.Node{Function: s.Body.FunctionName(), Name: s.Node().Name}]
}

// shapedLike has the ops whose sizes follow another rule than that of the op that describes them.
var shapedLike = map[string]string{
	"GATHER": "GatherV2", "EMBEDDING_LOOKUP": "Gather", "L2_POOL_2D": "MaxPool", "TRANSPOSE_CONV": "Conv2DBackpropInput",
	"CONV_3D_TRANSPOSE": "Conv3DBackpropInputV2", "GELU": "Relu", "HARD_SWISH": "Relu", "PRELU": "Relu", "RELU_0_TO_1": "Relu",
	"RELU_N1_TO_1": "Relu", "L2_NORMALIZATION": "Relu", "QUANTIZE": "Relu", "DYNAMIC_UPDATE_SLICE": "Relu", "MATRIX_SET_DIAG": "Relu",
	"BITWISE_XOR": "BitwiseXor", "RIGHT_SHIFT": "RightShift", "RFFT2D": "RFFT2D",
	"UNSORTED_SEGMENT_MIN": "UnsortedSegmentMin", "UNSORTED_SEGMENT_PROD": "UnsortedSegmentProd",
}

func (z *sizer) rules(op string) infer.Rules {
	switch d := z.descriptions[op]; {
	case d.isFlex:
		return infer.TensorFlowRules(d.Like)
	case !d.isStock || d.Role == graph.Loop || d.Role == graph.Branch || d.Role == graph.Reads:
		return infer.Rules{}
	}
	switch op {
	case "CALL", "STABLEHLO_COMPOSITE":
		return infer.Rules{RunsOnce: true}
	case "FULLY_CONNECTED":
		return infer.Rules{Shapes: z.denseShapes, Cost: func(s *infer.Site) infer.Cost {
			return infer.Product(infer.Axes(s.Out(0), 0, 0), infer.Axes(s.In(1), -1, 0))
		}}
	case "SVDF", "RNN", "LSTM", "UNIDIRECTIONAL_SEQUENCE_RNN", "UNIDIRECTIONAL_SEQUENCE_LSTM", "BIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_LSTM":
		return infer.Rules{Shapes: recurrentShapes, Cost: z.recurrentCost}
	case "STABLEHLO_DOT_GENERAL", "STABLEHLO_CONVOLUTION", "STABLEHLO_CUSTOM_CALL":
		return infer.Rules{Cost: infer.Uncounted("tfloupe has no rule for its products")}
	}
	if like, differs := shapedLike[op]; differs {
		return infer.Rules{Like: like, Adapt: z.adapt}
	}
	return infer.Rules{Like: z.descriptions[op].Like, Adapt: z.adapt}
}

func (z *sizer) adapt(s *infer.Site) {
	op := z.at(s)
	s.Attrs = graphbuild.Decoded(op.tensorFlowAttrs()...)
	axis, _ := op.option("axis").(int64)
	switch kernel := s.In(1); {
	case op.op == "CONCATENATION" || op.op == "GATHER":
		s.Inputs = append(s.Inputs, infer.Tensor{Shape: tensor.Shape{}, Values: []int64{axis}})
	case op.op == "RESHAPE" && len(kernel) != 1:
		sizes := integers(op.option("new_shape"))
		s.Inputs = []infer.Tensor{s.Input(0), {Shape: tensor.Shape{int64(len(sizes))}, Values: sizes}}
	case op.op == "EMBEDDING_LOOKUP":
		s.Inputs = []infer.Tensor{s.Input(1), s.Input(0)}
	case op.op == "CONV_2D" && len(kernel) == 4:
		s.Inputs[1].Shape = tensor.Shape{kernel[1], kernel[2], kernel[3], kernel[0]}
	case op.op == "TRANSPOSE_CONV" && len(kernel) == 4:
		s.Inputs[1].Shape = tensor.Shape{kernel[1], kernel[2], kernel[0], kernel[3]}
	case op.op == "DEPTHWISE_CONV_2D" && len(kernel) == 4:
		channels := kernel[3]
		if input := s.In(0); len(input) == 4 && input[3] > 0 {
			channels = input[3]
		}
		s.Inputs[1].Shape = tensor.Shape{kernel[1], kernel[2], channels, kernel[3] / max(channels, 1)}
	}
}

func integers(option any) []int64 {
	items, _ := option.([]any)
	numbers := make([]int64, len(items))
	for i, item := range items {
		numbers[i], _ = item.(int64)
	}
	return numbers
}

// tensorFlowAttrs spells an operator's options as the attributes that the shape rules read.
func (op placedOperator) tensorFlowAttrs() (attrs []graphbuild.Attr) {
	for _, o := range op.options {
		switch value := o.value.(type) {
		case bool:
			attrs = append(attrs, graphbuild.Bool(o.name, value))
		case int64:
			attrs = append(attrs, graphbuild.Int(o.name, value))
		case string:
			attrs = append(attrs, graphbuild.Text(o.name, value))
		case []any:
			attrs = append(attrs, graphbuild.Ints(o.name, integers(value)))
		}
	}
	perAxis := func(name string, options ...string) {
		sizes := []int64{1}
		for _, option := range options {
			if size, isSet := op.option(option).(int64); isSet {
				sizes = append(sizes, size)
			}
		}
		if len(sizes) > 1 {
			attrs = append(attrs, graphbuild.Ints(name, append(sizes, 1)))
		}
	}
	perAxis("strides", "stride_d", "stride_h", "stride_w")
	perAxis("dilations", "dilation_d_factor", "dilation_h_factor", "dilation_w_factor")
	perAxis("ksize", "filter_height", "filter_width")
	for _, v := range op.subgraph.values(op.outputs[:min(len(op.outputs), 1)]) {
		attrs = append(attrs, graphbuild.DType("DstT", v.dtype), graphbuild.Int("num_split", int64(len(op.outputs))))
	}
	return attrs
}

func (z *sizer) denseShapes(s *infer.Site) []tensor.Shape {
	input, kernel := infer.Axes(s.In(0), 0, 0), s.In(1)
	if input == nil || len(kernel) != 2 || kernel[1] <= 0 {
		return nil
	}
	if keeps, _ := z.at(s).option("keep_num_dims").(bool); keeps {
		return []tensor.Shape{slices.Concat(input[:len(input)-1], kernel[:1])}
	}
	if count, isKnown := input.Elements(); isKnown {
		return []tensor.Shape{{count / kernel[1], kernel[0]}}
	}
	return nil
}

// recurrentShapes keeps the batch and the time steps of the input.
func recurrentShapes(s *infer.Site) []tensor.Shape {
	input, shapes := s.In(0), s.Node().StoredShapes()
	for i, stored := range shapes {
		if len(stored) > 0 && len(stored) == len(input) {
			shapes[i] = slices.Concat(input[:len(input)-1], stored[len(stored)-1:])
		}
	}
	return shapes
}

// recurrentCost applies each stored matrix once to each step of each example.
func (z *sizer) recurrentCost(s *infer.Site) (cost infer.Cost) {
	op, matrices := z.at(s), 0
	for position, v := range op.subgraph.values(op.inputs) {
		isStored := v.isConstant() || v.producer != nil && roles[v.producer.op] == graph.Reads
		if position > 0 && len(v.shape) == 2 && isStored && !v.isState {
			cost, matrices = cost.Plus(infer.Product(infer.Axes(s.In(0), 0, -1), v.shape)), matrices+1
		}
	}
	if matrices == 0 {
		return infer.Cost{Unknown: "its kernels are not stored in the file"}
	}
	return cost
}
