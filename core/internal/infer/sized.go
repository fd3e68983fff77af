package infer

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Tensor is all that is known of one, as it is handed to a graph or a function.
type Tensor struct {
	Shape  tensor.Shape
	Held   tensor.Shape // of the variable that it is a handle of; of a list, as listOf spells it
	Values []int64      // of a small integer tensor, or nil
}

// sizing is shared by a table and those of the functions inside it.
type sizing struct {
	ctx    context.Context
	flats  map[*graph.Function]*inline.Graph
	budget int               // nodes that may still be visited in functions, since each loop multiplies the work of those inside it
	inside []*graph.Function // that are being followed
}

// Sized is New for a run with the given tensors, by the ids of the nodes that yield them, such as those of
// flat.Feeds. It follows shapes through loops and branches too. Once ctx ends, what those yield is unknown.
func Sized(ctx context.Context, flat *inline.Graph, given map[int32]Tensor) *Table {
	return newSizing(ctx, 4*inline.MaxGrowth).settleCycles(flat, given)
}

func newSizing(ctx context.Context, budget int) *sizing {
	return &sizing{ctx: ctx, flats: map[*graph.Function]*inline.Graph{}, budget: budget}
}

func (s *sizing) table(flat *inline.Graph, given map[int32]Tensor) *Table {
	t := New(flat)
	t.given, t.sizing, t.adapted, t.maxSteps = given, s, map[int32]operation{}, maxSizedSteps
	return t
}

// called is the table of a function's flat graph.
func (s *sizing) called(flat *inline.Graph, arguments []Tensor) *Table {
	t := s.table(flat, map[int32]Tensor{})
	t.arguments = arguments
	for i, argument := range arguments {
		if id, isUsed := flat.Frames[0].ID(inline.Parameter, i); isUsed {
			t.given[id] = argument
		}
	}
	return t
}

// Enter is like Inside, but for the caller's own flat graph of the function, and for use from any goroutine.
// If the function could not be followed, nothing is known of its arguments.
func (t *Table) Enter(node int32, flat *inline.Graph) *Table {
	var arguments []Tensor
	if inside := t.Inside(node, flat.Frames[0].Body.FunctionName()); inside != nil {
		arguments = inside.arguments
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return newSizing(t.sizing.ctx, t.sizing.budget).called(flat, arguments)
}

// Flat is the graph that the table describes.
func (t *Table) Flat() *inline.Graph { return t.flat }

// Tensor describes an input or a root of the flat graph.
func (t *Table) Tensor(input inline.Input) Tensor {
	if input.Node < 0 {
		return Tensor{}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evaluate(input.Node)
	return t.tensor(input)
}

// Inside is, for a Sized table, that of a loop's function or of a branch, with shapes that hold for every round.
// It is nil for any other function, and if the function could not be followed. Use it from one goroutine with its parent.
func (t *Table) Inside(node int32, function string) *Table {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.evaluate(node)
	return t.inside[node][function]
}

func (t *Table) tensor(input inline.Input) Tensor {
	return Tensor{t.output(input).shape, t.held[input], t.value(input, 0)}
}

func (t *Table) give(id int32, given Tensor) {
	t.scratch = append(t.scratch, given.Shape)
	t.callOf(id).hold(0, given.Held)
	if count, _ := given.Shape.Elements(); given.Values != nil && count == int64(len(given.Values)) {
		t.values[inline.Input{Node: id}] = given.Values
	}
}

func (c call) tensors(first int) (tensors []Tensor) {
	for position := first; position < c.count(); position++ {
		tensors = append(tensors, c.table.tensor(c.input(position)))
	}
	return tensors
}

// enter gives the results of a function, or nil if it cannot be followed.
func (c call) enter(function *graph.Function, arguments []Tensor) (results []Tensor) {
	s := c.table.sizing
	if function == nil || len(arguments) != len(function.Signature.Inputs) || s.budget < 0 || len(s.inside) >= inline.MaxDepth || slices.Contains(s.inside, function) {
		return nil
	}
	flat := s.flats[function]
	if flat == nil {
		var err error
		if flat, err = inline.Expand(s.ctx, inline.Request{Body: &function.Body, Roots: function.Returns}); err != nil {
			return nil
		}
		s.flats[function] = flat
	}
	inner := s.called(flat, slices.Clone(arguments))
	const perTable = 64 // what making one costs, in nodes
	s.budget, s.inside = s.budget-len(flat.Nodes)-len(arguments)-perTable, append(s.inside, function)
	for _, root := range flat.Roots {
		results = append(results, inner.Tensor(root))
	}
	if s.inside = s.inside[:len(s.inside)-1]; c.table.inside == nil {
		c.table.inside = map[int32]map[string]*Table{}
	}
	if c.table.inside[c.id] == nil {
		c.table.inside[c.id] = map[string]*Table{}
	}
	c.table.inside[c.id][function.Name] = inner
	return results
}

// followLoop forgets what the body changes, until a round changes nothing more.
func (c call) followLoop() tensor.Shape {
	body, state := c.graph().FunctionNamed(c.node.Attr("body").Func().Name), c.tensors(0)
	for i := range state {
		if !inline.IsInvariant(body, i) {
			state[i].Values = nil
		}
	}
	for {
		results := c.enter(body, state)
		if len(results) != len(state) {
			delete(c.table.inside, c.id)
			return declaredOutputs(c)
		}
		isStable := true
		for i, before := range state {
			state[i].Shape, state[i].Held = common(before.Shape, results[i].Shape), commonHeld(before.Held, results[i].Held)
			isStable = isStable && state[i].Shape.Equal(before.Shape) && state[i].Held.Equal(before.Held)
		}
		if isStable {
			c.enter(c.graph().FunctionNamed(c.node.Attr("cond").Func().Name), state)
			for i := range state {
				c.hold(i, results[i].Held)
				c.each(state[i].Shape)
			}
			return nil
		}
	}
}

func (c call) followCall() tensor.Shape {
	if calls := c.graph().Calls(c.node.stored); len(calls) == 1 {
		for _, result := range c.enter(c.graph().FunctionNamed(calls[0].Function), c.tensors(0)) {
			c.each(result.Shape)
		}
	}
	return nil
}

func (c call) followBranches() tensor.Shape {
	var outputs []Tensor
	for i, call := range c.graph().Calls(c.node.stored) {
		results := c.enter(c.graph().FunctionNamed(call.Function), c.tensors(1))
		if i == 0 {
			outputs = slices.Clone(results)
		}
		if results == nil || len(results) != len(outputs) {
			return declaredOutputs(c)
		}
		for j, result := range results {
			outputs[j] = Tensor{Shape: common(outputs[j].Shape, result.Shape), Held: commonHeld(outputs[j].Held, result.Held)}
		}
	}
	for i, output := range outputs {
		c.hold(i, output.Held)
		c.each(output.Shape)
	}
	return nil
}
