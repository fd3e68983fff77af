package flow

import (
	"context"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Produces describes an output of a node that is no Output. An Input has the shape that its signature declares.
func (g *Graph) Produces(node, output int) shapes.Fact {
	fact := g.produces(node, output)
	if declared := g.declared[inline.Input{Node: g.Nodes[node].id}]; g.Nodes[node].Kind == Input && !g.isSized && declared != nil && declared.Fits(fact.Shape) {
		fact.Shape = declared
	}
	return fact
}

// Sized is the same computation with the shapes that follow from those of its inputs, which go by their keys.
// They hold in the bodies that it opens too.
func (g *Graph) Sized(inputs map[string]tensor.Shape) *Graph {
	given := map[int32]infer.Tensor{}
	for i := range g.Nodes {
		if node := &g.Nodes[i]; node.Kind == Input && inputs[node.Key] != nil {
			given[node.id] = infer.Tensor{Shape: inputs[node.Key]}
		}
	}
	sized := *g
	// The table outlives the question that first needs it, and bounds its own work.
	sized.isSized, sized.shapes = true, sync.OnceValue(func() *infer.Table { return infer.Sized(context.Background(), g.flat, given) })
	return &sized
}

// Cost is the multiply-adds of one run of an Op of a Sized graph, without those of its Bodies.
func (g *Graph) Cost(node int) infer.Cost { return g.shapes().Cost(g.Nodes[node].id) }

// Rounds is how often a loop of a Sized graph runs its body.
func (g *Graph) Rounds(node int) (count int64, known bool) {
	return g.shapes().Rounds(g.Nodes[node].id)
}

// Misfit is the first node that refused its inputs, among those whose shapes were asked for, and a sentence on why.
func (g *Graph) Misfit() (node int, problem string) {
	for _, mismatch := range g.shapes().Mismatches() {
		if node := g.drawn[mismatch.Node]; node >= 0 {
			return int(node), mismatch.Problem
		}
	}
	return -1, ""
}
