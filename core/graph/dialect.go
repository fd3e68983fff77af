package graph

import (
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Dialect says what the ops of a graph mean, so that nothing else needs to know them by name.
// Later releases may add methods.
type Dialect interface {
	Role(op string) Role
	Category(op string) ops.Category
	Explain(op string) string    // in one sentence, or ""
	Knows(op string) bool        // false for a custom op
	Def(op string) *ops.Def      // nil unless the dialect declares it
	Remarks(node *Node) []string // a few words each, to stand on its box
}

// A Role is the part that an op plays in the structure of a graph. Later releases may add roles.
type Role uint8

// The roles.
const (
	Computes    Role = iota
	Input            // it is fed; its attributes are "dtype" and "shape"
	Holds            // a constant, in its attribute "value"
	Variable         // or the handle of one; its attributes are "dtype" and "shape"
	Passes           // each output has the value of the input at the same position
	Reads            // it gives the values of the variable or constant that it takes
	Calls            // it only runs the function in its attribute "f"
	Loop             // it runs the functions "cond" and "body" on its inputs
	Branch           // it runs one of its functions, which its first input chooses
	LoopEnd          // it closes the cycle of a loop that is spelled out in nodes
	Bookkeeping      // it only orders, asserts or routes
	Lookup           // it picks rows, so with a weight it is an embedding
	Rescales         // with a weight, it is the sign of a normalization that is spelled out in arithmetic
)

func (g *Graph) dialect() Dialect {
	if g.Dialect == nil {
		return TensorFlow
	}
	return g.Dialect
}

// Role is the part that an op plays in the graph's dialect.
func (g *Graph) Role(op string) Role { return g.dialect().Role(op) }

// IsInFile reports whether a node is one of the file's own, and not one that stands for an input or a tensor in a built graph.
func (g *Graph) IsInFile(node *Node) bool { return !g.IsBuilt || !node.Attr("_implied").Present }

// DeclaredShapes returns the shapes that a node states itself: of its value, of its variable, or else of its outputs.
func (g *Graph) DeclaredShapes(node *Node) []tensor.Shape {
	switch role := g.Role(node.Op); {
	case role == Holds:
		return []tensor.Shape{node.Attr("value").Constant().Shape}
	case role == Variable || role == Input && node.StoredShapes() == nil:
		if shapes := node.Attr("shape").Shapes(); shapes != nil {
			return shapes[:1]
		}
	}
	return node.StoredShapes()
}
