package kerasconfig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// MaxCalls is the most calls of layers that a model may stand for, with each nested model counted at each of its calls.
const MaxCalls = 500_000

// maxPath keeps the paths of nested layers from growing faster than the config.
const maxPath = 4096

// Read makes the model that a config describes. Its Graph is nil if it is subclassed, and so lists no layers.
func Read(file string, config Value) (*Layer, error) {
	if config.Class() == "" || !config.Get("config").IsSet() {
		return nil, &fault.Error{Kind: fault.Damaged, File: file, Problem: "has a config without the class_name and config of a model", Advice: "Save the model again."}
	}
	model := newLayer(config, nil, 0)
	if weigh(model) > MaxCalls {
		return nil, &fault.Error{Kind: fault.TooLarge, File: file, Problem: "describes more than 500,000 calls of layers, or has a path of layer names longer than 4,096 bytes"}
	}
	settle(model)
	return model, nil
}

// weigh counts the calls and their arguments, but not far past the limit.
func weigh(l *Layer) (count int) {
	if len(l.Path) > maxPath {
		return MaxCalls + 1
	}
	if l.Graph == nil {
		return 0
	}
	for _, inner := range l.Graph.Layers {
		count += max(1, len(inner.Calls)) * (1 + weigh(inner))
		for _, call := range inner.Calls {
			count += (len(call.Inputs) + len(call.stored)) / 8
		}
		count = min(count, MaxCalls+1)
	}
	return min(count+(len(l.Graph.Inputs)+len(l.Graph.Outputs))/8, MaxCalls+1)
}

func newLayer(entry Value, parent *Layer, position int) *Layer {
	l := &Layer{Class: entry.Class(), Entry: entry, Config: entry.Get("config"), Parent: parent}
	l.Name = cmp.Or(entry.Get("name").Text(), l.Config.Get("name").Text())
	l.Trainable, l.Kind = l.Config.Get("trainable").Bool(true), kindOf(entry, parent)
	if parent != nil {
		l.Name = cmp.Or(l.Name, SnakeCase(l.Class)+"_"+strconv.Itoa(position+1))
		l.Path = parent.pathOf(l.Name)
	}
	if l.Kind == Model && len(l.Path) <= maxPath {
		l.Graph = &Graph{IsSequential: !l.Config.Get("input_layers").Exists()}
		entries := l.Config
		if !entries.IsList() {
			entries = entries.Get("layers")
		}
		for inner := range entries.Items() {
			l.Graph.Layers = append(l.Graph.Layers, newLayer(inner, l, len(l.Graph.Layers)))
			l.Graph.isKeras3 = l.Graph.isKeras3 || inner.Get("config").Get("batch_shape").Exists()
		}
		if l.Graph.IsSequential {
			chain(l)
		} else {
			connect(l)
		}
	}
	return l
}

func (l *Layer) pathOf(name string) string {
	switch {
	case l.Parent == nil:
		return name
	case len(l.Path)+len(name) > maxPath: // which Read refuses
		return tooLongPath
	}
	return l.Path + "/" + name
}

var tooLongPath = strings.Repeat("/", maxPath+1)

// IsModelClass reports whether Keras has a model class of this name.
func IsModelClass(class string) bool {
	return class == "Sequential" || class == "Functional" || class == "Model"
}

func kindOf(entry Value, parent *Layer) Kind {
	class, config := entry.Class(), entry.Get("config")
	listsLayers := config.IsList() || config.Get("layers").IsList()
	startsWithInput := config.Get("layers").At(0).Class() == "InputLayer" // as a subclass of Sequential does
	switch {
	case listsLayers && (IsModelClass(class) || config.Get("input_layers").Exists() || startsWithInput):
		return Model
	case parent == nil || !IsKerasModule(entry):
		return Custom
	case class == "InputLayer":
		return Input
	case isOperator(entry):
		return Operator
	case familyOf(class).rule != nil && !IsNamesake(entry):
		return Stock
	}
	return Custom
}

