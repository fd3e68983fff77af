// Package flow turns a stored graph into the one that is drawn: either the computation behind some
// outputs, with calls inlined and weights set beside the ops that read them, or a body as it is stored.
//
// It is for this module only.
package flow

import (
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Graph is safe for concurrent use. Callers must not change its fields.
type Graph struct {
	Nodes   []Node      // in a computation, each after its data inputs, but for the edges that close a loop
	Body    *graph.Body // the top level, or the function that is shown
	Inlined int         // how many calls were replaced by their functions

	isStored bool
	links    *link.Table
	flat     *inline.Graph
	drawn    []int32 // for each node of flat, its position in Nodes or -1
	bound    map[int32]Chip
	declared map[inline.Input]tensor.Shape // by a signature
	isSized  bool
	shapes   func() *shapes.Table
	spots    func() map[link.Place]Spot
}

// Kind says what a Node is.
type Kind uint8

// The kinds of Node.
const (
	Op     Kind = iota
	Input       // of a signature, a function's argument, or a placeholder
	Output      // of a signature, a chosen output, or a function's result
)

// A Node is known by its position in Graph.Nodes.
type Node struct {
	Kind    Kind
	Name    string // unique. An Op's has its scopes before slashes; a port's is "input:" or "output:" and its Key
	Key     string // of a port
	Op      string // of an Op
	Origin  Origin // for a port, the node that it feeds or fetches, if there is one
	Inputs  []Edge
	Chips   []Chip
	Missing []string // its stored inputs that name nothing

	id int32 // in the flat graph; -1 for an Output
}

// An Origin is a node in the file. The zero Origin is none.
type Origin struct {
	Body *graph.Body
	Node *graph.Node
}

// Place names the origin. It is the zero Place for none.
func (o Origin) Place() link.Place {
	if o.Node == nil {
		return link.Place{}
	}
	return link.Place{Function: o.Body.FunctionName(), Node: o.Node.Name}
}

// An Edge arrives at a node.
type Edge struct {
	From     int32 // position in Graph.Nodes
	Output   int32 // of that node; -1 for a control edge, and if its op is unknown
	Position int32 // among the stored inputs of the node that it arrives at; -1 for a control edge of a computation
	Control  bool

	tensor inline.Input // as the node itself receives it
}

// A Chip is a variable or constant that a node takes as an input.
type Chip struct {
	Name       string // the variable's, or that of the constant's node
	Position   int32  // among the node's stored inputs
	IsVariable bool
	Variable   *link.Variable // nil for a constant, and for a variable that a function makes itself
	Origin     Origin         // the Const, or the variable's node

	tensor inline.Input
}

// Type is the type and shape of the chip's constant, or of the contents of its variable.
func (c Chip) Type() (tensor.DType, tensor.Shape) {
	switch {
	case c.Variable != nil:
		return c.Variable.DType, c.Variable.Shape
	case c.IsVariable:
		return c.Origin.Node.Attr("dtype").DType(), c.Origin.Node.Attr("shape").Shape()
	}
	constant := c.Origin.Node.Attr("value").Constant()
	return constant.DType, constant.Shape
}

func newGraph(links *link.Table, flat *inline.Graph) *Graph {
	g := &Graph{Body: flat.Frames[0].Body, Inlined: len(flat.Frames) - 1, links: links, flat: flat}
	g.drawn = make([]int32, len(flat.Nodes))
	for id := range g.drawn {
		g.drawn[id] = -1
	}
	g.shapes = sync.OnceValue(func() *shapes.Table { return shapes.OfFlat(flat) })
	g.spots = sync.OnceValue(g.listSpots)
	return g
}

// Carries describes the tensor on an edge. Shapes are worked out on first use.
func (g *Graph) Carries(edge Edge) shapes.Fact {
	if edge.Control {
		return shapes.Fact{}
	}
	fact := g.shapes().Output(int(edge.tensor.Node), int(edge.tensor.Output))
	// A conflict belongs on the edge even if nodes that are not drawn lie between.
	if g.Nodes[edge.From].id != edge.tensor.Node {
		if source := g.produces(int(edge.From), int(edge.Output)); source.Conflict {
			return source
		}
	}
	if fact.Shape == nil {
		fact.Shape, fact.Stored = g.declared[edge.tensor], g.declared[edge.tensor]
	}
	return fact
}

// produces describes an output of a node.
func (g *Graph) produces(node, output int) shapes.Fact {
	return g.shapes().Output(int(g.Nodes[node].id), output)
}

// origin is the stored node behind a node of the flat graph. That of a result is the call.
func (g *Graph) origin(id int32) Origin {
	if id < 0 {
		return Origin{}
	}
	switch node := &g.flat.Nodes[id]; node.Kind {
	case inline.Op, inline.Fed:
		return Origin{node.Frame.Body, node.Stored()}
	case inline.Result:
		return callOf(node.Frame)
	}
	return Origin{}
}

func callOf(frame *inline.Frame) Origin {
	return Origin{frame.Parent.Body, frame.Caller()}
}

func port(kind Kind, key string, names inline.Names) Node {
	if kind == Input {
		return Node{Kind: kind, Name: names.Take("input:" + key), Key: key, id: -1}
	}
	return Node{Kind: kind, Name: names.Take("output:" + key), Key: key, id: -1}
}
