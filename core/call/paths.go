package call

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A site is a node with the body that it is in.
type site struct {
	body  *graph.Body
	index int
}

func (s site) node() *graph.Node { return &s.body.Nodes[s.index] }

// A value is an output of a node or, if index is -1, an argument of the body's function.
type value struct {
	site
	output int
}

func argumentOf(function *graph.Function, position int) value {
	return value{site{&function.Body, -1}, position}
}

// resolve finds the value that an input or a return names.
func resolve(body *graph.Body, input string) (value, bool) {
	source := body.Resolve(input)
	if source.Argument >= 0 {
		return argumentOf(body.Function, source.Argument), true
	}
	return value{site{body, source.Node}, source.Output}, !source.IsDangling() && !source.Control
}

// callees says which functions a node runs, and which of its inputs is their first argument.
type callees struct {
	functions []*graph.Function
	first     int
}

// paths answers where a value goes next. It remembers its answers, since a call may have
// thousands of inputs that are each followed.
type paths struct {
	ctx     context.Context
	graph   *graph.Graph
	shapes  map[*graph.Body]*shapes.Table
	outputs map[string]nodeOutputs
	callees map[site]callees
	uses    map[site]map[int][]graph.Use
	returns map[*graph.Function]map[value][]int
}

func newPaths(ctx context.Context, g *graph.Graph) *paths {
	return &paths{ctx, g, map[*graph.Body]*shapes.Table{}, map[string]nodeOutputs{}, map[site]callees{}, map[site]map[int][]graph.Use{}, map[*graph.Function]map[value][]int{}}
}

// shapeOf is nil if the shape of a node's output is not known, or once the context has ended.
func (p *paths) shapeOf(v value) tensor.Shape {
	if p.shapes[v.body] == nil {
		table, err := shapes.Of(p.ctx, v.body)
		if err != nil {
			return nil
		}
		p.shapes[v.body] = table
	}
	return p.shapes[v.body].Output(v.index, v.output).Shape
}

func (p *paths) usesOf(v value) []graph.Use {
	if v.index < 0 {
		return v.body.ArgumentUses(v.output)
	}
	byOutput, ok := p.uses[v.site]
	if !ok {
		byOutput = map[int][]graph.Use{}
		for _, use := range v.body.Uses(v.index) {
			if from, ok := resolve(v.body, v.body.Nodes[use.Node].Inputs[use.Input]); ok {
				byOutput[from.output] = append(byOutput[from.output], use)
			}
		}
		p.uses[v.site] = byOutput
	}
	return byOutput[v.output]
}

// returnsOf lists the results of its function that a value is.
func (p *paths) returnsOf(v value) []int {
	function := v.body.Function
	if function == nil {
		return nil
	}
	byValue, ok := p.returns[function]
	if !ok {
		byValue = map[value][]int{}
		for i, name := range function.Returns {
			if from, ok := resolve(v.body, name); ok {
				byValue[from] = append(byValue[from], i)
			}
		}
		p.returns[function] = byValue
	}
	return byValue[v]
}

func (p *paths) calleesOf(s site) callees {
	found, ok := p.callees[s]
	if ok {
		return found
	}
	node := s.node()
	if inline.IsBranch(node.Op) {
		found.first = 1
	}
	for _, call := range p.graph.Calls(node) {
		if function := p.graph.FunctionNamed(call.Function); function != nil && call.Attr != "cond" {
			found.functions = append(found.functions, function)
		}
	}
	p.callees[s] = found
	return found
}
