package flow

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
)

// A Spot is a node of a Graph, or one of its chips.
type Spot struct {
	Node  int
	Chip  int  // position in the node's Chips, or -1
	Exact bool // it is the very node that was asked for, and not one that stands in for it
}

// Find tells where a stored node is drawn; if in several places, the first. A node that only passes
// a value on is found at the chip or node that the value comes from, and an inlined call at its result.
func (g *Graph) Find(place link.Place) (Spot, bool) {
	spot, found := g.spots()[place]
	return spot, found
}

func (g *Graph) listSpots() map[link.Place]Spot {
	spots := make(map[link.Place]Spot, len(g.flat.Nodes))
	add := func(origin Origin, spot Spot) {
		if _, taken := spots[origin.Place()]; !taken && origin.Node != nil {
			spots[origin.Place()] = spot
		}
	}
	for position := range g.Nodes {
		add(g.Nodes[position].Origin, Spot{position, -1, true})
	}
	met := map[inline.Input]bool{}
	addHidden := func(input inline.Input, spot Spot) {
		for input.Node >= 0 && !input.Control && g.drawn[input.Node] < 0 && !met[input] {
			met[input] = true
			add(g.origin(input.Node), spot)
			behind := g.flat.InputsOf(input.Node)
			if input.Output < 0 || int(input.Output) >= len(behind) {
				return
			}
			input = behind[input.Output]
		}
	}
	for position := range g.Nodes {
		for i, chip := range g.Nodes[position].Chips {
			add(chip.Origin, Spot{position, i, true})
			addHidden(chip.tensor, Spot{position, i, false})
		}
		for _, edge := range g.Nodes[position].Inputs {
			if !edge.Control {
				addHidden(edge.tensor, Spot{int(edge.From), -1, false})
			}
		}
	}
	return spots
}

// A Step opens one of the Bodies of a node.
type Step struct {
	Node int
	Body graph.Call
}

// A Location is a Spot in a graph, or in a body that some steps lead to from there.
type Location struct {
	Steps []Step
	Graph *Graph // that the steps lead to
	Spot
}

// Locate is Find that also looks inside Bodies, nearest first. It gives nil if the node is drawn nowhere.
func (g *Graph) Locate(ctx context.Context, place link.Place) (*Location, error) {
	opened := map[string]bool{}
	for queue := []Location{{Graph: g}}; len(queue) > 0; queue = queue[1:] {
		at, found := queue[0], false
		if at.Spot, found = at.Graph.Find(place); found {
			return &at, nil
		}
		if place.Function == "" || len(at.Steps) >= inline.MaxDepth {
			continue
		}
		for node := range at.Graph.Nodes {
			for _, body := range at.Graph.Bodies(node) {
				if opened[body.Function] {
					continue
				}
				inner, err := at.Graph.Open(ctx, node, body)
				if err != nil {
					return nil, err
				}
				opened[body.Function] = true
				queue = append(queue, Location{Steps: append(slices.Clip(at.Steps), Step{node, body}), Graph: inner})
			}
		}
	}
	return nil, nil
}
