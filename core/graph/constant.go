package graph

import (
	"iter"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Constant is a tensor that is stored in the graph.
type Constant struct {
	DType tensor.DType
	Shape tensor.Shape

	stored wire.Message
}

// DecodeConstant reads the type and shape of a TensorProto. It is for this module only.
func DecodeConstant(message wire.Message) (constant Constant, err error) {
	constant = Constant{Shape: tensor.Shape{}, stored: message}
	for r := message.Read(&err); r.Next(); {
		switch r.Tag {
		case wire.Varint | 1:
			constant.DType = tensor.DType(r.Int32())
		case wire.Bytes | 2:
			constant.Shape = tensor.DecodeShape(r.Nested())
		}
	}
	return constant, err
}

// Tensor prepares to read the values. Large ones stay in the file.
func (c Constant) Tensor() (tensor.Tensor, error) { return tensor.DecodeAs(c.stored, c.DType, c.Shape) }

// StoredSize is the bytes that the constant takes in the file.
func (c Constant) StoredSize() int64 { return c.stored.Size() }

// ConstantNodes yields each node that holds its own value, with its body. The value is its attribute "value".
func (g *Graph) ConstantNodes() iter.Seq2[*Body, *Node] {
	return func(yield func(*Body, *Node) bool) {
		for body := range g.Bodies() {
			for i := range body.Nodes {
				if node := &body.Nodes[i]; g.Role(node.Op) == Holds && !yield(body, node) {
					return
				}
			}
		}
	}
}

// Constants yields the value of each Const node, named "node" or "function/node".
func (g *Graph) Constants() iter.Seq2[string, Constant] {
	return func(yield func(string, Constant) bool) {
		for body, node := range g.ConstantNodes() {
			if !yield(body.Qualified(node.Name), node.Attr("value").Constant()) {
				return
			}
		}
	}
}

// Qualified is a node's name in the whole graph: "node" or "function/node".
func (b *Body) Qualified(node string) string {
	if b.Function == nil {
		return node
	}
	return b.Function.Name + "/" + node
}
