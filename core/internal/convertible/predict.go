package convertible

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/link"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A prediction follows the converter's passes: drop what is unused, compute what is constant, and replace the rest.
type prediction struct {
	ctx       context.Context //nolint:containedctx // it lives for one call
	graph     *graph.Graph
	metaGraph int
	variables *link.Table
	effects   *inline.Effects

	written   map[*link.Variable]bool
	entered   map[*graph.Function]bool
	judged    map[*graph.Node]bool
	left      map[string]*leftOp
	hasModule bool

	// The converter replaces either all of these or none.
	lists           []inline.Node
	listCause       cause
	hasUnshapedList bool
}

func (p *prediction) predict(runs []graph.Run) error {
	p.written = map[*link.Variable]bool{}
	for i := range runs {
		reach, err := p.graph.Reach(p.ctx, runs[i])
		if err != nil {
			return err
		}
		for at := range reach.Nodes(graph.Needed) {
			p.survey(at, &runs[i])
		}
	}
	for _, run := range runs {
		flat, err := inline.Expand(p.ctx, inline.Request{Body: &p.graph.Body, Roots: run.Fetches, Feeds: run.Feeds})
		if err != nil {
			return err
		}
		if err := p.judgeBody(infer.Sized(p.ctx, flat, nil), 0); err != nil {
			return err
		}
	}
	for _, node := range p.lists {
		if op := node.Op(); p.listCause.reason != "" && !has(known().Builtin, op) {
			p.leave(op, node.Frame.Body, node.Stored(), p.listCause)
		}
	}
	p.leaveUnknownOps()
	return p.ctx.Err()
}

// survey notes the variables that are written, and widens the run to all of each TF1 loop, which is converted whole.
func (p *prediction) survey(at graph.NodeAt, run *graph.Run) {
	node := at.Node()
	if node.Op == "LoopCond" && at.Body.Function == nil {
		for _, use := range at.Body.Uses(at.Index) {
			run.Fetches = append(run.Fetches, at.Body.Nodes[use.Node].Name+":1")
		}
	}
	if len(node.Inputs) > 0 && len(p.graph.Calls(node)) == 0 && p.effects.Has(node) {
		p.written[p.variables.OfInput(at.Body, node.Inputs[0])] = true
	}
}

// leaveUnknownOps looks at the whole file, since the converter loads it first.
func (p *prediction) leaveUnknownOps() {
	for body := range p.graph.Bodies() {
		for i := range body.Nodes {
			if node := &body.Nodes[i]; p.isUnknown(node.Op) {
				p.leave(node.Op, body, node, cause{
					"TensorFlow does not know the op, so the converter cannot load the model, even if no signature uses it.",
					"Import the package that registers it before converting. Unless that package has TFLite kernels too, the op must go from the signatures.",
				})
			}
		}
	}
}

func (p *prediction) isUnknown(op string) bool {
	return !graph.TensorFlow.Knows(op) && p.graph.FunctionNamed(op) == nil
}

func (p *prediction) leave(op string, body *graph.Body, node *graph.Node, why cause) {
	if p.left[op] == nil {
		p.left[op] = &leftOp{cause: why}
	}
	p.left[op].nodes = append(p.left[op].nodes, weights.Node{MetaGraph: p.metaGraph, Function: body.FunctionName(), Name: node.Name})
}

// A body is a flattened signature, loop body or branch.
type body struct {
	*inline.Graph
	shapes     *infer.Table
	direct     *inline.Bypass
	isConstant []bool
	users      map[int32][]int32
}

func (p *prediction) judgeBody(shapes *infer.Table, depth int) error {
	flat := shapes.Flat()
	b := &body{Graph: flat, shapes: shapes, isConstant: make([]bool, len(flat.Nodes)), users: map[int32][]int32{}}
	b.direct = flat.Bypass(func(id int32) bool { return flat.Nodes[id].Role == inline.Passes })
	walk := flat.Walk(inline.ByData)
	for _, root := range flat.Roots {
		walk.From(root.Node)
	}
	for id := range flat.Nodes {
		if node := &flat.Nodes[id]; node.Kind == inline.Op && p.effects.Has(node.Stored()) {
			walk.From(int32(id))
		}
	}
	for _, id := range walk.Order {
		b.isConstant[id] = p.isConstant(b, id)
		for _, input := range flat.InputsOf(id) {
			source := b.direct.Source(input).Node
			b.users[source] = append(b.users[source], id)
		}
	}
	for _, id := range walk.Order {
		if node := flat.Nodes[id].Stored(); flat.Nodes[id].Kind == inline.Op && !b.isConstant[id] {
			if !p.judged[node] {
				p.judged[node] = true
				p.judge(b, id)
			}
			if err := p.enter(b, id, depth); err != nil {
				return err
			}
		}
	}
	return p.ctx.Err()
}

// enter judges the functions that a node runs.
func (p *prediction) enter(b *body, id int32, depth int) error {
	for _, call := range p.graph.Calls(b.Nodes[id].Stored()) {
		function := p.graph.FunctionNamed(call.Function)
		if function == nil || p.entered[function] || depth >= inline.MaxDepth {
			continue
		}
		p.entered[function] = true
		inside := b.shapes.Inside(id, call.Function)
		if inside == nil {
			request := inline.Request{Body: &function.Body, Roots: slices.Clone(function.Returns)}
			for _, name := range function.ControlReturns {
				request.Roots = append(request.Roots, "^"+name)
			}
			flat, err := inline.Expand(p.ctx, request)
			if err != nil {
				return err
			}
			inside = infer.Sized(p.ctx, flat, nil)
		}
		if err := p.judgeBody(inside, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// isConstant reports whether the converter computes a node itself. Its inputs have been looked at.
func (p *prediction) isConstant(b *body, id int32) bool {
	node, inputs := &b.Nodes[id], b.InputsOf(id)
	op := node.Op()
	switch {
	case node.Role == inline.Constant:
		return true
	case node.Role == inline.Variable || op == "ReadVariableOp":
		variable := p.variables.Of(node.Frame.Body, int(node.Index))
		return variable != nil && !p.written[variable]
	case (op == "Shape" || op == "Size" || op == "ZerosLike" || op == "OnesLike") && len(inputs) > 0:
		if _, isFixed := b.shapes.Tensor(inputs[0]).Shape.Elements(); isFixed {
			return true
		}
	case node.Kind == inline.Op && node.Role != inline.Passes:
		if def := p.graph.Def(op); def == nil || def.Stateful && op != "ResourceGather" || len(p.graph.Calls(node.Stored())) > 0 || isListOp(op) {
			return false
		}
	}
	isVarying := func(input inline.Input) bool { return !input.Control && (input.Node < 0 || !b.isConstant[input.Node]) }
	return len(inputs) > 0 && !inputs[0].Control && !slices.ContainsFunc(inputs, isVarying)
}
