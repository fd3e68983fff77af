package infer

import (
	"cmp"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Rules is all that a dialect says of the sizes and the cost of one op. Only a Sized table asks.
// With the zero Rules an op is free, and its outputs have the shapes that are stored.
// Constants, loops and branches need none, since their graph.Role says enough.
type Rules struct {
	// Like is the TensorFlow op whose shapes, values and cost this one has.
	Like string
	// Adapt, if set, changes a site's Inputs and Attrs to those that Like takes.
	Adapt func(*Site)

	// Shapes and Cost, if set, take the place of Like's. Shapes is asked before the site has Outputs.
	Shapes func(*Site) []tensor.Shape
	Cost   func(*Site) Cost
	// Values, with Shapes, gives the elements of a small integer output, or nil.
	Values func(*Site) []int64

	RunsOnce bool // it hands its inputs to its one function, and gives that one's results
	IsLayer  bool // a node is a whole layer, and not one step of the scope that it is in
}

// A Dialect is a graph.Dialect with rules of its own. Any other has TensorFlow's.
type Dialect interface {
	Rules(op string) Rules
}

// RulesOf asks a graph's dialect about an op.
func RulesOf(g *graph.Graph, op string) Rules {
	if own, hasOwn := g.Dialect.(Dialect); hasOwn {
		return own.Rules(op)
	}
	return TensorFlowRules(op)
}

// A Site is a node with what is known of its tensors. Rules must not change the shapes and values in it.
type Site struct {
	graph.NodeAt
	Inputs  []Tensor
	Outputs []tensor.Shape
	Attrs   map[string]graph.Attr // that stand before the node's own
	Like    string                // set by Adapt where the op that it is like depends on its attributes
}

// In is the shape of an input, or nil.
func (s *Site) In(position int) tensor.Shape { return s.Input(position).Shape }

// Input is the zero Tensor for one that the node lacks.
func (s *Site) Input(position int) Tensor {
	if position < 0 || position >= len(s.Inputs) || len(s.Inputs[position].Shape) > tensor.MaxRank {
		return Tensor{}
	}
	return s.Inputs[position]
}

// Out is the shape of an output, or nil.
func (s *Site) Out(index int) tensor.Shape { return at(s.Outputs, index) }

// Attr is an attribute as it is adapted or stored.
func (s *Site) Attr(name string) graph.Attr {
	if attr, isAdapted := s.Attrs[name]; isAdapted {
		return attr
	}
	return s.Node().Attr(name)
}

// An operation is a node as a rule sees it: as stored, or as the op that it is Like.
type operation struct {
	Op     string
	stored *graph.Node
	site   *Site // nil if it is as stored
}

func (o operation) Attr(name string) graph.Attr {
	if o.site != nil {
		return o.site.Attr(name)
	}
	return o.stored.Attr(name)
}

// sizedRule is the rule of a node in a Sized table, if that is not simply the one that TensorFlow's op has.
func sizedRule(node *inline.Node) rule {
	g, op := node.Frame.Body.Graph(), node.Op()
	switch own := RulesOf(g, op); {
	case own.RunsOnce:
		return call.followCall
	case own.Shapes != nil:
		return func(c call) tensor.Shape { return c.each(own.Shapes(c.table.site(c.id, own))...) }
	case own.Like != "" && (own.Like != op || g.IsBuilt):
		return func(c call) tensor.Shape { return c.applyLike(own) }
	}
	switch role := g.Role(op); {
	case !g.IsBuilt:
		return sizedRules[op]
	case role == graph.Loop:
		return call.followLoop
	case role == graph.Branch:
		return call.followBranches
	case role == graph.Passes || role == graph.Reads:
		return passed
	}
	return nil
}

func (c call) applyLike(own Rules) tensor.Shape {
	site := c.table.site(c.id, own)
	like := cmp.Or(site.Like, own.Like)
	derive := sizedRules[like]
	if derive == nil {
		derive = rules()[like]
	}
	if derive == nil {
		return nil
	}
	c.node = operation{like, c.node.stored, site}
	c.table.adapted[c.id] = c.node
	return derive(c)
}

// site describes a node whose inputs are settled.
func (t *Table) site(id int32, own Rules) *Site {
	node := &t.flat.Nodes[id]
	site := &Site{NodeAt: graph.NodeAt{Body: node.Frame.Body, Index: int(node.Index)}}
	for _, input := range t.flat.InputsOf(id) {
		if !input.Control {
			site.Inputs = append(site.Inputs, t.tensor(input))
		}
	}
	if own.Adapt != nil {
		own.Adapt(site)
	}
	return site
}
