package freeze

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A rewriter turns one flattened body into nodes.
type rewriter struct {
	*freezer
	flat    *inline.Graph
	body    *graph.Body
	depth   int    // of the functions being rewritten
	matters []bool // waiting for it has a meaning even when no variable changes
	ordered bool   // variables stay and may change, so every control input does
	names   []string
	taken   inline.Names
	weights map[inline.Input]*weight // the tensors that were variables or their handles
	renamed map[int32]bool           // the nodes whose one output is now called "output"
	nodes   []Node

	fedShapes    map[int32]tensor.Shape
	storedShapes *shapes.Table
}

func (f *freezer) newRewriter(request inline.Request, depth int) (*rewriter, error) {
	request.Keeps = func(caller *graph.Body, node int, callee *graph.Function) bool {
		return f.room <= 0 || len(callee.Signature.Attrs) > 0 || f.isRouted(caller, node)
	}
	flat, err := inline.Expand(f.ctx, request)
	if err != nil {
		return nil, err
	}
	if f.room -= len(flat.Nodes); flat.Stopped > 0 {
		f.room = 0
	}
	r := &rewriter{
		freezer: f, flat: flat, body: request.Body, depth: depth, names: make([]string, len(flat.Nodes)), taken: make(inline.Names, len(flat.Nodes)),
		weights: map[inline.Input]*weight{}, renamed: map[int32]bool{}, fedShapes: map[int32]tensor.Shape{},
	}
	if r.body.Function != nil {
		for i, argument := range r.body.Function.Signature.Inputs {
			r.taken.Take(argument.Name)
			if id, isUsed := flat.Frames[0].ID(inline.Parameter, i); isUsed {
				r.names[id] = argument.Name
			}
		}
	}
	for _, kind := range []inline.Kind{inline.Op, inline.Fed} { // the body's own nodes keep their names
		for id := range flat.Nodes {
			if node := &flat.Nodes[id]; node.Kind == kind && node.Frame.Parent == nil {
				r.names[id] = r.taken.Take(node.Stored().Name)
			}
		}
	}
	r.findWhatMatters()
	r.ordered = f.keepsVariables && slices.Contains(r.matters, true)
	return r, nil
}

func isRouter(op string) bool {
	op = strings.TrimPrefix(op, "Ref")
	return op == "Switch" || op == "Enter"
}

// isRouted reports whether a node comes after a TF1 condition or loop has begun. A call there stays
// a call, because the constants in its function would otherwise lie outside the branch or loop.
func (f *freezer) isRouted(body *graph.Body, node int) bool {
	routed, known := f.routed[body]
	if !known {
		routed = make([]bool, len(body.Nodes))
		var pending []int32
		for i := range body.Nodes {
			if isRouter(body.Nodes[i].Op) {
				pending = append(pending, int32(i))
			}
		}
		for ; len(pending) > 0; pending = pending[1:] {
			for _, use := range body.Uses(int(pending[0])) {
				if !routed[use.Node] {
					routed[use.Node], pending = true, append(pending, use.Node)
				}
			}
		}
		f.routed[body] = routed
	}
	return routed[node]
}

// findWhatMatters marks side effects, TF1's branches and loops, and all that follows from them.
// TF2's other control inputs only order the reads and writes of variables.
func (r *rewriter) findWhatMatters() {
	r.matters = make([]bool, len(r.flat.Nodes))
	walk := r.flat.Walk(func(_ int32, input inline.Input) int32 { return input.Node })
	for start := range int32(len(r.flat.Nodes)) {
		for _, id := range walk.From(start) {
			node := &r.flat.Nodes[id]
			r.matters[id] = node.Kind == inline.Op && (isRouter(node.Op()) || r.effects.Has(node.Stored())) ||
				slices.ContainsFunc(r.flat.InputsOf(id), func(input inline.Input) bool { return input.Node >= 0 && r.matters[input.Node] })
		}
	}
}

// keeps reports whether an input stays. All that the top level has of its own do.
func (r *rewriter) keeps(input inline.Input) bool {
	return !input.Control || input.Node < 0 || r.ordered || r.matters[input.Node] || r.flat.Nodes[input.Node].Frame.Body.Function == nil
}

func (r *rewriter) rewrite() error {
	walk := r.flat.Walk(func(_ int32, input inline.Input) int32 {
		if r.keeps(input) {
			return input.Node
		}
		return -1
	})
	for _, root := range slices.Concat(r.flat.Feeds, r.flat.Roots) {
		if root.Node < 0 && r.body.Function == nil {
			return errors.New("cannot freeze: an output is not among the results of the function that should give it")
		}
		if r.keeps(root) {
			walk.From(root.Node)
		}
	}
	r.nameInlined(walk.Order)
	r.nodes = make([]Node, 0, len(walk.Order))
	meter := progress.Start(r.ctx, "Freezing", int64(len(walk.Order)))
	for _, id := range walk.Order {
		if r.flat.Nodes[id].Kind == inline.Parameter {
			continue
		}
		node, err := r.rewriteNode(id)
		if err == nil {
			err = meter.Tick()
		}
		if err != nil {
			return err
		}
		r.nodes = append(r.nodes, node)
	}
	return nil
}

