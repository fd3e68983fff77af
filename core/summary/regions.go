package summary

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// A region is a loop, or one side of a condition, that TF1 spells out in nodes. Nil is outside all.
type region struct {
	parent *region
	depth  int
	isLoop bool
	test   int     // of a loop: its LoopCond, or -1
	other  *region // side, if this is the first of the two
	spans  []span  // of its steps, and of those of the regions inside it
}

// regions follows the nodes of a graph in order.
type regions struct {
	graph  *flow.Graph
	after  []*region // that a node's outputs are in; made when the first is met
	sides  map[int]*region
	byKey  map[regionKey]*region
	listed []*region
}

type regionKey struct {
	parent    *region
	loop      string
	predicate flow.Origin
}

func newRegions(g *flow.Graph) *regions { return &regions{graph: g} }

func (r *region) hold(first, end int) {
	for ; r != nil; r = r.parent {
		if last := len(r.spans) - 1; last >= 0 && r.spans[last].end == first {
			r.spans[last].end = end
		} else {
			r.spans = append(r.spans, span{first, end})
		}
	}
}

// of is the region that a node runs in.
func (rs *regions) of(position int) (within *region) {
	node := &rs.graph.Nodes[position]
	isEnter, isSwitch := node.Op == "Enter" || node.Op == "RefEnter", node.Op == "Switch" || node.Op == "RefSwitch"
	if rs.after == nil {
		if !isEnter && !isSwitch || rs.graph.Body.Graph().IsBuilt {
			return nil
		}
		rs.after, rs.sides, rs.byKey = make([]*region, len(rs.graph.Nodes)), map[int]*region{}, map[regionKey]*region{}
	}
	for _, edge := range node.Inputs {
		from := rs.after[edge.From]
		if side := rs.sides[int(edge.From)]; side != nil && edge.Output == 0 {
			from = side
		} else if side != nil {
			from = side.other
		}
		if from != nil && (within == nil || from.depth > within.depth) {
			within = from
		}
	}
	rs.after[position] = within
	switch predicate := predicateOf(rs.graph, node); {
	case isEnter:
		rs.after[position] = rs.inside(regionKey{parent: within, loop: "/" + node.Origin.Node.Attr("frame_name").Text()})
	case isSwitch && predicate.Node != nil && predicate.Node.Op != "LoopCond":
		rs.sides[position] = rs.inside(regionKey{parent: within, predicate: predicate})
	case within == nil:
	case node.Op == "LoopCond":
		within.test = position
	case within.isLoop && (node.Op == "Exit" || node.Op == "RefExit"), !within.isLoop && (node.Op == "Merge" || node.Op == "RefMerge"):
		rs.after[position] = within.parent
	}
	return within
}

// predicateOf is the node behind the second input.
func predicateOf(g *flow.Graph, node *flow.Node) flow.Origin {
	if i := slices.IndexFunc(node.Inputs, func(edge flow.Edge) bool { return edge.Position == 1 }); i >= 0 {
		return g.Nodes[node.Inputs[i].From].Origin
	}
	if i := slices.IndexFunc(node.Chips, func(chip flow.Chip) bool { return chip.Position == 1 }); i >= 0 {
		return node.Chips[i].Origin
	}
	return flow.Origin{}
}

func (rs *regions) inside(key regionKey) *region {
	if found := rs.byKey[key]; found != nil {
		return found
	}
	made := region{parent: key.parent, isLoop: key.loop != "", test: -1}
	if key.parent != nil {
		if made.depth = key.parent.depth + 1; made.depth > inline.MaxDepth {
			made.parent, made.depth = key.parent.parent, key.parent.depth
		}
	}
	if !made.isLoop {
		other := made
		made.other = &other
	}
	rs.byKey[key], rs.listed = &made, append(rs.listed, &made)
	return &made
}

// settle repeats the steps of each loop, and keeps the costlier side of each condition, from the inside out.
func (rs *regions) settle(steps []step) {
	for _, r := range slices.Backward(rs.listed) {
		if !r.isLoop {
			keepCostlier(steps, r.spans, r.other.spans)
			continue
		}
		rounds := visit{times: 1, unknown: unknownRounds}
		if r.test >= 0 {
			rounds.unknown = ""
			rounds.loop(rs.graph, r.test, false)
		}
		eachCost(steps, r.spans, func(cost *infer.Cost) { *cost = rounds.repeat(*cost) })
	}
}
