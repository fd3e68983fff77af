// Package graphbuild lets a format that holds no GraphDef fill a graph.Graph.
//
// It spells the graph as a GraphDef in memory, so that one reader and one kind of attribute serve every format.
package graphbuild

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
	"google.golang.org/protobuf/encoding/protowire"
)

// A Builder collects the bodies of one graph.
type Builder struct {
	Top   *Body
	Rules func(op string) infer.Rules // the sizes and the cost of each op; without it, all are free

	meaningOf func(op string) (Meaning, bool)
	functions []*Body
	names     inline.Names
	declared  map[string]ops.Def
}

// A Body is the top level or a function.
type Body struct {
	Function string // "" for the top level

	builder   *Builder
	names     inline.Names
	nodes     []byte
	arguments []Tensor
	results   []Tensor
	effects   []string
}

// A Type is what is known of a tensor: tensor.Invalid and a nil shape where nothing is.
type Type struct {
	DType tensor.DType
	Shape tensor.Shape
}

// A Tensor is an output of a node, or an argument of a function. One may be made for a node that is added later.
type Tensor struct {
	Node   string
	Output int
	Type

	isArgument bool
}

// A Node is one op of the file.
type Node struct {
	Name    string // from the body's Name. Slashes part its scopes
	Op      string
	Inputs  []Input
	Outputs []Type
	Attrs   []Attr
	Remarks []string // to stand on its box, such as an activation

	RunsAnyway bool // in a function, though no result needs it
}

// An Input is a tensor with the op's word for it, which may be "".
type Input struct {
	Name string
	Tensor
}

// New starts a graph in a dialect, whose function says what an op means, and whether it is a stock one.
func New(meaningOf func(op string) (Meaning, bool)) *Builder {
	b := &Builder{meaningOf: meaningOf, names: inline.Names{}, declared: map[string]ops.Def{}}
	b.Top = &Body{builder: b, names: inline.Names{}}
	return b
}

// Function adds a function, under a name as near to the wanted one as can be.
func (b *Builder) Function(wanted string) *Body {
	body := &Body{Function: b.names.Take(clean(wanted)), builder: b, names: inline.Names{}}
	b.functions = append(b.functions, body)
	return body
}

var reserved = strings.NewReplacer(":", "_", "^", "_")

func clean(name string) string { return cmp.Or(reserved.Replace(validText(name)), "unnamed") }

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Name takes a name for one node, as near to the wanted one as can be.
func (b *Body) Name(wanted string) string { return b.names.Take(clean(wanted)) }

// Input adds what is fed: a node at the top level, and the next argument in a function.
func (b *Body) Input(name string, of Type) Tensor {
	if b.Function == "" {
		return b.implied(name, inputOp, of, DType("dtype", of.DType), Shape("shape", of.Shape))
	}
	b.arguments = append(b.arguments, Tensor{Node: name, Type: of, isArgument: true})
	return b.arguments[len(b.arguments)-1]
}

// Weight adds the node of a stored tensor. The second result is for the tensor's weights.Weight.
func (b *Body) Weight(name string, of Type) (Tensor, *weights.Node) {
	return b.implied(name, weightOp, of, DType("dtype", of.DType), Shape("shape", of.Shape)), b.Place(name)
}

// Constant adds a few little-endian numbers, such as an axis or a shape, to be shown on the ops that take them.
func (b *Body) Constant(name string, of Type, data []byte) Tensor {
	return b.implied(name, constantOp, of, Constant("value", of, data))
}

// Call adds a node that runs a function, and that the file does not have itself. The function must have its results.
func (b *Body) Call(function *Body, arguments []Tensor) []Tensor {
	node := Node{Name: b.Name(function.Function), Op: callOp, Attrs: []Attr{Func("f", function), Bool("_implied", true)}}
	for _, argument := range arguments {
		node.Inputs = append(node.Inputs, Input{Tensor: argument})
	}
	for _, result := range function.results {
		node.Outputs = append(node.Outputs, result.Type)
	}
	return b.Add(node)
}

// Place is a node of the body as weights and findings refer to it.
func (b *Body) Place(name string) *weights.Node {
	return &weights.Node{Function: b.Function, Name: name}
}

func (b *Body) implied(name, op string, of Type, attrs ...Attr) Tensor {
	return b.Add(Node{Name: name, Op: op, Outputs: []Type{of}, Attrs: append(attrs, Bool("_implied", true))})[0]
}

// Return sets the results of a function.
func (b *Body) Return(results ...Tensor) { b.results = results }

