package graph

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A Run describes one use of a graph, such as a call of a signature. Tensors are those of the top level.
type Run struct {
	Fetches   []string // the tensors or nodes that are wanted
	Feeds     []string // the tensors that the caller supplies
	Functions []string // called directly, as Python calls those of a loaded object
	Nodes     []NodeAt // wanted, in any body

	// StopsAt, if set, chooses nodes that are needed without what feeds them or what they call.
	StopsAt func(NodeAt) bool
	// Skips, if set, chooses functions that a node names but does not run, such as a branch that is never taken.
	Skips func(NodeAt, Call) bool
}

// A NodeAt is a node, by its position in a body.
type NodeAt struct {
	Body  *Body
	Index int
}

// Node is the node itself.
func (n NodeAt) Node() *Node { return &n.Body.Nodes[n.Index] }

// A Need says what a Run asks of a node. Each implies more work than the one before.
type Need uint8

// The values of Need.
const (
	NotNeeded Need = iota
	Fed            // the caller supplies what it would compute
	MayRun         // no result needs it, but its function is called, and a runtime may keep it for its side effects
	Needed         // a result depends on it, by data or by control
)

// A Reach is the nodes and functions that a Run comes to.
type Reach struct {
	graph   *Graph
	needs   map[*Body][]Need // of the top level, and of each function that is reached
	callers map[*Function][]Caller
}

// A Caller is a node that runs a function.
type Caller struct {
	NodeAt
	Call Call
}

// Reach walks back from what a run wants, along data and control edges and into functions.
// It fails only if ctx ends.
func (g *Graph) Reach(ctx context.Context, run Run) (*Reach, error) {
	w := newWalker(ctx, &g.Body, run)
	for _, name := range run.Functions {
		w.enter(g.FunctionNamed(name))
	}
	for _, node := range run.Nodes {
		w.push(node)
	}
	if err := w.drain(); err != nil {
		return nil, err
	}
	for w.level = MayRun; len(w.entered) > 0; w.entered = w.entered[1:] {
		for i := range w.entered[0].Nodes {
			w.push(NodeAt{w.entered[0], i})
		}
		if err := w.drain(); err != nil {
			return nil, err
		}
	}
	return w.Reach, nil
}

// Of says what the run asks of a node.
func (r *Reach) Of(node NodeAt) Need {
	if needs := r.needs[node.Body]; needs != nil {
		return needs[node.Index]
	}
	return NotNeeded
}

// Enters reports whether the run comes to a body, which may be nil.
func (r *Reach) Enters(body *Body) bool { return r.needs[body] != nil }

// Callers lists the Needed nodes that run a function.
func (r *Reach) Callers(function *Function) []Caller { return r.callers[function] }

// Nodes yields, in stored order, the nodes of which the run asks at least that much.
func (r *Reach) Nodes(least Need) func(yield func(NodeAt) bool) {
	return func(yield func(NodeAt) bool) {
		for body := range r.graph.Bodies() {
			for i, need := range r.needs[body] {
				if need >= least && !yield(NodeAt{body, i}) {
					return
				}
			}
		}
	}
}

type walker struct {
	*Reach
	run     Run
	root    *Body
	fed     map[int][]int // the outputs of each node of the root that are fed
	level   Need          // of the nodes that are found now
	pending []NodeAt
	entered []*Body
	meter   *progress.Meter
}

func newWalker(ctx context.Context, root *Body, run Run) *walker {
	reach := &Reach{root.graph, map[*Body][]Need{root: make([]Need, len(root.Nodes))}, map[*Function][]Caller{}}
	w := &walker{Reach: reach, run: run, root: root, fed: map[int][]int{}, level: Needed, meter: progress.Start(ctx, "Following the graph", 0)}
	for _, name := range run.Feeds {
		if source := root.Resolve(name); source.Node >= 0 {
			w.fed[source.Node], w.needs[root][source.Node] = append(w.fed[source.Node], source.Output), Fed
		}
	}
	for _, name := range run.Fetches {
		w.follow(root, w.needs[root], root.Resolve(name))
	}
	return w
}

func (w *walker) follow(body *Body, needs []Need, source Source) {
	if source.Node < 0 || needs[source.Node] > Fed {
		return
	}
	// Waiting for a fed node that has no inputs is waiting for the feed.
	if needs[source.Node] == Fed && (slices.Contains(w.fed[source.Node], source.Output) || source.Control && len(body.Nodes[source.Node].Inputs) == 0) {
		return
	}
	needs[source.Node], w.pending = w.level, append(w.pending, NodeAt{body, source.Node})
}

func (w *walker) push(node NodeAt) {
	if w.needs[node.Body] == nil {
		w.needs[node.Body] = make([]Need, len(node.Body.Nodes))
	}
	w.follow(node.Body, w.needs[node.Body], Source{Node: node.Index, Output: -1})
}

func (w *walker) enter(function *Function) {
	if function == nil {
		return
	}
	if _, isEntered := w.callers[function]; isEntered {
		return
	}
	body := &function.Body
	if w.callers[function], w.entered = nil, append(w.entered, body); w.needs[body] == nil {
		w.needs[body] = make([]Need, len(body.Nodes))
	}
	for _, name := range function.Returns {
		w.follow(body, w.needs[body], body.Resolve(name))
	}
	for _, name := range function.ControlReturns {
		w.follow(body, w.needs[body], body.Resolve("^"+name))
	}
}

func (w *walker) drain() error {
	for len(w.pending) > 0 {
		at := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		if err := w.meter.Tick(); err != nil {
			return err
		}
		if w.run.StopsAt != nil && w.run.StopsAt(at) {
			continue
		}
		needs := w.needs[at.Body]
		for input := range at.Node().Inputs {
			w.follow(at.Body, needs, at.Body.SourceOf(at.Index, input))
		}
		if len(w.graph.Functions) > 0 {
			w.enterCallees(at)
		}
	}
	return nil
}

func (w *walker) enterCallees(at NodeAt) {
	for _, call := range w.graph.Calls(at.Node()) {
		function := w.graph.FunctionNamed(call.Function)
		if function == nil || w.run.Skips != nil && w.run.Skips(at, call) {
			continue
		}
		if w.enter(function); w.level == Needed {
			w.callers[function] = append(w.callers[function], Caller{at, call})
		}
		if at.Node().Op == "SymbolicGradient" { // it runs the gradient that the library gives its function
			w.enter(w.graph.FunctionNamed(w.graph.Gradients[function.Name]))
		}
	}
}

// needed walks from tensors of any body, and marks the nodes of that body alone.
func (b *Body) needed(tensors []string, stopsAt func(node int) bool) []bool {
	w := newWalker(context.Background(), b, Run{Fetches: tensors, StopsAt: func(at NodeAt) bool { return at.Body != b || stopsAt(at.Index) }})
	_ = w.drain() // its context never ends
	marks := make([]bool, len(b.Nodes))
	for i, need := range w.needs[b] {
		marks[i] = need == Needed
	}
	return marks
}
