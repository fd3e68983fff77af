package convertible

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// maxRanks has the builtins that the converter does not use for more axes.
var maxRanks = map[string]int{
	"Slice": 5, "StridedSlice": 5, "Pad": 5, "PadV2": 5, "BatchMatMul": 5, "BatchMatMulV2": 5, "BatchMatMulV3": 5, "Transpose": 6,
}

// pastLimit says why a node cannot become the builtin of its op. The reason is "" if it can, or if too little is known.
func (b *body) pastLimit(id int32) cause {
	node, input := b.Nodes[id].Stored(), b.shapeOfInput(id, 0)
	isChannelsFirst := node.Attr("data_format").Text() == "NCHW"
	switch op := node.Op; {
	case maxRanks[op] > 0 && len(input) > maxRanks[op]:
		return cause{"Its builtin takes at most " + strconv.Itoa(maxRanks[op]) + " axes.", "Reshape the tensor to fewer axes first."}
	case op == "DepthwiseConv2dNative" && isChannelsFirst, op == "Conv2D" && isChannelsFirst && len(input) == 4 && slices.Contains(input[1:], -1):
		return cause{"Its builtin takes the channels last.", `Build the model with data_format="channels_last".`}
	case (op == "Conv2D" || op == "DepthwiseConv2dNative") && len(input) == 4 && input[3] < 0:
		return cause{"Its builtin needs a fixed number of channels.", "State it in the input_signature, or with tf.ensure_shape."}
	case op == "MaxPool" && node.Attr("padding").Text() == "EXPLICIT":
		return cause{"Its builtin has no explicit padding.", "Use tf.pad before it."}
	case op == "MaxPool" && !isChannelsFirst && len(node.Attr("ksize").Ints()) == 4 && node.Attr("ksize").Ints()[3] != 1:
		return cause{"Its builtin does not pool across channels.", "Reshape, and use tf.reduce_max."}
	case op == "Roll" && slices.Contains(input, -1):
		return cause{"It converts only for a fixed shape.", fixedBatch}
	case op == "Einsum" && !isPlainEinsum(node.Attr("equation").Text()):
		return cause{"It converts only if no operand repeats a letter, and no letter of a product is summed in one operand alone.", "Take that diagonal or sum first, with other ops."}
	}
	return cause{}
}

func isPlainEinsum(equation string) bool {
	equation = strings.ReplaceAll(equation, ".", "")
	operands, _, _ := strings.Cut(equation, "->")
	for operand := range strings.SplitSeq(operands, ",") {
		for _, letter := range strings.Split(operand, "") {
			if strings.Count(operand, letter) > 1 || operand != operands && strings.Count(equation, letter) == 1 {
				return false
			}
		}
	}
	return true
}

// isRewritten reports whether an op without a builtin goes away because of what it is given.
func (b *body) isRewritten(id int32) bool {
	node, input := b.Nodes[id].Stored(), b.shapeOfInput(id, 0)
	switch source := b.input(id, 0); node.Op {
	case "EnsureShape": // that cannot fail
		return slices.EqualFunc(input, node.Attr("shape").Shape(), func(size, demanded int64) bool { return demanded < 0 || size == demanded })
	case "FFT": // of real values
		return source >= 0 && b.Nodes[source].Op() == "Cast" && b.Nodes[source].Stored().Attr("SrcT").DType() == tensor.Float32 && len(input) > 0 && input[len(input)-1] >= 0
	}
	return b.isInGELU(id)
}