// Add adds a node, and returns its outputs.
func (b *Body) Add(node Node) []Tensor {
	node.Op = cmp.Or(validText(node.Op), "unnamed")
	outputs, dtypes, shapes := make([]Tensor, len(node.Outputs)), make([]tensor.DType, len(node.Outputs)), make([]tensor.Shape, len(node.Outputs))
	for i, output := range node.Outputs {
		outputs[i], dtypes[i], shapes[i] = Tensor{Node: node.Name, Output: i, Type: output}, output.DType, output.Shape
	}
	encoded, inputNames := appendText(appendText(nil, 1, node.Name), 2, node.Op), make([]string, len(node.Inputs))
	for i, input := range node.Inputs {
		encoded, inputNames[i] = appendText(encoded, 3, b.spell(input.Tensor)), cmp.Or(input.Name, strconv.Itoa(i))
	}
	own := []Attr{DTypes("_dtypes", dtypes), Shapes("_output_shapes", shapes), Texts("_input_names", inputNames), Texts("_remarks", node.Remarks)}
	def := b.builder.declare(node.Op)
	if node.RunsAnyway {
		def.Stateful, b.effects = true, append(b.effects, node.Name)
		b.builder.declared[node.Op] = def
	}
	for _, attr := range slices.Concat(node.Attrs, own) {
		if (attr.isDefault || attr.isFunc) && def.Attr(attr.name) == nil {
			def.Attrs = append(def.Attrs, attr.declaration())
			b.builder.declared[node.Op] = def
		}
		if !attr.isDefault {
			encoded = appendAttr(encoded, 5, attr)
		}
	}
	field := protowire.Number(1)
	if b.Function != "" {
		field = 3
	}
	b.nodes = appendMessage(b.nodes, field, encoded)
	return outputs
}

const outputList = "output"

func (b *Builder) declare(op string) ops.Def {
	def, known := b.declared[op]
	if !known {
		def = ops.Def{Name: op, Outputs: []ops.Arg{{Name: outputList, TypeListAttr: "_dtypes"}}}
		b.declared[op] = def
	}
	return def
}

func (b *Body) spell(t Tensor) string {
	switch {
	case t.isArgument:
		return t.Node
	case b.Function != "":
		return t.Node + ":" + outputList + ":" + strconv.Itoa(t.Output)
	}
	return t.String()
}

// String names a tensor of the top level, as a port of a signature does.
func (t Tensor) String() string {
	if t.Output == 0 {
		return t.Node
	}
	return t.Node + ":" + strconv.Itoa(t.Output)
}

// Port is a tensor of the top level as a port of a signature.
func (t Tensor) Port(key string) savedmodel.Port {
	return savedmodel.Port{Key: key, Encoding: savedmodel.Dense, Tensor: t.String(), DType: t.DType, Shape: t.Shape}
}

func (b *Body) encodeFunction() []byte {
	signature, shapes := appendText(nil, 1, b.Function), make([]tensor.Shape, len(b.arguments))
	arg := func(name string, of Type) []byte { return appendNumber(appendText(nil, 1, name), 3, uint64(of.DType)) }
	for i, argument := range b.arguments {
		signature, shapes[i] = appendMessage(signature, 2, arg(argument.Node, argument.Type)), argument.Shape
	}
	var returns []byte
	for i, result := range b.results {
		name := "result_" + strconv.Itoa(i)
		signature = appendMessage(signature, 3, arg(name, result.Type))
		returns = appendMessage(returns, 4, appendText(appendText(nil, 1, name), 2, b.spell(result)))
	}
	for _, name := range b.effects {
		signature, returns = appendText(signature, 20, name), appendMessage(returns, 6, appendText(appendText(nil, 1, name), 2, name))
	}
	return appendAttr(slices.Concat(appendMessage(nil, 1, signature), b.nodes, returns), 5, Shapes("_input_shapes", shapes))
}

// MetaGraph finishes the graph. The file is the one to blame for any fault, and the signatures and their ports may be in any order.
func (b *Builder) MetaGraph(ctx context.Context, file string, signatures ...*savedmodel.Signature) (*savedmodel.MetaGraph, error) {
	var library []byte
	for _, function := range b.functions {
		library = appendMessage(library, 1, function.encodeFunction())
	}
	g, err := graph.Decode(ctx, wire.Derived(file, appendMessage(b.Top.nodes, 2, library)))
	if err != nil {
		return nil, err
	}
	g.Dialect, g.Declared, g.IsBuilt = &dialect{b.meaningOf, b.Rules}, b.declared, true
	byKey := func(a, b savedmodel.Port) int { return strings.Compare(a.Key, b.Key) }
	for _, signature := range signatures {
		slices.SortStableFunc(signature.Inputs, byKey)
		slices.SortStableFunc(signature.Outputs, byKey)
	}
	slices.SortStableFunc(signatures, func(a, b *savedmodel.Signature) int { return strings.Compare(a.Key, b.Key) })
	return &savedmodel.MetaGraph{Graph: g, Signatures: signatures}, nil
}
