package ops

import (
	"strings"
	"sync"
)

// A Category is a group of ops that are drawn in one colour. It is for this module only.
type Category uint8

// The categories.
const (
	Other         Category = iota // shapes, state and everything else
	Linear                        // convolutions and matrix products
	Activation                    // non-linear functions between layers
	Normalization                 // batch normalization and its kin
	Reduction                     // pooling and reductions
	Arithmetic                    // element-wise mathematics, comparisons and logic
	Control                       // control flow and calls
	Input                         // placeholders, parsing, datasets and files
)

// String is the category's name in lower case, such as "linear".
func (c Category) String() string {
	return [...]string{"other", "linear", "activation", "normalization", "reduction", "arithmetic", "control", "input"}[c]
}

// members lists ops by their whole name, less any version.
var members = [...]string{
	Linear: "Einsum XlaEinsum XlaDot Dilation2D CudnnRNN BlockLSTM LSTMBlockCell GRUBlockCell Conv XlaConv",
	Activation: "Relu Relu6 ReluX LeakyRelu Elu Selu Gelu Prelu Sigmoid Tanh Softmax LogSoftmax Softplus Softsign" +
		" Swish Mish SparseSoftmax",
	Normalization: "LRN InstanceNorm LayerNorm",
	Reduction: "Sum Mean Max Min Prod All Any ArgMax ArgMin EuclideanNorm L2Loss Cumsum Cumprod CumulativeLogsumexp" +
		" TopK ApproxTopK InTopK NthElement Bincount DenseBincount SparseBincount RaggedBincount ReduceJoin" +
		" SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits CTCLoss XlaReduce XlaReduceWindow",
	Arithmetic: "Add AddN AccumulateN BiasAdd Sub Mul MulNoNan Div DivNoNan RealDiv FloorDiv TruncateDiv Mod FloorMod" +
		" TruncateMod Neg Abs Sign Square SquaredDifference Sqrt Rsqrt Pow Exp Expm1 Log Log1p Reciprocal Inv" +
		" Xdivy Xlogy Xlog1py Maximum Minimum ClipByValue Floor Ceil Round Rint NextAfter" +
		" Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Asinh Acosh Atanh Erf Erfc Erfinv Ndtri" +
		" Lgamma Digamma Polygamma Igamma Igammac Betainc Zeta Cross" +
		" Equal NotEqual ApproximateEqual Less LessEqual Greater GreaterEqual IsNan IsInf IsFinite Select" +
		" LogicalAnd LogicalOr LogicalNot BitwiseAnd BitwiseOr BitwiseXor Invert LeftShift RightShift PopulationCount" +
		" Complex ComplexAbs Real Imag Conj Angle AudioSpectrogram Mfcc SparseAdd SparseTensorDenseAdd" +
		" Cholesky Qr Svd Lu Eig SelfAdjointEig MatrixInverse MatrixSolve MatrixTriangularSolve MatrixDeterminant",
	Control: "If StatelessIf Case StatelessCase While StatelessWhile For PartitionedCall StatefulPartitionedCall" +
		" RemoteCall TPUPartitionedCall BatchFunction MapDefun SymbolicGradient XlaCallModule XlaLaunch XlaIf XlaWhile" +
		" Switch SwitchN Merge Enter Exit NextIteration LoopCond RefSwitch RefMerge RefEnter RefExit RefNextIteration" +
		" NoOp ControlTrigger Assert Abort PyFunc PyFuncStateless EagerPyFunc",
	Input: "Placeholder PlaceholderWithDefault Arg ReadFile WriteFile MatchingFiles ImmutableConst RecordInput" +
		" Save SaveSlices Restore RestoreSlice MergeV2Checkpoints ShardedFilename ShardedFilespec LoadAndRemapMatrix" +
		" InitializeTableFromTextFile Print",
}

var categoryByName = sync.OnceValue(func() map[string]Category {
	byName := map[string]Category{}
	for category, names := range members {
		for name := range strings.FieldsSeq(names) {
			byName[name] = Category(category)
		}
	}
	return byName
})

// families gives the category of the ops that have a word in their name. The first match counts.
var families = []struct {
	word     string
	category Category
}{
	{"Dataset", Input}, {"Iterator", Input}, {"Reader", Input}, {"Queue", Input},
	{"Parse", Input}, {"Decode", Input},
	{"Conv2", Linear}, {"Conv3", Linear}, {"MatMul", Linear},
	{"BatchNorm", Normalization},
	{"MaxPool", Reduction}, {"AvgPool", Reduction}, {"Segment", Reduction}, {"SparseReduce", Reduction},
	{"FFT", Arithmetic}, {"Bessel", Arithmetic}, {"Cwise", Arithmetic},
}

// CategoryOf says which group an op belongs to. Versions of an op, its gradient and its
// quantized form go with it; ops from other packages are Other. It is for this module only.
func CategoryOf(op string) Category {
	if def := Lookup(op); def == nil {
		return Other
	}
	name := strings.TrimPrefix(strings.TrimPrefix(op, "_"), "Quantized")
	name = withoutVersion(strings.TrimSuffix(withoutVersion(name), "Grad"))
	if category, isListed := categoryByName()[name]; isListed {
		return category
	}
	for _, family := range families {
		if strings.Contains(name, family.word) {
			return family.category
		}
	}
	return Other
}

// withoutVersion removes a suffix such as "V2".
func withoutVersion(op string) string {
	if n := len(op); n > 2 && op[n-2] == 'V' && '1' <= op[n-1] && op[n-1] <= '9' {
		return op[:n-2]
	}
	return op
}
