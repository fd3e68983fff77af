// Package infer works out the types and shapes of a graph's tensors, and finds the nodes whose inputs
// do not fit their op. Its rules refuse only what TensorFlow's own shape functions refuse.
package infer

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Fact is what is known of a tensor. Nothing in it is a guess: a size that does not follow is -1,
// and a shape whose rank does not follow is nil.
type Fact struct {
	DType    tensor.DType // tensor.Invalid if it cannot be told
	Shape    tensor.Shape // Stored and Derived together; if they conflict, Derived
	Stored   tensor.Shape // as the file caches it, which may be stale
	Derived  tensor.Shape // from the node's attributes and inputs
	Conflict bool         // Stored and Derived cannot both be right
}

// A Conflict is an output whose stored shape cannot be right.
type Conflict struct {
	Node, Output    int // the node by its position in the body
	Stored, Derived tensor.Shape
}

// Describe words the conflict for a node of that op.
func (c Conflict) Describe(op string) string {
	return fmt.Sprintf("_output_shapes says that output %d is %s, but this %s produces %s.", c.Output, c.Stored, op, c.Derived)
}

// A Mismatch is a node whose op refuses the shapes or values of its inputs.
type Mismatch struct {
	Node    int
	Problem string // a sentence
}

// A Table works out shapes as they are asked for, and remembers them. It is safe for concurrent use.
type Table struct {
	mutex     sync.Mutex
	flat      *inline.Graph
	nodes     []nodeState
	outputs   []output
	differing []shapePair
	stack     []int32
	scratch   []tensor.Shape
	values    map[inline.Input][]int64
	seams     map[seam][]tensor.Shape
	held      map[inline.Input]tensor.Shape // what a variable's handle points to; of a list, its length and then its items' shape

	problem    string // that the current rule has found
	mismatches []Mismatch

	maxSteps int // how far back a value is followed

	adapted   map[int32]operation         // the nodes that are like another op
	carried   map[int32]Tensor            // by the Merge of a TF1 loop, where that is more than what enters it
	arguments []Tensor                    // that the function was entered with
	sizing    *sizing                     // nil unless sizes are given
	given     map[int32]Tensor            // by node
	inside    map[int32]map[string]*Table // the tables of a loop's or branch's functions, by function

	slots map[*graph.Node][]graph.Slot // of the nodes with several outputs
}

type nodeState struct {
	derive       rule
	first, count int32 // in outputs
	started      bool
	done         bool
	stale        bool // it has a conflict, or follows from one
}

// A seam is the arguments or the results of a frame.
type seam struct {
	frame   *inline.Frame
	results bool
}

// New prepares the shapes of a flattened graph, as TensorFlow knows them on import. Nodes go by their ids in it.
func New(flat *inline.Graph) *Table {
	return &Table{
		flat: flat, nodes: make([]nodeState, len(flat.Nodes)), outputs: make([]output, 0, len(flat.Nodes)*9/8),
		values: map[inline.Input][]int64{}, seams: map[seam][]tensor.Shape{}, slots: map[*graph.Node][]graph.Slot{},
		held: map[inline.Input]tensor.Shape{}, maxSteps: maxSteps,
	}
}

