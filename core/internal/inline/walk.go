package inline

// A Bypass leads data inputs past the nodes that only pass them on.
type Bypass struct {
	graph   *Graph
	passes  func(id int32) bool
	sources []Input // parallel to Graph.Inputs
	state   []uint8
	path    []int32
}

const (
	unseen = iota
	open
	closed
)

// Bypass prepares to skip the chosen nodes, whose outputs must have the values of their inputs.
func (g *Graph) Bypass(passes func(id int32) bool) *Bypass {
	return &Bypass{graph: g, passes: passes, sources: make([]Input, len(g.Inputs)), state: make([]uint8, len(g.Inputs))}
}

// Source is the first tensor behind an input that is not skipped. One node of a cycle of skipped
// nodes counts as not skipped, and so does a node whose own input is missing.
func (b *Bypass) Source(input Input) Input {
	b.path = b.path[:0]
	for input.Node >= 0 && !input.Control && input.Output >= 0 && b.passes(input.Node) {
		node := &b.graph.Nodes[input.Node]
		if input.Output >= node.end-node.first {
			break
		}
		slot := node.first + input.Output
		next := b.graph.Inputs[slot]
		if b.state[slot] == closed {
			input = b.sources[slot]
		}
		if b.state[slot] != unseen || next.Control || next.Node < 0 {
			break
		}
		b.state[slot], b.path, input = open, append(b.path, slot), next
	}
	for _, slot := range b.path {
		b.sources[slot], b.state[slot] = input, closed
	}
	return input
}

// A Walk lists nodes after their inputs, except where a cycle closes. It lists no node twice.
type Walk struct {
	Order []int32

	graph *Graph
	next  func(node int32, input Input) int32
	seen  []bool
	stack []step
	later []int32 // the ends of TF1 loops, which must follow their beginnings
}

type step struct{ node, slot int32 }

// Walk prepares a search that goes from a node, for each of its inputs, to the node that next gives, unless that is -1.
func (g *Graph) Walk(next func(node int32, input Input) int32) *Walk {
	return &Walk{graph: g, next: next, seen: make([]bool, len(g.Nodes))}
}

// ByData is the step of a Walk along data inputs.
func ByData(_ int32, input Input) int32 {
	if input.Control {
		return -1
	}
	return input.Node
}

// Has reports whether the walk has reached a node.
func (w *Walk) Has(id int32) bool { return w.seen[id] }

// From adds a node, unless it is -1, and all that it leads to. It returns what it added to Order.
func (w *Walk) From(id int32) []int32 {
	start := len(w.Order)
	w.push(id)
	for len(w.stack)+len(w.later) > 0 {
		if len(w.stack) == 0 {
			w.push(w.later[0])
			w.later = w.later[1:]
			continue
		}
		top := &w.stack[len(w.stack)-1]
		if top.slot == w.graph.Nodes[top.node].end {
			w.Order, w.stack = append(w.Order, top.node), w.stack[:len(w.stack)-1]
			continue
		}
		top.slot++
		if next := w.next(top.node, w.graph.Inputs[top.slot-1]); next >= 0 && w.graph.Nodes[next].Role == LoopEnd {
			w.later = append(w.later, next)
		} else {
			w.push(next)
		}
	}
	return w.Order[start:]
}

func (w *Walk) push(id int32) {
	if id >= 0 && !w.seen[id] {
		w.seen[id] = true
		w.stack = append(w.stack, step{id, w.graph.Nodes[id].first})
	}
}
