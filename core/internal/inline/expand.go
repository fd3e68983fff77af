package inline

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/progress"
)

const (
	// MaxDepth is how deeply calls are inlined. Deeper ones stay as nodes.
	MaxDepth = 100
	// MaxGrowth is how many nodes and inputs inlining may add by using functions more than once.
	// Calls past that stay as nodes, since a few kilobytes of nested calls can describe billions.
	MaxGrowth = 1 << 20
)

// A Request says what to flatten. Tensors are spelled as the body's own inputs are.
type Request struct {
	Body  *graph.Body
	Roots []string // the tensors, and "^node"s, that are wanted
	Feeds []string // the tensors at which the search stops

	// Keeps, if set, chooses calls that stay as nodes.
	Keeps func(caller *graph.Body, node int, callee *graph.Function) bool
	// Opens, if set, gives the function to inline for a node that is no plain call, or nil. It may be of another graph.
	Opens func(caller *graph.Body, node *graph.Node) *graph.Function
}

type tensorKey struct{ node, output int }

type expander struct {
	*Graph
	keeps  func(*graph.Body, int, *graph.Function) bool
	opens  func(*graph.Body, *graph.Node) *graph.Function
	fed    map[tensorKey]int32
	used   map[*graph.Function]int // the size of each function that has been inlined
	growth int
}

// Expand flattens what the request's roots need.
func Expand(ctx context.Context, request Request) (*Graph, error) {
	e := newExpander(request.Body)
	e.keeps, e.opens = request.Keeps, request.Opens
	for _, feed := range request.Feeds {
		e.Feeds = append(e.Feeds, e.feed(request.Body.Resolve(feed)))
	}
	for _, root := range request.Roots {
		e.Roots = append(e.Roots, e.resolve(e.Frames[0], root))
	}
	return e.Graph, e.run(ctx)
}

// Whole is a body as it is stored. Ids are positions in its nodes, followed by a function's
// arguments; the roots are a function's returns.
func Whole(ctx context.Context, body *graph.Body) (*Graph, error) {
	e := newExpander(body)
	e.keeps = func(*graph.Body, int, *graph.Function) bool { return true }
	root := e.Frames[0]
	for i := range body.Nodes {
		e.need(root, Op, i)
	}
	if function := body.Function; function != nil {
		for i := range function.Signature.Inputs {
			e.need(root, Parameter, i)
		}
		for _, result := range function.Returns {
			e.Roots = append(e.Roots, e.resolve(root, result))
		}
	}
	return e.Graph, e.run(ctx)
}

func newExpander(body *graph.Body) *expander {
	e := &expander{Graph: &Graph{}, fed: map[tensorKey]int32{}, used: map[*graph.Function]int{}}
	e.addFrame(&Frame{Body: body})
	return e
}

func (e *expander) addFrame(frame *Frame) {
	frame.ids = make([]int32, frame.place(Done, 0)+1)
	e.Frames = append(e.Frames, frame)
	// Large slices grow in small steps otherwise, and copying them is much of the work.
	if size := len(frame.Body.Nodes); size > cap(e.Nodes)-len(e.Nodes) {
		e.Nodes, e.Inputs = slices.Grow(e.Nodes, len(frame.ids)), slices.Grow(e.Inputs, size*3/2)
	}
}

func (e *expander) need(frame *Frame, kind Kind, index int) int32 {
	id := &frame.ids[frame.place(kind, index)]
	if *id == 0 {
		e.Nodes = append(e.Nodes, Node{Frame: frame, Kind: kind, Index: int32(index)})
		*id = int32(len(e.Nodes))
	}
	return *id - 1
}

func (e *expander) feed(source graph.Source) Input {
	if source.Node < 0 {
		return Dangling
	}
	key := tensorKey{source.Node, max(source.Output, 0)}
	if _, found := e.fed[key]; !found {
		e.fed[key] = int32(len(e.Nodes))
		e.Nodes = append(e.Nodes, Node{Frame: e.Frames[0], Kind: Fed, Index: int32(key.node), Port: int32(key.output)})
	}
	return Input{Node: e.fed[key]}
}

func (e *expander) resolve(frame *Frame, input string) Input {
	return e.follow(frame, frame.Body.Resolve(input))
}

