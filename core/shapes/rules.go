package shapes

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A rule gives the shape of a node's first output, or those of several through call.each.
// It gives nil for inputs that the op would refuse.
type rule func(c call) tensor.Shape

// A call is a node whose inputs are settled.
type call struct {
	table  *Table
	id     int32
	node   *graph.Node // nil at the seam of a function
	inputs []inline.Input
}

func (c call) input(position int) inline.Input {
	if position < 0 || position >= len(c.inputs) {
		return inline.Dangling
	}
	return c.inputs[position]
}

// in is the shape of an input, which the rule must not change.
func (c call) in(position int) tensor.Shape {
	if shape := c.table.output(c.input(position)).shape; len(shape) <= tensor.MaxRank {
		return shape
	}
	return nil
}

// count is the number of data inputs.
func (c call) count() int {
	count := len(c.inputs)
	for count > 0 && c.inputs[count-1].Control {
		count--
	}
	return count
}

func (c call) graph() *graph.Graph { return c.table.flat.Nodes[c.id].Frame.Body.Graph() }

func (c call) attr(name string) graph.Attr { return c.graph().AttrOf(c.node, name) }

// each gives the node these outputs.
func (c call) each(shapes ...tensor.Shape) tensor.Shape {
	c.table.scratch = append(c.table.scratch, shapes...)
	return nil
}

