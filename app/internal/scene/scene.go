// Package scene turns a flat graph into pictures. It groups the nodes by their name scopes, and lays
// out only the scopes that are open, one at a time, so the work follows what is shown.
package scene

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Graph is what a Scene shows.
type Graph struct {
	Nodes   []Node
	Edges   []Edge
	Dialect graph.Dialect // of its ops
	// These word what is drawn, and only that: the shape on an edge, which may be "", and a chip.
	// A minor edge carries bookkeeping, such as a size, and is not worth a straight line.
	EdgeText    func(edge int) (text string, isMinor bool)
	ChipText    func(node, chip int) string
	WeightShape func(node, chip int) (_ tensor.Shape, isWeight bool)
}

// A Node is an op, or a port of the graph.
type Node struct {
	Name  string // slashes part the scopes of an op
	Op    string
	Kind  picture.Kind // Op, Input or Output
	Chips []Chip
}

// A Chip is a variable, constant or body that a node uses.
type Chip struct {
	Kind     picture.ChipKind
	Position int32  // of a weight or constant, among those of its node in the model
	Name     string // in full; weights of one name count once

	holder *graph.Node // of a variable or constant, since their names may repeat
}

// IsInput says whether the chip is a weight or a constant.
func (c Chip) IsInput() bool { return c.Kind == picture.Weight || c.Kind == picture.Constant }

// An Edge carries an output of one node to another.
type Edge struct {
	From, Output, To int
	Back             bool // it closes a loop
}

// Control is the Output of a control edge.
const Control = -1

// A Scene is a graph with its scopes. Nodes and scopes are both items, and share one range of IDs:
// a node's is its index, and the scopes follow.
type Scene struct {
	graph    Graph
	incoming [][]int32 // the edges into each node
	scopes   []scope   // the first is the root
	parents  []int     // of each item
	titles   []string  // of each item, relative to its parent
	nodes    []int     // in such an order that each scope has a range
	outer    string    // the scope that holds every op, and so is not drawn
	folded   []string  // what Find searches, made on first use
}

type scope struct {
	name       string // in full
	children   []int  // sources first
	first, end int    // its range of Scene.nodes
	isSection  bool
	summary    *summary
	lastLayout *cachedLayout
}

// New groups the nodes of g. It fails only when ctx is cancelled.
func New(ctx context.Context, g Graph) (*Scene, error) {
	meter := progress.Start(ctx, "Grouping the graph", int64(len(g.Nodes)))
	s := &Scene{graph: g, incoming: edgesBy(g, func(e *Edge) int { return e.To })}
	if err := s.buildScopes(meter); err != nil {
		return nil, err
	}
	s.numberNodes()
	if s.cutLargeScopes() {
		s.numberNodes()
	}
	return s, ctx.Err()
}

// edgesBy lists the edges at each node.
func edgesBy(g Graph, end func(*Edge) int) [][]int32 {
	counts := make([]int, len(g.Nodes))
	for i := range g.Edges {
		counts[end(&g.Edges[i])]++
	}
	lists, all := make([][]int32, len(g.Nodes)), make([]int32, len(g.Edges))
	for node, count := range counts {
		lists[node], all = all[:0:count], all[count:]
	}
	for i := range g.Edges {
		node := end(&g.Edges[i])
		lists[node] = append(lists[node], int32(i))
	}
	return lists
}

func (s *Scene) root() int            { return len(s.graph.Nodes) }
func (s *Scene) isNode(item int) bool { return item < s.root() }
func (s *Scene) scope(item int) *scope {
	return &s.scopes[item-s.root()]
}

// NodesOf lists the nodes that an item is or holds.
func (s *Scene) NodesOf(item int) []int {
	if s.isNode(item) {
		return []int{item}
	}
	return s.nodes[s.scope(item).first:s.scope(item).end]
}

// Chips lists a node's chips.
func (s *Scene) Chips(node int) []Chip { return s.graph.Nodes[node].Chips }

// Has says whether an ID is that of a node or scope.
func (s *Scene) Has(item int) bool { return item >= 0 && item < len(s.parents) && item != s.root() }

// ScopeNamed finds a scope or section by its full name, or gives picture.None.
func (s *Scene) ScopeNamed(name string) int {
	if i := slices.IndexFunc(s.scopes, func(scope scope) bool { return scope.name == name }); i > 0 {
		return s.root() + i
	}
	return picture.None
}

// Outer is the scope that holds every op, if there is one. It is always open, and has no frame.
func (s *Scene) Outer() string { return s.outer }

// Reveal lists the scopes that must be open for an item to be seen, outermost first.
func (s *Scene) Reveal(item int) []int {
	var scopes []int
	for item = s.parents[item]; item > s.root(); item = s.parents[item] {
		scopes = append(scopes, item)
	}
	slices.Reverse(scopes)
	return scopes
}

// FirstOpen lists the scopes that start open: each that stands alone and holds most of its parent,
// and while the picture has too few boxes to say anything, the largest that is more than one layer.
func (s *Scene) FirstOpen() (open []int) {
	const fewBoxes = 3
	boxes := slices.DeleteFunc(slices.Clone(s.scope(s.root()).children), func(item int) bool {
		return s.isNode(item) && s.graph.Nodes[item].Kind != picture.Op
	})
	size := func(item int) int { return len(s.NodesOf(item)) }
	for parent := s.root(); ; {
		scopes := slices.DeleteFunc(slices.Clone(s.scope(parent).children), s.isNode)
		if len(scopes) != 1 || 2*size(scopes[0]) < size(parent) {
			if len(boxes) > fewBoxes {
				return open
			}
			scopes = slices.DeleteFunc(slices.Clone(boxes), func(item int) bool { return s.isNode(item) || s.summarize(item).kind != "" })
		}
		if len(scopes) == 0 {
			return open
		}
		parent = slices.MaxFunc(scopes, func(a, b int) int { return size(a) - size(b) })
		boxes = append(slices.DeleteFunc(boxes, func(item int) bool { return item == parent }), s.scope(parent).children...)
		open = append(open, parent)
	}
}