// Output describes an output of a node, given by its position in the body.
func (t *Table) Output(node, index int) Fact {
	if node < 0 || node >= len(t.nodes) || index < 0 {
		return Fact{}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evaluate(int32(node))
	found := t.output(inline.Input{Node: int32(node), Output: int32(index)})
	pair := t.pair(found)
	return Fact{t.dtype(&t.flat.Nodes[node], index), found.shape, pair.stored, pair.derived, found.conflict}
}

// Source describes what Body.Resolve found: an output of a node, or an argument of the function.
func (t *Table) Source(source graph.Source) Fact {
	if source.Argument >= 0 {
		id, _ := t.flat.Frames[0].ID(inline.Parameter, source.Argument)
		return t.Output(int(id), source.Output)
	}
	return t.Output(source.Node, source.Output)
}

// Conflicts lists the stored shapes that cannot be right, leaving out those that follow from an
// earlier one. It fails only if ctx ends.
func (t *Table) Conflicts(ctx context.Context) ([]Conflict, error) {
	var conflicts []Conflict
	meter := progress.Start(ctx, "Checking shapes", int64(len(t.nodes)))
	for id := range int32(len(t.nodes)) {
		conflicts = t.appendConflicts(conflicts, id)
		if err := meter.Tick(); err != nil {
			return nil, err
		}
	}
	return conflicts, nil
}

// Mismatches lists those among the nodes that were asked about, which after Conflicts is all.
// It leaves out any that follow from a conflict.
func (t *Table) Mismatches() []Mismatch {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Clone(t.mismatches)
}

func (t *Table) appendConflicts(conflicts []Conflict, id int32) []Conflict {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evaluate(id)
	if state := t.nodes[id]; state.stale && !t.followsConflict(id) {
		for index, found := range t.outputs[state.first : state.first+state.count] {
			if pair := t.pair(found); found.conflict {
				conflicts = append(conflicts, Conflict{int(id), index, pair.stored, pair.derived})
			}
		}
	}
	return conflicts
}

func (t *Table) followsConflict(id int32) bool {
	return t.nodes[id].derive != nil && t.isStale(t.flat.InputsOf(id))
}

// output is what is known so far of a tensor.
func (t *Table) output(input inline.Input) output {
	if input.Node < 0 || input.Control || input.Output < 0 || input.Output >= t.nodes[input.Node].count {
		return output{}
	}
	return t.outputs[t.nodes[input.Node].first+input.Output]
}

// evaluate settles a node, and first the inputs that its rule may ask about.
func (t *Table) evaluate(id int32) {
	for t.stack = append(t.stack[:0], id); len(t.stack) > 0; {
		id := t.stack[len(t.stack)-1]
		state := &t.nodes[id]
		if state.done {
			t.stack = t.stack[:len(t.stack)-1]
			continue
		}
		waiting := len(t.stack)
		if !state.started {
			state.started, state.derive = true, t.ruleOf(id)
			for _, input := range t.flat.InputsOf(id) {
				if state.derive != nil && input.Node >= 0 && !input.Control && !t.nodes[input.Node].started && t.flat.Nodes[input.Node].Role != inline.LoopEnd {
					t.stack = append(t.stack, input.Node)
				}
			}
		}
		if len(t.stack) == waiting {
			t.settle(id)
		}
	}
}

func (t *Table) settle(id int32) {
	node, state := &t.flat.Nodes[id], &t.nodes[id]
	stored := t.stored(node)
	t.scratch = t.scratch[:0]
	if given, isGiven := t.given[id]; isGiven {
		t.give(id, given)
	} else if state.derive != nil {
		state.stale = t.isStale(t.flat.InputsOf(id))
		t.apply(id, state)
	} else if node.Kind == inline.Parameter {
		if shapes := node.Frame.Body.Function.Signature.Inputs[node.Index].HandleShapes; len(shapes) == 1 && t.dtype(node, 0) == tensor.Resource {
			t.held[inline.Input{Node: id}] = shapes[0]
		}
	}
	state.done = true
	state.first, state.count = int32(len(t.outputs)), int32(max(len(stored), len(t.scratch)))
	for index := range int(state.count) {
		found := t.newOutput(at(stored, index), at(t.scratch, index))
		state.stale = state.stale || found.conflict
		t.outputs = append(t.outputs, found)
	}
}

// apply leaves in scratch the shapes that a node's rule derives.
func (t *Table) apply(id int32, state *nodeState) {
	c := t.callOf(id)
	t.problem = ""
	if first := state.derive(c); len(t.scratch) == 0 {
		t.scratch = append(t.scratch, first)
	}
	if t.problem == "" {
		return
	}
	if t.scratch = t.scratch[:0]; !state.stale {
		t.mismatches = append(t.mismatches, Mismatch{int(id), t.callOf(id).describe(t.problem)})
	}
}

func (t *Table) isStale(inputs []inline.Input) bool {
	return slices.ContainsFunc(inputs, func(input inline.Input) bool { return input.Node >= 0 && !input.Control && t.nodes[input.Node].stale })
}

func at(shapes []tensor.Shape, index int) tensor.Shape {
	if index < len(shapes) {
		return shapes[index]
	}
	return nil
}