func (t *Table) ruleOf(id int32) rule {
	switch node := &t.flat.Nodes[id]; node.Kind {
	case inline.Op:
		op := node.Op()
		// A loop may change a shape, so nothing is carried around its cycle.
		if op == "Merge" && slices.ContainsFunc(t.flat.InputsOf(id), func(input inline.Input) bool {
			return input.Node >= 0 && t.flat.Nodes[input.Node].Role == inline.LoopEnd
		}) {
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

var rules = sync.OnceValue(func() map[string]rule {
	table := map[string]rule{}
	for _, group := range ruleGroups {
		for op := range strings.FieldsSeq(group.ops) {
			table[op] = group.derive
		}
	}
	return table
})

var ruleGroups = []struct {
	derive rule
	ops    string
}{
	{passed, "Identity RefIdentity Enter RefEnter Exit RefExit NextIteration StopGradient PreventGradient Snapshot"},
	{same, `CheckNumerics CheckNumericsV2 LoopCond Print DeepCopy Cast ZerosLike OnesLike
		Abs Neg Sign Reciprocal Inv Square Sqrt Rsqrt Exp Expm1 Log Log1p Floor Ceil Round Rint Erf Erfc Lgamma Digamma
		Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Real Imag Conj ComplexAbs Angle Invert LogicalNot IsNan IsInf IsFinite
		Sigmoid Relu Relu6 LeakyRelu Elu Selu Softplus Softsign Softmax LogSoftmax LRN ClipByValue Cumsum Cumprod ReverseV2 ReverseSequence
		FakeQuantWithMinMaxVars FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantizeV2 Dequantize
		BatchNormWithGlobalNormalization MatrixBandPart Bucketize AsString StringToNumber StringToHashBucketFast StringLower StaticRegexReplace`},
	{broadcasting, `Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan FloorDiv TruncateDiv Mod FloorMod TruncateMod Pow Maximum Minimum
		SquaredDifference Atan2 Xdivy Xlogy Complex Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr
		BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift SelectV2`},
	{comparing, "Equal NotEqual"},
	{allAlike, "AddN"},
	{func(c call) tensor.Shape { return c.in(1) }, "Select"},
	{func(c call) tensor.Shape { return refined(c.in(0), c.attr("shape").Shape()) }, "EnsureShape"},
	{identityN, "IdentityN"},
	{func(c call) tensor.Shape { return c.each(passed(c), c.in(0)) }, "Switch RefSwitch"},
	{either, "Merge"},

	{placeholder, "Placeholder PlaceholderV2 PlaceholderWithDefault"},
	{func(c call) tensor.Shape { return c.node.Attr("value").Constant().Shape }, "Const"},
	{variable, "Variable VariableV2"},
	{func(call) tensor.Shape { return tensor.Shape{} }, "VarHandleOp Size Rank VarIsInitializedOp L2Loss"},
	{func(c call) tensor.Shape { return c.held() }, "ReadVariableOp"},
	{func(c call) tensor.Shape { return c.asShape(0) }, "Fill RandomUniform RandomStandardNormal TruncatedNormal StatelessRandomUniformV2 StatelessRandomNormalV2"},
	{func(c call) tensor.Shape { return c.asShape(1) }, "BroadcastTo"},
	{func(c call) tensor.Shape { return withRank(c.asShape(0), 4) }, "Conv2DBackpropInput"},
	{func(c call) tensor.Shape { return tensor.Shape{rankOf(c.in(0))} }, "Shape"},

	{biasAdd, "BiasAdd BiasAddV1"},
	{batchNorm, "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"},
	{convolution, "Conv2D Conv3D DepthwiseConv2dNative"},
	{pooling, "MaxPool AvgPool MaxPool3D AvgPool3D"},
	{resize, "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea"},
	{matMul, "MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3"},
	{reduction, "Sum Mean Prod Max Min All Any EuclideanNorm ArgMax ArgMin"},
	{topK, "TopKV2"},

	{reshape, "Reshape"},
	{squeeze, "Squeeze"},
	{expandDims, "ExpandDims"},
	{transpose, "Transpose ConjugateTranspose"},
	{pad, "Pad PadV2 MirrorPad"},
	{concat, "Concat ConcatV2"},
	{pack, "Pack"},
	{unpack, "Unpack"},
	{split, "Split SplitV"},
	{tile, "Tile"},
	{slice, "Slice"},
	{stridedSlice, "StridedSlice"},
	{gather, "Gather GatherV2 ResourceGather"},
}

func same(c call) tensor.Shape { return c.in(0) }

// passed is same for the ops that a variable's handle may go through.
func passed(c call) tensor.Shape {
	if input := c.input(0); input.Node >= 0 {
		c.table.nodes[c.id].handle = c.table.nodes[input.Node].handle
	}
	return c.in(0)
}

func identityN(c call) tensor.Shape {
	for position := range c.count() {
		c.each(c.in(position))
	}
	return nil
}

// held is the shape of the variable whose handle is the first input.
func (c call) held() tensor.Shape {
	input := c.input(0)
	if input.Node < 0 || c.table.nodes[input.Node].handle == 0 {
		return nil
	}
	origin := &c.table.flat.Nodes[c.table.nodes[input.Node].handle-1]
	if origin.Kind == inline.Op {
		return origin.Stored().Attr("shape").Shape()
	}
	if shapes := origin.Frame.Body.Function.Signature.Inputs[origin.Index].HandleShapes; len(shapes) == 1 {
		return shapes[0]
	}
	return nil
}

func placeholder(c call) tensor.Shape {
	const firstWithScalars = 22 // before this graph version, an empty shape meant an unknown one
	shape := c.node.Attr("shape").Shape()
	if len(shape) == 0 && c.node.Op == "Placeholder" && c.graph().Producer < firstWithScalars {
		return nil
	}
	return shape
}

func variable(c call) tensor.Shape {
	if shape := c.node.Attr("shape").Shape(); len(shape) > 0 || c.node.Op != "Variable" {
		return shape
	}
	return nil
}

func broadcasting(c call) tensor.Shape {
	shape := c.in(0)
	for position := 1; position < c.count(); position++ {
		shape = broadcast(shape, c.in(position))
	}
	return shape
}

func comparing(c call) tensor.Shape {
	// Without this check, operands that do not fit give one scalar.
	if strict := c.node.Attr("incompatible_shape_error"); strict.Present && !strict.Bool() {
		return nil
	}
	return broadcasting(c)
}

func allAlike(c call) (shape tensor.Shape) {
	for position := range c.count() {
		var agree bool
		if shape, agree = merge(shape, c.in(position)); !agree {
			return nil
		}
	}
	return shape
}

// either keeps what all inputs have in common.
func either(c call) tensor.Shape {
	shape := slices.Clone(c.in(0))
	for position := 1; position < c.count(); position++ {
		other := c.in(position)
		if other == nil || len(other) != len(shape) {
			return c.each(nil, tensor.Shape{})
		}
		for axis := range shape {
			if shape[axis] != other[axis] {
				shape[axis] = -1
			}
		}
	}
	return c.each(shape, tensor.Shape{})
}
