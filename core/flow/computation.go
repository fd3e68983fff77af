package flow

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A simplifier decides what of a flat graph is drawn.
type simplifier struct {
	*Graph
	marked  []bool // outputs, which stay even if they only pass a value on
	direct  *inline.Bypass
	toChips *inline.Bypass // also skips reads, which vanish only if they lead to a chip
	scopes  map[*inline.Frame]string
	names   inline.Names
	edges   []Edge
	chips   []Chip

	keepsNames bool // the stored ones are unique already
}

// simplify fills in Nodes. The inputs go with the flat graph's feeds, or with its function's arguments,
// and the outputs with its first roots; any further roots are nodes that must run.
func (g *Graph) simplify(ctx context.Context, inputs, outputs []End) error {
	flat := g.flat
	s := &simplifier{Graph: g, marked: make([]bool, len(flat.Nodes)), scopes: flat.Scopes()}
	roots := flat.Roots[:len(outputs)]
	for _, root := range roots {
		if root.Node >= 0 && g.Body.Function == nil && flat.Nodes[root.Node].Kind == inline.Op {
			s.marked[root.Node] = true
		}
	}
	s.direct = flat.Bypass(s.passes)
	s.toChips = flat.Bypass(func(id int32) bool { return s.passes(id) || !s.marked[id] && flat.Nodes[id].Role == inline.Reads })

	walk := flat.Walk(s.next)
	for _, feed := range flat.Feeds {
		walk.From(feed.Node)
	}
	for _, root := range roots {
		if source := s.direct.Source(root); source.Node >= 0 && flat.Nodes[source.Node].Kind != inline.Done {
			walk.From(source.Node)
		}
	}
	effects := s.addEffects(walk)
	if err := s.draw(ctx, walk.Order, inputs, len(outputs)); err != nil {
		return err
	}
	for i, output := range outputs {
		node := port(Output, output.Key, s.names)
		node.Origin = g.origin(roots[i].Node)
		if source := s.direct.Source(roots[i]); source.Node < 0 {
			node.Missing = []string{output.Tensor}
		} else if from := g.drawn[source.Node]; from >= 0 {
			node.Inputs = []Edge{{from, source.Output, 0, source.Control, roots[i]}}
		}
		g.Nodes = append(g.Nodes, node)
	}
	effects.connect(roots)
	return nil
}

func (s *simplifier) passes(id int32) bool {
	node := &s.flat.Nodes[id]
	return !s.marked[id] && (node.Role == inline.Passes || node.Op() == inline.Sharding)
}

// chipBehind is the node that an input is drawn as a chip of, or -1.
func (s *simplifier) chipBehind(input inline.Input) int32 {
	source := s.toChips.Source(input)
	if source.Node < 0 || source.Control || s.marked[source.Node] {
		return -1
	}
	node := &s.flat.Nodes[source.Node]
	if node.Role == inline.Constant || node.Role == inline.Variable {
		return source.Node
	}
	if node.Kind == inline.Parameter && s.bound[node.Index].Origin.Node != nil {
		return source.Node
	}
	return -1
}

// next is the drawn node that a data input comes from, or -1.
func (s *simplifier) next(id int32, input inline.Input) int32 {
	if input.Control || s.chipBehind(input) >= 0 || s.isShapeOf(id, input) {
		return -1
	}
	return s.direct.Source(input).Node
}

// isShapeOf reports whether an input only spells out the symbolic shape of a node's result, which its edges show already.
func (s *simplifier) isShapeOf(id int32, input inline.Input) bool {
	inputs := s.flat.InputsOf(id)
	return s.flat.Nodes[id].Frame.Body.Graph().Host.Body != nil && xla.TakesShape(s.flat.Nodes[id].Op()) && len(inputs) == 2 && input == inputs[1] && input != inputs[0]
}

func (s *simplifier) chip(id int32) Chip {
	node := &s.flat.Nodes[id]
	if node.Kind == inline.Parameter {
		return s.bound[node.Index]
	}
	chip := Chip{Name: node.Stored().Name, Origin: s.origin(id), IsVariable: node.Role == inline.Variable}
	if chip.IsVariable {
		if chip.Variable = s.links.At(node); chip.Variable != nil {
			chip.Name = chip.Variable.Title()
		}
	}
	return chip
}

func (s *simplifier) draw(ctx context.Context, order []int32, inputs []End, outputs int) error {
	s.Nodes, s.names = make([]Node, 0, len(order)+outputs), inline.Names{}
	if s.keepsNames = s.Inlined == 0 && s.Body.HasUniqueNames(); !s.keepsNames {
		s.names = make(inline.Names, cap(s.Nodes))
	}
	keys, count := map[int32]string{}, 0
	for i, feed := range slices.Backward(s.flat.Feeds) {
		keys[feed.Node] = inputs[i].Key
	}
	for position, id := range order {
		s.drawn[id] = int32(position)
		count += len(s.flat.InputsOf(id))
	}
	s.edges = make([]Edge, 0, count)
	meter := progress.Start(ctx, "Simplifying the graph", int64(len(order)))
	for _, id := range order {
		var node Node
		switch flat := &s.flat.Nodes[id]; {
		case flat.Kind == inline.Fed:
			node = port(Input, keys[id], s.names)
		case flat.Kind == inline.Parameter:
			node = port(Input, inputs[flat.Index].Key, s.names)
		case s.Body.Graph().Role(flat.Op()) == graph.Input:
			node = port(Input, flat.Stored().Name, s.names)
		default:
			node = s.op(id)
		}
		if node.id = id; node.Kind == Input {
			node.Origin = s.origin(id)
		}
		s.Nodes = append(s.Nodes, node)
		if err := meter.Tick(); err != nil {
			return err
		}
	}
	return nil
}

func (s *simplifier) op(id int32) Node {
	flat := &s.flat.Nodes[id]
	node, scope := Node{Origin: s.origin(id)}, s.scopes[flat.Frame]
	if flat.Kind != inline.Op { // a seam whose own input is missing, or comes from itself
		node.Origin, scope = callOf(flat.Frame), s.scopes[flat.Frame.Parent]
	}
	node.Name, node.Op = scope+node.Origin.Node.Name, node.Origin.Node.Op
	if !s.keepsNames || strings.Contains(node.Name, ":") { // like a port's
		node.Name = s.names.Take(node.Name)
	}
	inputs := s.flat.InputsOf(id)
	if cap(s.chips)-len(s.chips) < len(inputs) {
		s.chips = make([]Chip, 0, max(len(inputs), 256))
	}
	firstEdge, firstChip := len(s.edges), len(s.chips)
	for position, input := range inputs {
		if s.isShapeOf(id, input) {
			continue
		}
		if input.Node < 0 {
			node.Missing = append(node.Missing, flat.Spelling(position))
		} else if behind := s.chipBehind(input); behind >= 0 {
			chip := s.chip(behind)
			chip.Position, chip.tensor = int32(position), input
			s.chips = append(s.chips, chip)
		} else if source := s.direct.Source(input); !input.Control {
			s.edges = append(s.edges, Edge{s.drawn[source.Node], source.Output, int32(position), false, input})
		}
	}
	node.Inputs, node.Chips = slices.Clip(s.edges[firstEdge:]), slices.Clip(s.chips[firstChip:])
	return node
}
