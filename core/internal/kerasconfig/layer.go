// Package kerasconfig turns the config of a Keras model into a graph of layers, with the shape of each tensor
// and the weights that each layer calls for. It reads what Keras 1 to 3 and TensorFlow.js write, and knows
// nothing of the files around the config.
package kerasconfig

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Kind says where a layer's behaviour is defined.
type Kind int

// The kinds of Layer.
const (
	Custom   Kind = iota // in its author's code
	Stock                // in Keras
	Input                // an InputLayer
	Operator             // a function of keras.ops or of TensorFlow, listed among the layers
	Model                // by the layers that it lists
)

// A Layer is an entry of a model's list, or a model.
type Layer struct {
	Name      string
	Path      string // the names from below the outermost model down, joined with "/"
	Class     string // as stored
	Kind      Kind
	Entry     Value // all that is stored of it
	Config    Value // its arguments
	Trainable bool  // by its own config; see IsTrainable
	IsImplied bool  // the input of a Sequential model, which Keras does not count as a layer
	Parent    *Layer
	Calls     []*Call // in its parent; a shared layer has several

	IsCountedFromOne bool // the config refers to its first call as node 1

	// Weights is what it calls for, in the order of its building, with those of the layers that it wraps.
	// Unless WeightsAreKnown, it may have others, and their shapes may differ.
	Weights         []Weight
	WeightsAreKnown bool

	Graph *Graph // of a Model
}

// A Graph is what a model computes.
type Graph struct {
	Layers          []*Layer // in the order of the config
	Calls           []*Call  // each after those that feed it, unless there is a cycle
	Inputs, Outputs []Port
	IsSequential    bool
	Problems        []Problem
	isKeras3        bool
	Declared        *Trace // the shapes for the inputs that the config declares
}

// A Problem is a connection that Keras could not make either.
type Problem struct {
	Layer   *Layer
	IsCycle bool
	Target  string // the layer that is not there, or is not called so often
}

// A Port is an input or an output of a model.
type Port struct {
	Key string // in a dict of them; otherwise ""
	Source
}

// A Source is one output of a call.
type Source struct {
	Call   *Call // nil if the config names one that does not exist
	Output int
}

// A Call is one use of a layer.
type Call struct {
	Layer  *Layer
	Number int // among those of its layer
	Index  int // in the Graph's Calls
	Inputs []Argument

	Constants  []Value // the arguments by position, with the zero Value for a tensor
	Keywords   Value
	Mixed      []Mixed  // the other values in a list or dict that holds tensors
	IsConsumed bool     // by another call, and not only as an output of the model
	stored     []Tensor // what its consumers say of its outputs; as long as the last one in use
}

// A Mixed is a value that is passed after so many tensors, as the 0 in x[indices, 0] is.
type Mixed struct {
	Value
	After int
}

// IsForTraining reports whether an argument of a layer has no bearing on inference.
func IsForTraining(argument string) bool {
	for _, ending := range []string{"_initializer", "_regularizer", "_constraint", "dropout", "momentum"} {
		if strings.HasSuffix(argument, ending) {
			return true
		}
	}
	return argument == "trainable" || argument == "seed" || argument == "unit_forget_bias" || argument == "synchronized"
}

// An Argument is a tensor that is passed to a call.
type Argument struct {
	Source
	Keyword  string // "" if it is passed by position
	position int
}

// A Tensor is what is known of a value. Its Shape is nil, and its DType Invalid, if that is not known.
type Tensor struct {
	Shape tensor.Shape
	DType tensor.DType
}

// A Weight is a variable that a layer builds.
type Weight struct {
	Owner     string // the attributes that lead to the inner layer that has it: "forward_layer/cell"
	Name      string
	Shape     tensor.Shape // with -1 where the input's size is not known; nil if nothing is
	Trainable bool         // unless its layer is frozen
	IsAdapter bool         // of LoRA, which a file by path has merged into the kernel
}

// IsTrainable reports whether training the outermost model changes the layer. In Keras 2 a frozen model freezes
// all that is in it. In Keras 3 a layer that was thawed afterwards trains, unless the outermost model is the frozen one.
func (l *Layer) IsTrainable() bool {
	isKeras3 := false
	for outer := l.Parent; outer != nil; outer = outer.Parent {
		isKeras3 = isKeras3 || outer.Graph != nil && outer.Graph.isKeras3
		if !outer.Trainable && (!isKeras3 || outer.Parent == nil) {
			return false
		}
	}
	return l.Trainable
}

// All gives the layers of a model in the order of the config, each nested model followed by its own.
func (l *Layer) All() iter.Seq[*Layer] {
	return func(yield func(*Layer) bool) { l.each(yield) }
}

func (l *Layer) each(yield func(*Layer) bool) bool {
	if l.Graph == nil {
		return true
	}
	for _, inner := range l.Graph.Layers {
		if !yield(inner) || !inner.each(yield) {
			return false
		}
	}
	return true
}

// Function is the name of what an Operator computes, and otherwise "".
func (l *Layer) Function() string {
	if l.Kind != Operator {
		return ""
	}
	return cmp.Or(l.Config.Get("function").Text(), l.Config.Get("node_def").Get("op").Text(), l.Config.Get("method_name", "attr_name").Text(), l.Class)
}

// Wrapped is the layer or the cell in the config of a wrapper.
func (l *Layer) Wrapped() Value {
	if l.Kind != Stock {
		return Value{}
	}
	return l.Config.Get("layer", "cell")
}

// IsKerasModule reports whether a serialized object's module is part of Keras, or is not stated.
func IsKerasModule(entry Value) bool {
	module := entry.Get("module")
	root, _, _ := strings.Cut(strings.TrimPrefix(module.Text(), "tensorflow.python."), ".")
	return !module.Exists() || root == "keras" || root == "tf_keras" || root == "keras_core"
}

func dtypeNamed(name string) (dtype tensor.DType) {
	_ = dtype.UnmarshalJSON([]byte(`"` + name + `"`)) // an unknown name leaves it Invalid
	return dtype
}

// Policy is the name of a layer's dtype policy, such as "float32", "mixed_float16" or "int8_from_float32".
func Policy(config Value) string {
	policy := config.Get("input_dtype", "dtype")
	if mode := policy.Get("config").Get("mode").Text(); mode != "" {
		return mode + "_from_" + policy.Get("config").Get("source_name").Text()
	}
	return cmp.Or(policy.Text(), policy.Get("config").Get("name").Text())
}

// computeType is the type of what a layer computes.
func computeType(config Value) tensor.DType {
	name := cmp.Or(Policy(config), "float32")
	if _, source, isQuantized := strings.Cut(name, "_from_"); isQuantized {
		name = source
	}
	return dtypeNamed(strings.TrimPrefix(name, "mixed_"))
}