func (e *expander) follow(frame *Frame, source graph.Source) Input {
	found := Input{Node: -1, Control: source.Control}
	switch {
	case source.Argument >= 0 && frame.Parent == nil:
		found.Node = e.need(frame, Parameter, source.Argument)
	case source.Argument >= 0:
		found.Node = e.need(frame, Argument, source.Argument)
	case source.Node >= 0:
		if frame.Parent == nil && len(e.fed) > 0 {
			if id, isFed := e.fed[tensorKey{source.Node, max(source.Output, 0)}]; isFed {
				return Input{Node: id, Control: source.Control}
			}
		}
		switch callee := e.enter(frame, source.Node); {
		case callee == nil:
			found.Node, found.Output = e.need(frame, Op, source.Node), int32(source.Output)
		case source.Control:
			found.Node = e.need(callee, Done, 0)
		case source.Output >= 0 && source.Output < len(callee.Body.Function.Returns):
			found.Node = e.need(callee, Result, source.Output)
		}
	}
	return found
}

// enter returns the frame that replaces a node, or nil if the node stays.
func (e *expander) enter(frame *Frame, index int) *Frame {
	if frame.ids[index] != 0 {
		return nil
	}
	if child := frame.children[index]; child != nil {
		return child
	}
	callee := Callee(frame.Body.Graph(), &frame.Body.Nodes[index])
	if callee == nil && e.opens != nil {
		callee = e.opens(frame.Body, &frame.Body.Nodes[index])
	}
	if callee == nil || e.keeps != nil && e.keeps(frame.Body, index, callee) {
		return nil
	}
	if !e.admits(frame, callee) {
		e.Stopped++
		return nil
	}
	child := &Frame{Body: &callee.Body, Parent: frame, Call: index, depth: frame.depth + 1}
	if frame.children == nil {
		frame.children = map[int]*Frame{}
	}
	frame.children[index] = child
	e.addFrame(child)
	return child
}

// admits reports whether there is room to inline a function, and takes that room.
func (e *expander) admits(caller *Frame, callee *graph.Function) bool {
	size, isRepeat := e.used[callee]
	if caller.depth >= MaxDepth || e.growth+size > MaxGrowth {
		return false
	}
	for frame := caller; frame != nil; frame = frame.Parent {
		if frame.Body == &callee.Body {
			return false
		}
	}
	e.growth += size
	if !isRepeat {
		size = 2 * (2 + len(callee.Signature.Inputs) + len(callee.Returns) + len(callee.ControlReturns))
		for i := range callee.Nodes {
			size += 1 + len(callee.Nodes[i].Inputs)
		}
		e.used[callee] = size
	}
	return true
}

// run lists the inputs of each node, which adds further nodes to the end of the list.
// It goes deep first, since a node's inputs mostly lie just before it in memory.
func (e *expander) run(ctx context.Context) error {
	meter := progress.Start(ctx, "Following the graph", 0)
	var pending []int
	for root := range len(e.Nodes) {
		for pending = append(pending, root); len(pending) > 0; {
			id, known, first := pending[len(pending)-1], len(e.Nodes), int32(len(e.Inputs))
			pending = pending[:len(pending)-1]
			e.addInputs(e.Nodes[id])
			node := &e.Nodes[id]
			node.Role, node.first, node.end = roleOf(node), first, int32(len(e.Inputs))
			for added := known; added < len(e.Nodes); added++ {
				pending = append(pending, added)
			}
			if err := meter.Tick(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (e *expander) addInputs(node Node) {
	frame := node.Frame
	add := func(frame *Frame, inputs ...string) {
		for _, input := range inputs {
			e.Inputs = append(e.Inputs, e.resolve(frame, input))
		}
	}
	waitFor := func(kind Kind) { e.Inputs = append(e.Inputs, Input{Node: e.need(frame, kind, 0), Control: true}) }
	switch node.Kind {
	case Fed, Parameter:
		return
	case Op:
		for input := range node.Stored().Inputs {
			e.Inputs = append(e.Inputs, e.follow(frame, frame.Body.SourceOf(int(node.Index), input)))
		}
		return
	}
	function, passed := frame.Body.Function, frame.Caller().Inputs
	data := min(len(passed), len(function.Signature.Inputs))
	switch node.Kind {
	case Argument:
		add(frame.Parent, passed[node.Index])
	case Result:
		add(frame, function.Returns[node.Index])
		waitFor(Done)
		return
	case Start:
		add(frame.Parent, passed[data:]...)
		return
	case Done:
		for _, name := range function.ControlReturns {
			add(frame, "^"+name)
		}
	}
	if data < len(passed) {
		waitFor(Start)
	}
}
