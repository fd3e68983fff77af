package graphbuild

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An Attr is a named setting of a node.
type Attr struct {
	name              string
	value             []byte // an AttrValue
	isDefault, isFunc bool
}

// AsDefault marks a value that the file leaves out. It must be the same for every node of the op.
func (a Attr) AsDefault() Attr {
	a.isDefault = true
	return a
}

func (a Attr) declaration() ops.AttrDef {
	if a.isFunc {
		return ops.AttrDef{Name: a.name, Type: "func"}
	}
	return ops.AttrDef{Name: a.name, Default: a.value}
}

// Text is a value that is shown as it is spelled here, such as SAME or "relu".
func Text(name, text string) Attr { return Attr{name: name, value: appendText(nil, 2, text)} }

// Int is an integer.
func Int(name string, n int64) Attr { return Attr{name: name, value: appendNumber(nil, 3, uint64(n))} }

// Bool is a truth value.
func Bool(name string, b bool) Attr { return Attr{name: name, value: appendBool(nil, b)} }

// DType is an element type.
func DType(name string, dtype tensor.DType) Attr {
	return Attr{name: name, value: appendDType(nil, dtype)}
}

// Shape is a shape, of unknown rank if it is nil.
func Shape(name string, shape tensor.Shape) Attr {
	return Attr{name: name, value: appendShape(nil, shape)}
}

// Constant is a tensor of little-endian numbers.
func Constant(name string, of Type, data []byte) Attr {
	encoded := appendMessage(appendNumber(nil, 1, uint64(of.DType)), 2, encodeShape(of.Shape))
	return Attr{name: name, value: appendMessage(nil, 8, appendMessage(encoded, 4, data))}
}

// Elsewhere is a tensor whose values only the model's weights give.
func Elsewhere(name string, of Type) Attr {
	encoded := appendMessage(appendNumber(nil, 1, uint64(of.DType)), 2, encodeShape(of.Shape))
	return Attr{name: name, value: appendMessage(nil, 8, appendNumber(encoded, tensor.ElsewhereField, 1))}
}

// Encoded is a value that is a TensorFlow AttrValue already.
func Encoded(name string, value []byte) Attr { return Attr{name: name, value: value} }

// Func names a function that the node runs. A loop's are "cond" and "body", and a call's is "f".
func Func(name string, function *Body) Attr { return FuncNamed(name, function.Function) }

// FuncNamed is Func for a function that the graph borrows.
func FuncNamed(name, function string) Attr {
	return Attr{name: name, value: appendMessage(nil, 10, appendText(nil, 1, function)), isFunc: true}
}

// Texts is a list of what Text takes.
func Texts(name string, texts []string) Attr {
	return list(name, texts, func(to []byte, text string) []byte { return appendText(to, 2, text) })
}

// Ints is a list of integers.
func Ints(name string, numbers []int64) Attr {
	return list(name, numbers, func(to []byte, n int64) []byte { return appendNumber(to, 3, uint64(n)) })
}

// DTypes is a list of element types.
func DTypes(name string, dtypes []tensor.DType) Attr { return list(name, dtypes, appendDType) }

// Shapes is a list of shapes.
func Shapes(name string, shapes []tensor.Shape) Attr { return list(name, shapes, appendShape) }

func list[T any](name string, items []T, add func([]byte, T) []byte) Attr {
	var encoded []byte
	for _, item := range items {
		encoded = add(encoded, item)
	}
	return Attr{name: name, value: appendMessage(nil, 1, encoded)}
}

func appendAttr(to []byte, field protowire.Number, attr Attr) []byte {
	return appendMessage(to, field, appendMessage(appendText(nil, 1, validText(attr.name)), 2, attr.value))
}

func appendMessage(to []byte, field protowire.Number, message []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, field, protowire.BytesType), message)
}

func appendText(to []byte, field protowire.Number, text string) []byte {
	return protowire.AppendString(protowire.AppendTag(to, field, protowire.BytesType), text)
}

func appendNumber(to []byte, field protowire.Number, number uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(to, field, protowire.VarintType), number)
}

func appendBool(to []byte, b bool) []byte { return appendNumber(to, 5, protowire.EncodeBool(b)) }

func appendDType(to []byte, dtype tensor.DType) []byte { return appendNumber(to, 6, uint64(dtype)) }

func appendShape(to []byte, shape tensor.Shape) []byte {
	return appendMessage(to, 7, encodeShape(shape))
}

func encodeShape(shape tensor.Shape) (encoded []byte) {
	if shape == nil {
		return appendNumber(nil, 3, 1)
	}
	for _, size := range shape {
		encoded = appendMessage(encoded, 2, appendNumber(nil, 1, uint64(size)))
	}
	return encoded
}

// Decoded is the attributes as a graph gives them, by name.
func Decoded(attrs ...Attr) map[string]graph.Attr {
	decoded := make(map[string]graph.Attr, len(attrs))
	for _, attr := range attrs {
		decoded[attr.name] = graph.AttrFromBytes(attr.name, attr.value)
	}
	return decoded
}
