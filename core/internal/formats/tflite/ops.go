package tflite

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A builtin is described by the TensorFlow op that does the same, or else in words of its own.
type builtin struct {
	like        string
	category    ops.Category
	explanation string
	inputs      string // their names, parted by spaces
}

const (
	layerInputs = "input kernel bias"
	lstmInputs  = "input input_to_input input_to_forget input_to_cell input_to_output recurrent_to_input recurrent_to_forget recurrent_to_cell " +
		"recurrent_to_output cell_to_input cell_to_forget cell_to_output input_gate_bias forget_gate_bias cell_bias output_gate_bias projection " +
		"projection_bias output_state cell_state input_norm forget_norm cell_norm output_norm"
	rnnInputs = "input kernel recurrent_kernel bias state"
)

// builtins leaves out those that TensorFlow has under the same name, as it has SPLIT_V as SplitV.
var builtins = map[string]builtin{
	"ASSIGN_VARIABLE": {like: "AssignVariableOp"}, "AVERAGE_POOL_2D": {like: "AvgPool"}, "BATCH_MATMUL": {like: "BatchMatMulV2"},
	"BATCH_TO_SPACE_ND": {like: "BatchToSpaceND"}, "CONCATENATION": {like: "ConcatV2", inputs: " "}, "HASHTABLE": {like: "HashTableV2"},
	"HASHTABLE_FIND": {like: "LookupTableFindV2"}, "HASHTABLE_IMPORT": {like: "LookupTableImportV2"}, "HASHTABLE_SIZE": {like: "LookupTableSizeV2"},
	"LOCAL_RESPONSE_NORMALIZATION": {like: "LRN"}, "LOGISTIC": {like: "Sigmoid"}, "MAX_POOL_2D": {like: "MaxPool"}, "PADV2": {like: "PadV2"},
	"READ_VARIABLE": {like: "ReadVariableOp"}, "REDUCE_ALL": {like: "All"}, "REDUCE_ANY": {like: "Any"}, "REDUCE_MAX": {like: "Max"},
	"REDUCE_MIN": {like: "Min"}, "REDUCE_PROD": {like: "Prod"}, "SPACE_TO_BATCH_ND": {like: "SpaceToBatchND"}, "TOPK_V2": {like: "TopKV2"},
	"VAR_HANDLE": {like: "VarHandleOp"}, "FAKE_QUANT": {like: "FakeQuantWithMinMaxArgs"},

	"CONV_2D":           {like: "Conv2D", inputs: layerInputs},
	"CONV_3D":           {like: "Conv3D", inputs: layerInputs},
	"DEPTHWISE_CONV_2D": {like: "DepthwiseConv2dNative", inputs: layerInputs},
	"FULLY_CONNECTED":   {"", ops.Linear, "Multiplies by a kernel and adds a bias, as a dense layer does.", layerInputs},
	"TRANSPOSE_CONV":    {"", ops.Linear, "Enlarges an image with a transposed convolution.", "output_shape kernel input bias"},
	"CONV_3D_TRANSPOSE": {"", ops.Linear, "Enlarges a volume with a transposed convolution.", "output_shape kernel input bias"},
	"SVDF":              {"", ops.Linear, "Applies a low-rank filter over the features and over recent time steps.", "input feature_kernel time_kernel bias state"},

	"RNN":                          {"", ops.Linear, "Runs one step of a simple recurrent layer.", rnnInputs},
	"LSTM":                         {"", ops.Linear, "Runs one step of an LSTM.", lstmInputs},
	"UNIDIRECTIONAL_SEQUENCE_RNN":  {"", ops.Linear, "Runs a simple recurrent layer over a whole sequence.", rnnInputs},
	"UNIDIRECTIONAL_SEQUENCE_LSTM": {"", ops.Linear, "Runs an LSTM over a whole sequence.", lstmInputs},
	"BIDIRECTIONAL_SEQUENCE_RNN":   {"", ops.Linear, "Runs a simple recurrent layer over a sequence in both directions.", ""},
	"BIDIRECTIONAL_SEQUENCE_LSTM":  {"", ops.Linear, "Runs an LSTM over a sequence in both directions.", ""},

	"GELU":             {"", ops.Activation, "Weights each value by the chance that a standard normal number is below it.", ""},
	"HARD_SWISH":       {"", ops.Activation, "Computes x × relu6(x + 3) / 6.", ""},
	"PRELU":            {"", ops.Activation, "Multiplies the negative values by a learned slope.", "input alpha"},
	"RELU_0_TO_1":      {"", ops.Activation, "Limits values to the range from 0 to 1.", ""},
	"RELU_N1_TO_1":     {"", ops.Activation, "Limits values to the range from -1 to 1.", ""},
	"L2_NORMALIZATION": {"", ops.Normalization, "Scales each vector along the last axis to a length of 1.", ""},
	"L2_POOL_2D":       {"", ops.Reduction, "Takes the root of the mean square of each window.", ""},
	"REDUCE_WINDOW":    {"", ops.Reduction, "Reduces each window of a tensor to one value.", ""},

	"UNSORTED_SEGMENT_MIN":  {"", ops.Reduction, "Takes the least of the rows that have the same id.", ""},
	"UNSORTED_SEGMENT_PROD": {"", ops.Reduction, "Multiplies the rows that have the same id.", ""},
	"BITWISE_XOR":           {"", ops.Arithmetic, "Sets the bits in which two integers differ.", ""},
	"RIGHT_SHIFT":           {"", ops.Arithmetic, "Moves the bits of each integer to the right.", ""},
	"RFFT2D":                {"", ops.Arithmetic, "Takes the Fourier transform of real numbers over the last two axes.", ""},

	"QUANTIZE":   {explanation: "Turns real numbers into integers with a scale, or changes the scale of such integers.", inputs: "input"},
	"DEQUANTIZE": {explanation: "Turns float16, or integers with a scale, into float32.", inputs: "input"},
	"DENSIFY":    {explanation: "Fills the holes of a sparse tensor with zeros.", inputs: "input"},

	"EMBEDDING_LOOKUP":        {explanation: "Picks rows of a table by their ids.", inputs: "ids embeddings"},
	"EMBEDDING_LOOKUP_SPARSE": {explanation: "Picks rows of a table by their ids, and combines those of each example."},
	"HASHTABLE_LOOKUP":        {explanation: "Picks rows of a table by searching its sorted keys.", inputs: "ids keys values"},
	"CONCAT_EMBEDDINGS":       {explanation: "Joins several embeddings."},
	"LSH_PROJECTION":          {explanation: "Hashes its input so that similar inputs get similar bits."},
	"SKIP_GRAM":               {explanation: "Lists the groups of nearby words in a text."},
	"DYNAMIC_UPDATE_SLICE":    {explanation: "Replaces a part of a tensor, from a position that is computed.", inputs: "input update start"},
	"MATRIX_SET_DIAG":         {explanation: "Replaces the diagonal of a matrix."},
	"DILATE":                  {explanation: "Puts padding between the elements of a tensor."},

	"CALL":                {"", ops.Control, "Runs another subgraph.", ""},
	"CALL_ONCE":           {"", ops.Control, "Runs a subgraph that fills the variables and tables, on the first call only.", ""},
	"IF":                  {"", ops.Control, "Runs one of two subgraphs, as its first input chooses.", "condition"},
	"WHILE":               {"", ops.Control, "Runs one subgraph again and again for as long as another gives true.", ""},
	"STABLEHLO_COMPOSITE": {"", ops.Control, "Stands for a larger op that an accelerator may have; without one, its subgraph is run.", ""},
}

