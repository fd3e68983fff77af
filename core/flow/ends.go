package flow

import (
	"context"
	"fmt"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An End is a top-level tensor that is fed or fetched.
type End struct {
	Key    string
	Tensor string       // "node" or "node:1"
	Shape  tensor.Shape // as a signature declares it, or nil
}

// Ends lists the tensors of some ports. Each component of a sparse or composite port has a key such as "x.values".
func Ends(ports []savedmodel.Port) (ends []End) {
	for _, port := range ports {
		if port.Encoding == savedmodel.Dense {
			ends = append(ends, End{port.Key, port.Tensor, port.Shape})
		}
		for _, component := range Ends(port.Components) {
			component.Key = port.Key + "." + component.Key
			ends = append(ends, component)
		}
	}
	return ends
}

// Named makes ends of tensor or node names, which are their own keys. It fails if a node does not exist.
func Named(g *graph.Graph, names []string) ([]End, error) {
	var ends []End
	seen := map[string]bool{}
	for _, name := range names {
		node, output := graph.SplitTensorName(name)
		if g.Node(node) == nil {
			return nil, fmt.Errorf("the graph has no top-level node %q", node)
		}
		if output == 0 {
			name = node
		}
		if !seen[name] {
			seen[name], ends = true, append(ends, End{Key: name, Tensor: name})
		}
	}
	return ends, nil
}

// Between is the computation of some outputs, cut off at the inputs. It fails only if ctx ends.
func Between(ctx context.Context, links *link.Table, inputs, outputs []End) (*Graph, error) {
	g := links.MetaGraph.Graph
	request := inline.Request{Body: &g.Body, Opens: xla.Main}
	for _, input := range inputs {
		request.Feeds = append(request.Feeds, input.Tensor)
	}
	for _, output := range outputs {
		name, _ := graph.SplitTensorName(output.Tensor)
		if node := g.Node(name); node != nil && g.Def(node.Op) != nil && len(g.OutputSlots(node)) == 0 {
			output.Tensor = "^" + name // such as a training step
		}
		request.Roots = append(request.Roots, output.Tensor)
	}
	flat, err := inline.Expand(ctx, request)
	if err != nil {
		return nil, err
	}
	computation := newGraph(links, flat)
	computation.declared = map[inline.Input]tensor.Shape{}
	for i, input := range inputs {
		computation.declared[flat.Feeds[i]] = input.Shape
	}
	for i, output := range outputs {
		computation.declared[flat.Roots[i]] = output.Shape
	}
	return computation, computation.simplify(ctx, inputs, outputs)
}
