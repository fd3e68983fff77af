package infer

import (
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A rule gives the shape of a node's first output, or those of several through call.each.
// It reports inputs that the op refuses through call.fail.
type rule func(c call) tensor.Shape

func (t *Table) ruleOf(id int32) rule {
	switch node := &t.flat.Nodes[id]; node.Kind {
	case inline.Op:
		if t.sizing != nil {
			if derive := sizedRule(node); derive != nil {
				return derive
			}
		}
		if node.Frame.Body.Graph().IsBuilt { // its ops are another dialect's, and its reader has stored their shapes
			return nil
		}
		op := node.Op()
		// A loop may change a shape, so nothing is carried around its cycle.
		if _, _, isCycle := t.cycleAt(id); isCycle {
			if t.carried != nil {
				return carry
			}
			return nil
		}
		return rules()[op]
	case inline.Fed:
		if strings.HasPrefix(node.Stored().Op, "Placeholder") {
			return placeholder
		}
	case inline.Argument, inline.Result:
		return passed
	}
	return nil
}

// rules is set in init, since the rule of a loop leads back to it.
var rules func() map[string]rule

func init() { rules = sync.OnceValue(indexRules) }

func indexRules() map[string]rule {
	table := map[string]rule{}
	add := func(derive rule, ops string) {
		for op := range strings.FieldsSeq(ops) {
			table[op] = derive
		}
	}
	for line := range strings.Lines(patterns) {
		if ops, text, found := strings.Cut(line, ":"); found {
			add(parsePattern(text).apply, ops)
		}
	}
	for _, group := range ruleGroups() {
		add(group.derive, group.ops)
	}
	return table
}

type ruleGroup struct {
	derive rule
	ops    string
}

// ruleGroups has the ops whose rules a pattern cannot express.
func ruleGroups() []ruleGroup {
	return []ruleGroup{
		{passed, "Identity RefIdentity Enter RefEnter Exit RefExit NextIteration StopGradient PreventGradient Snapshot"},
		{same, `CheckNumerics CheckNumericsV2 Print DeepCopy Cast ZerosLike OnesLike GuaranteeConst
			Abs Neg Sign Reciprocal Inv Square Sqrt Rsqrt Exp Expm1 Log Log1p Floor Ceil Round Rint Erf Erfc Erfinv Ndtri Lgamma Digamma
			Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Real Imag Conj ComplexAbs Angle Invert LogicalNot IsNan IsInf IsFinite
			Sigmoid Relu Relu6 LeakyRelu Prelu Elu Selu Softplus Softsign ClipByValue Cumsum Cumprod CumulativeLogsumexp RandomShuffle
			FakeQuantWithMinMaxArgs MatrixBandPart Bucketize PopulationCount
			AsString StringToNumber StringToHashBucket StringToHashBucketFast StringToHashBucketStrong StringLower StringUpper StringStrip
			StringLength StaticRegexReplace StaticRegexFullMatch DecodeBase64 EncodeBase64`},
		{broadcasting, `Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan FloorDiv TruncateDiv Mod FloorMod TruncateMod Pow Maximum Minimum
			SquaredDifference Atan2 Xdivy Xlogy Xlog1py Complex Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr
			BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift SelectV2 Igamma Igammac Zeta Polygamma`},
		{comparing, "Equal NotEqual"},
		{allAlike, "AddN"},
		{choose, "Select"},
		{func(c call) tensor.Shape { return c.merge(c.in(0), c.attr("shape").Shape()) }, "EnsureShape"},
		{stringJoin, "StringJoin"},

		{identityN, "IdentityN"},
		{switching, "Switch RefSwitch"},
		{either, "Merge"},
		{loop, "While StatelessWhile"},
		{branch, "If StatelessIf Case StatelessCase"},
		{func(c call) tensor.Shape { return c.each(c.node.Attr("Sout").Shapes()...) }, "XlaCallModule"},
		{declaredOutputs, "IteratorGetNext IteratorGetNextSync OptionalGetValue"},

		{placeholder, "Placeholder PlaceholderV2"},
		{func(c call) tensor.Shape { c.merge(c.in(0), placeholder(c)); return placeholder(c) }, "PlaceholderWithDefault"},
		{func(c call) tensor.Shape { return c.node.Attr("value").Constant().Shape }, "Const"},
		{variable, "Variable VariableV2"},
		{handle, "VarHandleOp"},
		{assign, "Assign"},
		{shapeOf, "Shape ShapeN"},
		{fill, "Fill"},
		{sequence, "Range"},
		{oneHot, "OneHot"},
		{broadcastTo, "BroadcastTo"},
		{func(c call) tensor.Shape { return tensor.Shape{-1, rankOf(c.in(0))} }, "Where"},
		{parseExample, "ParseExample ParseExampleV2"},

		{biasAdd, "BiasAdd BiasAddV1"},
		{batchNorm, "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"},
		{convolution, "Conv2D Conv3D DepthwiseConv2dNative _FusedConv2D FusedDepthwiseConv2dNative"},
		{transposedConvolution, "Conv2DBackpropInput"},
		{pooling, "MaxPool AvgPool MaxPool3D AvgPool3D"},
		{quantize, "QuantizeAndDequantizeV2 QuantizeAndDequantizeV4 Dequantize"},
		{crossEntropy, "SoftmaxCrossEntropyWithLogits"},
		{patches, "ExtractImagePatches"},
		{resize, "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea"},
		{cropAndResize, "CropAndResize"},
		{matMul, "MatMul _FusedMatMul"},
		{batchMatMul, "BatchMatMul BatchMatMulV2 BatchMatMulV3"},
		{einsum, "Einsum"},
		{reduction, "Sum Mean Prod Max Min All Any EuclideanNorm"},
		{argReduction, "ArgMax ArgMin"},
		{unsortedSegments, "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd"},
		{topK, "TopKV2"},

		{reshape, "Reshape"},
		{squeeze, "Squeeze"},
		{expandDims, "ExpandDims"},
		{transpose, "Transpose ConjugateTranspose"},
		{reverse, "ReverseV2"},
		{reverseSequence, "ReverseSequence"},
		{pad, "Pad PadV2 MirrorPad"},
		{concat, "Concat ConcatV2"},
		{pack, "Pack"},
		{unpack, "Unpack"},
		{split, "Split SplitV"},
		{tile, "Tile"},
		{spaceToBatch, "SpaceToBatchND"},
		{batchToSpace, "BatchToSpaceND"},
		{moveDepth, "SpaceToDepth DepthToSpace"},
		{slice, "Slice"},
		{stridedSlice, "StridedSlice"},
		{gather, "Gather GatherV2 ResourceGather"},
		{gatherNd, "GatherNd ResourceGatherNd"},
		{scatter, "ScatterNd TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin"},

		{newList, "TensorListReserve EmptyTensorList TensorListFromTensor"},
		{setItem, "TensorListSetItem"},
		{getItem, "TensorListGetItem"},
		{stackList, "TensorListStack"},
	}
}
