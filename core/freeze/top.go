package freeze

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// topLevel rewrites the top-level nodes that the outputs need.
func (f *freezer) topLevel(inputs, outputs []flow.End) (*Frozen, []Node, error) {
	request := inline.Request{Body: &f.graph.Body}
	for _, output := range outputs {
		if err := f.checkEnd(output); err != nil {
			return nil, nil, err
		}
		request.Roots = append(request.Roots, output.Tensor)
	}
	var fed []flow.End
	for _, input := range inputs {
		if err := f.checkEnd(input); err != nil {
			return nil, nil, err
		}
		// A placeholder stays as it is, with any default. It is a root so that it stays even if unused.
		if strings.HasPrefix(f.graph.Node(nodeOf(input.Tensor)).Op, "Placeholder") {
			request.Roots = append(request.Roots, input.Tensor)
		} else {
			request.Feeds, fed = append(request.Feeds, input.Tensor), append(fed, input)
		}
	}
	r, err := f.newRewriter(request, 0)
	if err != nil {
		return nil, nil, err
	}
	for i, feed := range r.flat.Feeds {
		r.fedShapes[feed.Node] = fed[i].Shape
	}
	for i, output := range outputs {
		if id := r.flat.Roots[i].Node; id >= 0 && r.flat.Nodes[id].Kind == inline.Result && r.names[id] == "" {
			r.names[id] = r.taken.Take(nodeName(output.Key))
		}
	}
	if err := r.rewrite(); err != nil {
		return nil, nil, err
	}
	frozen := &Frozen{Inputs: map[string]string{}, Outputs: map[string]string{}}
	declared := map[string]bool{}
	note := func(names map[string]string, key string, at inline.Input) {
		names[key], declared[r.names[at.Node]] = r.names[at.Node]+":"+strconv.Itoa(int(at.Output)), true
	}
	placeholders, feeds := r.flat.Roots[len(outputs):], r.flat.Feeds
	for _, input := range inputs {
		if len(fed) > 0 && fed[0].Key == input.Key {
			note(frozen.Inputs, input.Key, feeds[0])
			fed, feeds = fed[1:], feeds[1:]
		} else {
			note(frozen.Inputs, input.Key, placeholders[0])
			placeholders = placeholders[1:]
		}
	}
	for i := range r.nodes {
		if node := &r.nodes[i]; node.Op == "Placeholder" && !declared[node.Name] && frozen.Inputs[node.Name] == "" {
			frozen.Inputs[node.Name] = node.Name + ":0"
		}
	}
	for i, output := range outputs {
		note(frozen.Outputs, output.Key, r.flat.Roots[i])
	}
	return frozen, prune(r.nodes, declared), nil
}

func (f *freezer) checkEnd(end flow.End) error {
	name, output := graph.SplitTensorName(end.Tensor)
	node := f.graph.Node(name)
	if node == nil || nodeOf(end.Tensor) != name {
		return &Refusal{link.Place{Node: name}, fmt.Sprintf("should be %q, but is not in the graph", end.Key)}
	}
	if slots := f.graph.OutputSlots(node); slots != nil && output >= len(slots) {
		return &Refusal{link.Place{Node: name}, fmt.Sprintf("(%s) has no output %d", node.Op, output)}
	}
	return nil
}

// nodeName makes a key into a name that TensorFlow accepts for a node.
func nodeName(key string) string {
	name := strings.Map(func(c rune) rune {
		if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || strings.ContainsRune("./-", c) {
			return c
		}
		return '_'
	}, key)
	return cmp.Or(strings.TrimLeft(name, "_/-"), "output")
}

// placeholder stands in for a tensor that is fed.
func (r *rewriter) placeholder(id int32, node *Node) error {
	flat := &r.flat.Nodes[id]
	if r.storedShapes == nil {
		var err error
		if r.storedShapes, err = shapes.Of(r.ctx, flat.Frame.Body); err != nil {
			return err
		}
	}
	fact := r.storedShapes.Output(int(flat.Index), int(flat.Port))
	if fact.DType == tensor.Invalid {
		return r.refuse(id, "is an input, but its type is not known")
	}
	if declared := r.fedShapes[id]; declared != nil {
		fact.Shape = declared
	}
	node.Op = "Placeholder"
	node.set("dtype", r.dtype(fact.DType.Base()))
	node.set("shape", r.message().nested(int(graph.AttrShape), r.shapeProto(fact.Shape)))
	return nil
}
