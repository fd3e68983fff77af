package infer

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// TensorFlowRules tells the fused and quantized ops by the plain ones that they stand for.
func TensorFlowRules(op string) Rules {
	switch op {
	case "BatchFunction", "TPUPartitionedCall":
		return Rules{RunsOnce: true}
	case "_FusedMatMul", "SparseMatMul", "UniformQuantizedDot", "UniformQuantizedDotHybrid":
		return like("MatMul", 2)
	case "_FusedConv2D", "_FusedConv3D":
		return like(op[len("_Fused"):], 2)
	case "FusedDepthwiseConv2dNative", "_FusedDepthwiseConv2dNative":
		return like("DepthwiseConv2dNative", 2)
	case "_FusedBatchNormEx":
		return like("FusedBatchNormV3", 5)
	case "XlaEinsum":
		return like("Einsum", 2)
	case "QuantizeV2", "Requantize", "RequantizePerChannel", "QuantizeDownAndShrinkRange", "QuantizeAndDequantizeV3", "UniformQuantize",
		"UniformDequantize", "UniformRequantize", "UniformQuantizedClipByValue", "XlaSharding":
		return like("Identity", 1)
	case "UniformQuantizedAdd":
		return like("Add", 2)
	}
	switch plain, isQuantized := strings.CutPrefix(op, "Quantized"); {
	case !isQuantized:
		return Rules{Like: op}
	case strings.HasPrefix(plain, "Conv2D"):
		return like("Conv2D", 2)
	case strings.HasPrefix(plain, "DepthwiseConv2D"):
		return like("DepthwiseConv2dNative", 2)
	case strings.HasPrefix(plain, "MatMul"):
		return like("MatMul", 2)
	case plain == "Concat":
		return Rules{Like: plain, Adapt: func(s *Site) { s.Inputs = s.Inputs[:(len(s.Inputs)+2)/3] }}
	case plain == "ReluX" || plain == "InstanceNorm" || plain == "BatchNormWithGlobalNormalization":
		return like("Identity", 1)
	default:
		return like(plain, 2)
	}
}

// like leaves out the inputs past the first few, which are biases and ranges.
func like(op string, inputs int) Rules {
	return Rules{Like: op, Adapt: func(s *Site) { s.Inputs = s.Inputs[:min(len(s.Inputs), inputs)] }}
}

// sizedRules say more than TensorFlow knows on import, so they hold only where sizes are given.
var sizedRules = map[string]rule{
	"PlaceholderWithDefault": passed,
	"VariableShape":          func(c call) tensor.Shape { return tensor.Shape{rankOf(c.held(0))} },
	"SparseFillEmptyRows":    fillEmptyRows,
	"BroadcastArgs":          broadcastArguments,
	"LookupTableFindV2":      lookUp,
	"TensorListGather":       func(c call) tensor.Shape { _, item := c.listAt(0); return stacked(c.withRank(1, 1)[0], item) },
	"RFFT":                   fourier, "RFFT2D": fourier, "IRFFT": fourier, "IRFFT2D": fourier,
	"TensorArrayV3": newArray, "TensorArrayScatterV3": scatterArray, "TensorArrayWriteV3": writeArray,
	"TensorArrayReadV3": readArray, "TensorArrayGatherV3": gatherArray,
	"DecodeJpeg": decodedImage, "DecodePng": decodedImage, "DecodeBmp": decodedImage,
}

func broadcastArguments(c call) tensor.Shape {
	if a, b := c.withRank(0, 1)[0], c.withRank(1, 1)[0]; a >= 0 && b >= 0 {
		return tensor.Shape{max(a, b)}
	}
	return tensor.Shape{-1}
}

// fillEmptyRows tells for each row whether it was empty, which is how an embedding column regains its batch.
func fillEmptyRows(c call) tensor.Shape {
	rows := int64(-1)
	if dense := c.asShape(2); len(dense) > 0 {
		rows = dense[0]
	}
	return c.each(tensor.Shape{-1, c.withRank(0, 2)[1]}, tensor.Shape{-1}, tensor.Shape{rows}, c.withRank(1, 1))
}

// lookUp knows the shape only if the values are scalars, as the default then is.
func lookUp(c call) tensor.Shape {
	if fallback := c.in(2); fallback != nil && len(fallback) == 0 {
		return c.in(1)
	}
	return nil
}

func fourier(c call) tensor.Shape {
	input, lengths := c.in(0), c.asShape(1)
	if len(lengths) == 0 || len(input) < len(lengths) {
		return unknownSizes(rankOf(input))
	}
	if last := &lengths[len(lengths)-1]; *last >= 0 && c.node.Op[0] == 'R' {
		*last = *last/2 + 1
	}
	return joined(input[:len(input)-len(lengths)], lengths)
}

func decodedImage(c call) tensor.Shape {
	if channels := c.node.Attr("channels").Int(); channels > 0 {
		return tensor.Shape{-1, -1, channels}
	}
	return unknownSizes(3)
}