func (r *rewriter) nameInlined(order []int32) {
	scopes := r.flat.Scopes()
	seams := map[inline.Kind]string{inline.Argument: "argument", inline.Result: "result", inline.Start: "start", inline.Done: "done"}
	for _, id := range order {
		if node := &r.flat.Nodes[id]; r.names[id] == "" {
			name := seams[node.Kind]
			if node.Kind == inline.Op {
				name = node.Stored().Name
			}
			r.names[id] = r.taken.Take(nodeName(scopes[node.Frame] + name))
		}
	}
}

func (r *rewriter) rewriteNode(id int32) (node Node, err error) {
	flat := &r.flat.Nodes[id]
	node.Name = r.names[id]
	for position, input := range r.flat.InputsOf(id) {
		switch {
		case input.Node < 0 && (flat.Kind == inline.Start || flat.Kind == inline.Done):
			return node, r.refuse(id, "waits for a node that does not exist")
		case input.Node < 0:
			return node, r.refuse(id, fmt.Sprintf("takes the input %q, which does not exist", flat.Spelling(position)))
		case !input.Control && position > 0 && r.flat.InputsOf(id)[position-1].Control:
			return node, r.refuse(id, "has a data input after a control input, which TensorFlow refuses too")
		case !input.Control:
			spelled, err := r.spell(input, flat.Spelling(position))
			if err != nil {
				return node, err
			}
			node.Inputs = append(node.Inputs, spelled)
		case r.keeps(input):
			node.Inputs = append(node.Inputs, "^"+r.names[input.Node])
		}
	}
	switch flat.Kind {
	case inline.Fed:
		err = r.placeholder(id, &node)
	case inline.Start, inline.Done:
		node.Op = "NoOp"
	case inline.Argument, inline.Result:
		declared := flat.Frame.Body.Function.Signature.Inputs
		if flat.Kind == inline.Result {
			declared = flat.Frame.Body.Function.Signature.Outputs
		}
		dtype := declared[flat.Index].DType
		if passed := r.weights[r.flat.InputsOf(id)[0]]; passed != nil && dtype == tensor.Resource {
			dtype, r.weights[inline.Input{Node: id}] = passed.dtype, passed
		}
		node.Op = "Identity"
		node.set("T", r.dtype(dtype))
	default:
		err = r.rewriteOp(id, &node)
	}
	return node, err
}

func (r *rewriter) rewriteOp(id int32, node *Node) error {
	flat := &r.flat.Nodes[id]
	node.Op, node.stored = flat.Op(), flat.Stored()
	if flat.Frame.Parent != nil && node.stored.Attr("_class").Present {
		node.remove("_class") // it names nodes of the function
	}
	if err := r.convert(id, node); err != nil || !r.fillDefaults || node.stored == nil {
		return err
	}
	if def := r.graph.Def(node.Op); def != nil {
		for _, attr := range def.Attrs {
			if attr.Default != nil && !node.isChanged(attr.Name) && !node.stored.Attr(attr.Name).Present {
				node.set(attr.Name, r.message().raw(attr.Default))
			}
		}
	}
	return nil
}

// spell names a tensor in the manner of the body that is written, given how the file names it.
func (r *rewriter) spell(input inline.Input, stored string) (string, error) {
	source, name := &r.flat.Nodes[input.Node], r.names[input.Node]
	switch {
	case source.Kind == inline.Parameter:
		return name, nil
	case r.body.Function != nil && (source.Kind != inline.Op || r.renamed[input.Node]):
		return name + ":output:0", nil
	case r.body.Function != nil:
		return name + stored[len(nodeOf(stored)):], nil
	case source.Kind == inline.Op && source.Frame.Parent == nil && name == nodeOf(stored):
		return stored, nil
	case input.Output > 0:
		return name + ":" + strconv.Itoa(int(input.Output)), nil
	case input.Output < 0 && len(source.Stored().StoredShapes()) != 1:
		return "", r.refuse(input.Node, fmt.Sprintf("has the op %s, which neither the model nor TensorFlow declares, so its outputs cannot be numbered", source.Op()))
	}
	return name, nil
}

func (r *rewriter) refuse(id int32, reason string) error {
	node := &r.flat.Nodes[id]
	if stored := node.Stored(); stored != nil {
		return &Refusal{link.Place{Function: node.Frame.Body.FunctionName(), Node: stored.Name}, reason}
	}
	return &Refusal{link.Place{Function: node.Frame.Parent.Body.FunctionName(), Node: node.Frame.Caller().Name}, reason}
}
