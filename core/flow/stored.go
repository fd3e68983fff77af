package flow

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
)

// Stored is a body of the table's meta graph, unchanged. Its nodes keep their positions; a
// function's arguments and results follow them as ports. It fails only if ctx ends.
func Stored(ctx context.Context, links *link.Table, body *graph.Body) (*Graph, error) {
	flat, err := inline.Whole(ctx, body)
	if err != nil {
		return nil, err
	}
	g := newGraph(links, flat)
	g.isStored, g.Nodes = true, make([]Node, 0, len(flat.Nodes)+len(flat.Roots))
	names, edges := make(inline.Names, len(flat.Nodes)), make([]Edge, 0, len(flat.Inputs)+len(flat.Roots))
	connect := func(node *Node, inputs []inline.Input, spelled []string) {
		first := len(edges)
		for position, input := range inputs {
			if input.Node < 0 {
				node.Missing = append(node.Missing, spelled[position])
			} else {
				edges = append(edges, Edge{input.Node, input.Output, int32(position), input.Control, input})
			}
		}
		node.Inputs = edges[first:len(edges):len(edges)]
	}
	for i := range body.Nodes {
		stored := &body.Nodes[i]
		node := Node{Name: names.Take(stored.Name), Op: stored.Op, Origin: Origin{body, stored}, id: int32(i)}
		connect(&node, flat.InputsOf(node.id), stored.Inputs)
		g.Nodes = append(g.Nodes, node)
	}
	if function := body.Function; function != nil {
		for _, argument := range function.Signature.Inputs {
			node := port(Input, argument.Name, names)
			node.id = int32(len(g.Nodes))
			g.Nodes = append(g.Nodes, node)
		}
		for i, result := range function.Signature.Outputs {
			node := port(Output, result.Name, names)
			connect(&node, flat.Roots[i:i+1], function.Returns[i:])
			g.Nodes = append(g.Nodes, node)
		}
	}
	for id := range g.drawn {
		g.drawn[id] = int32(id)
	}
	return g, nil
}
