// Package inline flattens a body: it finds what some tensors need, looking through function calls.
package inline

import "github.com/tfloupe/tfloupe/core/graph"

// Kind says what a Node stands for.
type Kind uint8

// The kinds of Node. All but Op and Fed stand for the seams of a function.
const (
	Op        Kind = iota // a stored node
	Fed                   // one output of a stored node, which the caller supplies
	Parameter             // an argument of the outermost body
	Argument              // an argument of an inlined call; it passes its first input on
	Result                // a result of an inlined call; it passes its first input on
	Start                 // waits for the control inputs of an inlined call
	Done                  // waits for all that an inlined call must run
)

// Role sorts out the nodes that searches ask about most, which saves them a look at the stored op.
type Role uint8

// The roles of a Node.
const (
	Computes Role = iota
	Passes        // each output has the value of the input at the same position
	Constant
	Variable // or the handle of one
	Reads    // a ReadVariableOp, or an Enter that brings one value to every round of a TF1 loop
	LoopEnd  // closes the cycle of a TF1 loop
)

func roleOf(node *Node) Role {
	if node.Kind == Argument || node.Kind == Result {
		return Passes
	}
	if node.Kind != Op {
		return Computes
	}
	switch op := node.Op(); node.Frame.Body.Graph().Role(op) {
	case graph.Passes:
		return Passes
	case graph.Holds:
		return Constant
	case graph.Variable:
		return Variable
	case graph.Reads:
		return Reads
	case graph.LoopEnd:
		return LoopEnd
	case graph.Bookkeeping:
		if (op == "Enter" || op == "RefEnter") && node.Stored().Attr("is_constant").Bool() {
			return Reads
		}
	}
	return Computes
}

// A Frame is the outermost body, or one inlined call of a function.
type Frame struct {
	Body   *graph.Body
	Parent *Frame // nil for the outermost
	Call   int    // position of the calling node in the parent's body

	depth    int
	ids      []int32 // 1 + the id of each node, argument, result, Start and Done; 0 until it is needed
	children map[int]*Frame
}

// A Node is known by its id, its position in Graph.Nodes.
type Node struct {
	Frame *Frame
	Kind  Kind
	Role  Role
	Index int32 // among the frame's nodes, arguments or results
	Port  int32 // the output that is Fed

	first, end int32 // its range of Graph.Inputs
}

// Stored is the node in the file, for an Op or Fed node, and otherwise nil.
func (n *Node) Stored() *graph.Node {
	if n.Kind > Fed {
		return nil
	}
	return &n.Frame.Body.Nodes[n.Index]
}

// Op is the op of an Op node, and otherwise "".
func (n *Node) Op() string {
	if n.Kind != Op {
		return ""
	}
	return n.Frame.Body.Nodes[n.Index].Op
}

// Caller is the node that the frame replaces. The frame must have a parent.
func (f *Frame) Caller() *graph.Node { return &f.Parent.Body.Nodes[f.Call] }

// Spelling is one of the node's data inputs as the file has it.
func (n *Node) Spelling(position int) string {
	switch n.Kind {
	case Argument:
		return n.Frame.Caller().Inputs[n.Index]
	case Result:
		return n.Frame.Body.Function.Returns[n.Index]
	}
	return n.Stored().Inputs[position]
}

// An Input is an output of a node, or with Control the node itself.
type Input struct {
	Node    int32 // -1 if the stored input names nothing
	Output  int32 // -1 if the node's op is unknown, so that its outputs cannot be numbered
	Control bool
}

// Dangling is the data input that names nothing.
var Dangling = Input{Node: -1}

// A Graph holds the nodes that its roots need, by data or by control.
type Graph struct {
	Nodes  []Node
	Inputs []Input  // of all nodes; those of an Op run parallel to its stored inputs
	Frames []*Frame // the outermost first, and each after its parent
	Roots  []Input  // as in Request
	Feeds  []Input  // as in Request

	Stopped int // how many calls stay as nodes because of recursion or a limit
}

// InputsOf lists a node's inputs.
func (g *Graph) InputsOf(id int32) []Input { return g.Inputs[g.Nodes[id].first:g.Nodes[id].end] }

// place is the position in ids of a node of the frame.
func (f *Frame) place(kind Kind, index int) int {
	if kind == Op {
		return index
	}
	nodes, arguments, results := len(f.Body.Nodes), 0, 0
	if function := f.Body.Function; function != nil {
		arguments, results = len(function.Signature.Inputs), len(function.Returns)
	}
	switch kind {
	case Parameter, Argument:
		return nodes + index
	case Result:
		return nodes + arguments + index
	}
	return nodes + arguments + results + int(kind-Start)
}

// ID finds the frame's node of that kind and index, if the roots need it.
func (f *Frame) ID(kind Kind, index int) (int32, bool) {
	id := f.ids[f.place(kind, index)] - 1
	return id, id >= 0
}
