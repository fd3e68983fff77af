package query

import (
	"context"
	"io"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/graph"
)

// FrozenGraph writes what "tfloupe freeze" does, for a computation's signature and marked outputs.
var FrozenGraph = DefineExport("frozen graph", func(ctx context.Context, s *Scope, source GraphSource, out io.Writer) error {
	options := freeze.Options{Signature: source.Signature}
	if source.Signature == "" || source.Outputs != "" {
		inputs, outputs, err := s.ends(ctx, source)
		if err != nil {
			return err
		}
		options = freeze.Options{Inputs: tensorsOf(inputs), Outputs: tensorsOf(outputs)}
	}
	frozen, err := freeze.Freeze(ctx, s.Model, s.Meta, options)
	if err != nil {
		return err
	}
	return frozen.Write(ctx, out)
})

func tensorsOf(ends []flow.End) (tensors []string) {
	for _, end := range ends {
		tensors = append(tensors, end.Tensor)
	}
	return tensors
}

// PrunedGraph writes what "tfloupe prune" does, protecting a computation's marked outputs.
var PrunedGraph = DefineExport("pruned graph", func(ctx context.Context, s *Scope, source GraphSource, out io.Writer) error {
	marked, err := s.markedOutputs(ctx, source)
	if err != nil {
		return err
	}
	for i, tensor := range marked {
		marked[i], _ = graph.SplitTensorName(tensor)
	}
	pruned, err := freeze.Prune(s.Meta, marked)
	if err != nil {
		return err
	}
	return pruned.Write(ctx, out)
})
