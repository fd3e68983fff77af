package freeze

import (
	"bytes"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/fold"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	// maxFolded is how many bytes folding may read and compute, all of which it holds in memory.
	maxFolded = 1 << 30
	// A result may be maxSwelling times as large as its operands, as after a cast, or else of smallResult bytes.
	// A larger one, such as a big Fill, is better left to the runtime.
	maxSwelling, smallResult = 8, 1 << 20
)

// A value is the contents of a Const that is written.
type value struct {
	dtype tensor.DType
	shape tensor.Shape
	run
	held []byte // once it is in memory
}

func heldValue(array fold.Array) *value {
	return &value{array.DType, array.Shape, run{size: int64(len(array.Data)), data: bytes.NewReader(array.Data)}, array.Data}
}

func (c *composer) setContents(node *Node, v *value) {
	const contentField = 4
	encoded := c.tensorHeader(v.dtype, v.shape)
	if v.size > 0 {
		encoded.header(contentField, protowire.BytesType, uint64(v.size)).later(v.run)
	}
	node.value = v
	c.setValue(node, v.dtype, encoded)
}

// storedValue is nil for strings, and for what cannot be read.
func (n *Node) storedValue() *value {
	if n.value == nil && n.stored != nil {
		if t, err := n.stored.Attr("value").Constant().Tensor(); err == nil && t.Data != nil {
			size, _ := t.Shape.Bytes(t.DType)
			n.value = &value{dtype: t.DType, shape: t.Shape, run: run{size: size, data: t.Data}}
		}
	}
	return n.value
}

// A folder replaces the top-level ops whose data inputs are all constants.
type folder struct {
	*rewriter
	at    map[string]int      // positions in nodes
	moved map[string][]string // the constants of a node with several outputs
	room  int64               // in bytes
}

// constantInputs lists the Const nodes that a node takes data from. It is nil if there is any other.
func constantInputs(node *Node, nodes []Node, at map[string]int) (sources []*Node) {
	for _, input := range node.Inputs {
		if isControl(input) {
			break
		}
		position, found := at[nodeOf(input)]
		if !found || nodes[position].Op != "Const" {
			return nil
		}
		sources = append(sources, &nodes[position])
	}
	return sources
}

func positions(nodes []Node) map[string]int {
	at := make(map[string]int, len(nodes))
	for i := range nodes {
		at[nodes[i].Name] = i
	}
	return at
}

// constantOps names the ops that compute on constants alone, with a rule or without.
func (r *rewriter) constantOps(nodes []Node) (foldable int, others []string) {
	at := positions(nodes)
	for i := range nodes {
		switch node := &nodes[i]; {
		case constantInputs(node, nodes, at) == nil || isRouter(node.Op) || node.Op == "PlaceholderWithDefault":
		case fold.Knows(node.Op) && !r.folds:
			foldable++
		case isPlainValue(r.graph.Def(node.Op)):
			others = append(others, node.Name)
		}
	}
	return foldable, others
}

// isPlainValue reports whether a Const could stand for an op's result, unlike for a random number or a list of tensors.
func isPlainValue(def *ops.Def) bool {
	return def != nil && !def.Stateful && !slices.ContainsFunc(def.Outputs, func(arg ops.Arg) bool { return arg.DType == tensor.Variant })
}

// foldConstants takes nodes that each come after their inputs, and keeps the names of the declared ones.
func (r *rewriter) foldConstants(nodes []Node, declared map[string]bool) ([]Node, error) {
	f := &folder{rewriter: r, at: make(map[string]int, len(nodes)), moved: map[string][]string{}, room: maxFolded}
	meter, folded := progress.Start(r.ctx, "Folding constants", int64(len(nodes))), make([]Node, 0, len(nodes))
	add := func(node Node) { f.at[node.Name], folded = len(folded), append(folded, node) }
	for _, node := range nodes {
		f.rewire(&node)
		sources := constantInputs(&node, folded, f.at)
		results, err := f.compute(&node, sources)
		if err == nil {
			err = meter.Add(1)
		}
		if err != nil {
			return nil, err
		}
		if len(results) == 1 {
			add(f.constant(node.Name, results[0], &node, sources))
			continue
		}
		add(node) // which stays only if it is an output, or something waits for it
		for i, result := range results {
			name := r.taken.Take(node.Name + "/output_" + strconv.Itoa(i))
			f.moved[node.Name] = append(f.moved[node.Name], name)
			add(f.constant(name, result, &node, sources))
		}
	}
	needed := reached(folded, declared, true)
	folded = slices.DeleteFunc(folded, func(node Node) bool { return !needed[node.Name] })
	dropLostColocations(folded)
	return folded, nil
}

// rewire leads the inputs that name one of several folded results to its constant.
func (f *folder) rewire(node *Node) {
	for i, input := range node.Inputs {
		if name, output := graph.SplitTensorName(input); !isControl(input) && output < len(f.moved[name]) {
			node.Inputs[i] = f.moved[name][output]
		}
	}
}

func (f *folder) compute(node *Node, sources []*Node) ([]fold.Array, error) {
	if sources == nil || !fold.Knows(node.Op) {
		return nil, nil
	}
	call := fold.Call{Op: node.Op, Attr: func(name string) graph.Attr { return f.graph.AttrOf(node.stored, name) }}
	for _, source := range sources {
		v := source.storedValue()
		if v == nil || v.held == nil && v.size > f.room {
			return nil, nil
		}
		if v.held == nil {
			v.held, f.room = make([]byte, v.size), f.room-v.size
			if err := v.reader()(v.held, 0); err != nil {
				return nil, err
			}
		}
		call.Inputs, call.Limit = append(call.Inputs, fold.Array{DType: v.dtype, Shape: v.shape, Data: v.held}), call.Limit+maxSwelling*v.size
	}
	if call.Limit = max(call.Limit, smallResult); call.Limit > maxSwelling*f.room {
		return nil, nil
	}
	call.Limit = min(call.Limit, f.room)
	results := fold.Compute(call)
	for _, result := range results {
		f.room -= int64(len(result.Data))
	}
	return results, nil
}

// constant waits for all that the op and its operands did, which keeps it in their TF1 branch or loop.
func (f *folder) constant(name string, result fold.Array, op *Node, sources []*Node) Node {
	node := Node{Name: name, Op: "Const"}
	for _, waiter := range append(sources, op) {
		for _, input := range waiter.Inputs {
			if isControl(input) && !slices.Contains(node.Inputs, input) {
				node.Inputs = append(node.Inputs, input)
			}
		}
	}
	f.setContents(&node, heldValue(result))
	return node
}

// reached marks the given nodes and all that they take data from, or also wait for.
func reached(nodes []Node, from map[string]bool, byControl bool) map[string]bool {
	at, seen := positions(nodes), make(map[string]bool, len(nodes))
	var pending []string
	visit := func(name string) {
		if _, exists := at[name]; exists && !seen[name] {
			seen[name], pending = true, append(pending, name)
		}
	}
	for name := range from {
		visit(name)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, input := range nodes[at[pending[0]]].Inputs {
			if byControl || !isControl(input) {
				visit(nodeOf(input))
			}
		}
	}
	return seen
}
