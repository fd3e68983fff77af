package link

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Reads lists, in the table's order, the variables that a call of a signature reads or changes.
func (t *Table) Reads(ctx context.Context, signature *savedmodel.Signature) ([]*Variable, error) {
	if known, ok := t.reads.Load(signature); ok {
		return known.([]*Variable), nil
	}
	flat, err := t.expand(ctx, signature, signature.Outputs)
	if err != nil {
		return nil, err
	}
	walk := flat.Walk(func(_ int32, input inline.Input) int32 { return input.Node })
	variables := t.reached(flat, walk)
	t.reads.Store(signature, variables)
	return variables, nil
}

// Behind lists, in the table's order, the variables that the value of one output of a signature depends on.
func (t *Table) Behind(ctx context.Context, signature *savedmodel.Signature, output savedmodel.Port) ([]*Variable, error) {
	flat, err := t.expand(ctx, signature, []savedmodel.Port{output})
	if err != nil {
		return nil, err
	}
	return t.reached(flat, flat.Walk(inline.ByData)), nil
}

func (t *Table) expand(ctx context.Context, signature *savedmodel.Signature, outputs []savedmodel.Port) (*inline.Graph, error) {
	request := inline.Request{Body: &t.MetaGraph.Graph.Body}
	if len(t.byNode)+len(t.inFunction) == 0 {
		outputs = nil
	}
	for _, port := range signature.Inputs {
		request.Feeds = append(request.Feeds, port.Tensors()...)
	}
	for _, port := range outputs {
		for _, name := range port.Tensors() {
			if signature.IsInternal() {
				name, _ = graph.SplitTensorName(name)
				name = "^" + name
			}
			request.Roots = append(request.Roots, name)
		}
	}
	return inline.Expand(ctx, request)
}

func (t *Table) reached(flat *inline.Graph, walk *inline.Walk) (variables []*Variable) {
	entered := map[*graph.Function]bool{}
	for _, root := range flat.Roots {
		for _, id := range walk.From(root.Node) {
			if variable := t.variableAt(flat, id); variable != nil {
				variables = append(variables, variable)
			} else if node := flat.Nodes[id].Stored(); node != nil && len(t.inFunction) > 0 {
				variables = t.appendInFunctions(variables, node, entered)
			}
		}
	}
	slices.SortFunc(variables, func(a, b *Variable) int { return cmp.Compare(a.index, b.index) })
	return slices.Compact(variables)
}
