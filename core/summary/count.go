package summary

import (
	"cmp"
	"context"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A step is a node as it runs: once for each call of its function, with all rounds of its loops.
type step struct {
	graph *flow.Graph
	node  int32
	drawn int32  // the node of the outermost graph that is it, or that runs it
	name  string // with the scopes of the calls around it

	cost       infer.Cost
	parameters int64
	weights    []flow.Chip
	places     *[]int32 // of each node of its graph among all steps, or -1
}

// A visit is how a graph is come to.
type visit struct {
	times   int64
	unknown string // why it is not known how often it runs
	depth   int
	drawn   int32
	rename  func(name string) string
}

// perBody is what opening one costs, in nodes.
const perBody = 32

type counter struct {
	*weigher
	ctx    context.Context
	meter  *progress.Meter
	steps  []step
	opened int // nodes of bodies, which nested functions can multiply without bound
	inside map[*graph.Body]bool
}

func newCounter(ctx context.Context, model *core.Model, g *flow.Graph) (*counter, error) {
	w, err := newWeigher(ctx, model, g.Body.Graph())
	return &counter{weigher: w, ctx: ctx, meter: progress.Start(ctx, "Counting", 0), steps: make([]step, 0, len(g.Nodes)), inside: map[*graph.Body]bool{}}, err
}

// count adds the steps of a graph, each after those of its bodies.
func (c *counter) count(g *flow.Graph, v visit) error {
	c.inside[g.Body] = true
	defer delete(c.inside, g.Body)
	places, regions := make([]int32, len(g.Nodes)), newRegions(g)
	for i := range g.Nodes {
		node := &g.Nodes[i]
		if places[i] = -1; node.Kind != flow.Op {
			continue
		}
		s, here, first := step{graph: g, node: int32(i), name: node.Name, places: &places, cost: g.Cost(i)}, v, len(c.steps)
		if v.depth == 0 {
			here.drawn = int32(i)
		} else {
			s.name = v.rename(node.Name)
		}
		region := regions.of(i)
		s.drawn = here.drawn
		if err := c.countBodies(&s, here); err != nil {
			return err
		}
		if len(node.Missing) > 0 {
			s.cost = infer.Cost{Unknown: lacksInput}
		}
		s.cost = here.repeat(s.cost)
		c.weigh(&s)
		places[i], c.steps = int32(len(c.steps)), append(c.steps, s)
		region.hold(first, len(c.steps))
		if err := c.meter.Tick(); err != nil {
			return err
		}
	}
	regions.settle(c.steps)
	return nil
}

func (v visit) repeat(cost infer.Cost) infer.Cost {
	switch {
	case cost == infer.Cost{} || v.times == 0:
		return infer.Cost{}
	case cost.Unknown != "":
		return cost
	case v.unknown != "":
		return infer.Cost{Unknown: v.unknown}
	}
	return infer.Product([]int64{cost.MACs, v.times})
}

func (c *counter) countBodies(s *step, v visit) error {
	g, node := s.graph, &s.graph.Nodes[s.node]
	bodies := g.Bodies(int(s.node))
	stored := node.Origin.Body.Graph()
	role := stored.Role(node.Op)
	if (role == graph.Calls || role == graph.Loop || role == graph.Branch) && len(bodies) < max(1, len(stored.Calls(node.Origin.Node))) {
		s.cost = infer.Cost{Unknown: "the file lacks a function that it runs"}
	}
	if len(bodies) == 0 {
		return nil
	}
	var sides []span
	for _, body := range bodies {
		function := stored.FunctionNamed(body.Function)
		if c.opened > inline.MaxGrowth || v.depth >= inline.MaxDepth || c.inside[&function.Body] {
			s.cost = infer.Cost{Unknown: "its functions call themselves, or are nested too deeply"}
			continue
		}
		opened, err := g.Open(c.ctx, int(s.node), body)
		if err != nil {
			return err
		}
		inner := v
		inner.depth, inner.rename = v.depth+1, renamer(s.name, node.Origin.Node.Name)
		switch {
		case role == graph.Loop:
			inner.loop(g, int(s.node), body.Attr == "cond")
		case role != graph.Branch && !infer.RulesOf(stored, node.Op).RunsOnce:
			inner.unknown = cmp.Or(inner.unknown, "it is not known how often the "+node.Op+" around it runs it")
		}
		first := len(c.steps)
		c.opened += len(opened.Nodes) + len(function.Nodes) + perBody
		if err := c.count(opened, inner); err != nil {
			return err
		}
		sides = append(sides, span{first, len(c.steps)})
	}
	if role == graph.Branch {
		choices := make([][]span, len(sides))
		for i := range sides {
			choices[i] = sides[i : i+1]
		}
		keepCostlier(c.steps, choices...)
	}
	return nil
}

const (
	unknownRounds = "it is in a loop whose number of rounds is not known"
	lacksInput    = "the file lacks a node that it needs"
)

func (v *visit) loop(g *flow.Graph, node int, isCondition bool) {
	rounds, isKnown := g.Rounds(node)
	if isCondition {
		rounds++
	}
	switch times := infer.Product([]int64{v.times, rounds}); {
	case !isKnown:
		v.unknown = cmp.Or(v.unknown, unknownRounds)
	case times.Unknown != "":
		v.unknown = cmp.Or(v.unknown, times.Unknown)
	default:
		v.times = times.MACs
	}
}

// renamer puts the nodes of a body under the node that runs it. TensorFlow has often done so, but for the calls around that node.
func renamer(full, stored string) func(string) string {
	around, isSuffix := strings.CutSuffix(full, stored)
	return func(name string) string {
		if isSuffix && strings.HasPrefix(name, stored) && strings.HasPrefix(name[len(stored):], "/") {
			return around + name
		}
		return full + "/" + name
	}
}

// A span is some steps in a row.
type span struct{ first, end int }

func eachCost(steps []step, spans []span, do func(*infer.Cost)) {
	for _, part := range spans {
		for i := part.first; i < part.end; i++ {
			do(&steps[i].cost)
		}
	}
}

// keepCostlier takes the multiply-adds from all choices but one. What is uncounted stays so, since it may be the costlier.
func keepCostlier(steps []step, choices ...[]span) {
	costliest, most := 0, int64(0)
	for i, choice := range choices {
		total := int64(0)
		if eachCost(steps, choice, func(cost *infer.Cost) { total = plus(total, cost.MACs) }); total > most {
			costliest, most = i, total
		}
	}
	for i, choice := range choices {
		if i != costliest {
			eachCost(steps, choice, func(cost *infer.Cost) { cost.MACs = 0 })
		}
	}
}