// telltales has, for the names that people often give their own layers, an argument that the stock class always stores.
var telltales = map[string][]string{
	"Attention": {"use_scale"}, "AdditiveAttention": {"use_scale"}, "MultiHeadAttention": {"key_dim"}, "Dense": {"units", "output_dim"},
	"LayerNormalization": {"axis"}, "RMSNormalization": {"axis"}, "Normalization": {"axis"}, "Embedding": {"input_dim"},
}

// IsNamesake reports whether an entry that states no module is a custom layer with the name of a stock one.
func IsNamesake(entry Value) bool {
	arguments := telltales[entry.Class()]
	return arguments != nil && !entry.Get("module").Exists() && !slices.ContainsFunc(arguments, func(name string) bool { return entry.Get("config").Get(name).Exists() })
}

func isOperator(entry Value) bool {
	switch entry.Class() {
	case "TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer", "InstanceMethod", "InstanceProperty", "ClassMethod":
		return true
	}
	if module := entry.Get("module"); module.Exists() {
		return strings.Contains(module.Text(), ".ops")
	}
	// Keras 3 writes no module in HDF5. There, only an operator lacks the argument of every layer.
	isBare := !entry.Get("config").Get("trainable").Exists()
	return isBare && entry.Get("inbound_nodes").At(0).Get("args").Exists() && operatorRule(entry.Class()) != nil
}

// chain connects each layer of a Sequential model to the one before it.
func chain(model *Layer) {
	g := model.Graph
	if len(g.Layers) == 0 {
		return
	}
	if first := g.Layers[0]; first.Kind != Input {
		name := first.Name + "_input"
		g.Layers = slices.Insert(g.Layers, 0, &Layer{Name: name, Path: model.pathOf(name), Class: "InputLayer", Kind: Input, Trainable: true, Parent: model})
	}
	g.Layers[0].IsImplied = true
	for i, l := range g.Layers {
		call := &Call{Layer: l, Index: i, stored: make([]Tensor, 1)}
		if i > 0 {
			call.Inputs = []Argument{{Source: Source{Call: g.Calls[i-1]}}}
		}
		l.Calls, g.Calls = []*Call{call}, append(g.Calls, call)
	}
	g.Calls[0].stored[0] = sequentialInput(model)
	g.Inputs, g.Outputs = []Port{{Source: Source{Call: g.Calls[0]}}}, []Port{{Source: Source{Call: g.Calls[len(g.Calls)-1]}}}
}

// sequentialInput looks in each place where some release states it.
func sequentialInput(model *Layer) Tensor {
	first := model.Graph.Layers[0]
	if !first.Entry.Exists() {
		first = model.Graph.Layers[1]
	}
	if first.Graph != nil && len(first.Graph.Inputs) == 1 && first.Graph.Inputs[0].Call != nil {
		return first.Graph.Inputs[0].Call.stored[0]
	}
	input := declaredInput(first.Config)
	for _, stated := range []Value{model.Config.Get("build_input_shape"), model.Entry.Get("build_config").Get("input_shape")} {
		if input.Shape == nil {
			input.Shape = stated.Shape()
		}
	}
	return input
}

func declaredInput(config Value) Tensor {
	input := Tensor{Shape: config.Get("batch_shape", "batch_input_shape").Shape(), DType: computeType(config)}
	if spec := config.Get("type_spec"); input.Shape == nil && spec.IsSet() {
		input.Shape = spec.Get("serialized", "config").At(0).Shape()
	}
	input.Shape = sane(input.Shape)
	return input
}

// sane turns every impossible size into an unknown one, and an impossible rank too.
func sane(shape tensor.Shape) tensor.Shape {
	if len(shape) > maxRank {
		return nil
	}
	for i, size := range shape {
		if size < -1 || size > maxAxis {
			shape[i] = -1
		}
	}
	return shape
}

// SnakeCase is the name that Keras derives from a class: "conv2d_transpose", "p_re_lu".
func SnakeCase(class string) string {
	isSmall := func(i int) bool { return i < len(class) && 'a' <= class[i] && class[i] <= 'z' }
	var name []byte
	for i, c := range []byte(class) {
		if 'A' <= c && c <= 'Z' {
			if c += 'a' - 'A'; i > 0 && (isSmall(i-1) || isSmall(i+1)) {
				name = append(name, '_')
			}
		}
		name = append(name, c)
	}
	return string(name)
}