var roles = map[string]graph.Role{
	"DEQUANTIZE": graph.Reads, "DENSIFY": graph.Reads, "WHILE": graph.Loop, "STABLEHLO_WHILE": graph.Loop, "IF": graph.Branch,
	"STABLEHLO_CASE": graph.Branch, "GATHER": graph.Lookup, "EMBEDDING_LOOKUP": graph.Lookup,
}

// A description is what the graph says of an op.
type description struct {
	graphbuild.Meaning
	isStock bool
	inputs  []string
	isFlex  bool
}

func describe(code opCode) description {
	flexOp, isFlex := code.flexOp()
	known, isListed := builtins[code.op]
	switch hlo, isHLO := strings.CutPrefix(code.op, "STABLEHLO_"); {
	case isFlex:
		known = builtin{like: flexOp}
	case code.isCustom:
		return describeCustom(code.op)
	case isListed:
	case isHLO:
		known.explanation = "The StableHLO op " + strings.ToLower(hlo) + "."
	default:
		for word := range strings.SplitSeq(code.op, "_") {
			known.like += word[:1] + strings.ToLower(word[1:])
		}
	}
	found := description{graphbuild.Meaning{Category: known.category, Role: roles[code.op], Explanation: known.explanation, Like: known.like}, true, strings.Fields(known.inputs), isFlex}
	if known.like == "" {
		return found
	}
	found.Category = graph.TensorFlow.Category(known.like)
	def := graph.TensorFlow.Def(known.like)
	if found.isStock = def != nil; found.isStock && known.inputs == "" {
		for _, input := range def.Inputs {
			if input.NumberAttr != "" || input.TypeListAttr != "" {
				break
			}
			found.inputs = append(found.inputs, input.Name)
		}
	}
	return found
}

// customOps are those that runtimes, delegates and libraries of the TensorFlow family bring.
var customOps = map[string]string{
	"edgetpu-custom-op":                   "Runs a part of the model that was compiled for the Edge TPU.",
	"ethos-u":                             "Runs a part of the model that was compiled for an Arm Ethos-U.",
	"TFLite_Detection_PostProcess":        "Decodes boxes from their anchors, and keeps the best of those that overlap.",
	"Convolution2DTransposeBias":          "Enlarges an image with a transposed convolution, and adds a bias.",
	"MaxPoolingWithArgmax2D":              "Takes the largest value of each window, and its position.",
	"MaxUnpooling2D":                      "Puts pooled values back at their positions.",
	"SignalWindow":                        "Multiplies a frame of audio by a window.",
	"SignalFftAutoScale":                  "Shifts a frame of integers so that it uses their whole range.",
	"SignalRfft":                          "Takes the Fourier transform of a frame of audio.",
	"SignalEnergy":                        "Computes the energy at each frequency.",
	"SignalFilterBank":                    "Sums the energies into bands of frequencies.",
	"SignalFilterBankSquareRoot":          "Takes the square root of each band.",
	"SignalFilterBankSpectralSubtraction": "Subtracts an estimate of the noise from each band.",
	"SignalFilterBankLog":                 "Takes the logarithm of each band.",
	"SignalPCAN":                          "Scales each band by a gain that follows its noise.",
}

// describeCustom takes an op with the name of one of TensorFlow's to be that, as the converter does.
func describeCustom(op string) (d description) {
	if d.Explanation = customOps[op]; graph.TensorFlow.Knows(op) {
		d.Like = op
	}
	return d
}

func (d description) input(position int) string {
	if position < len(d.inputs) {
		return d.inputs[position]
	}
	return ""
}
