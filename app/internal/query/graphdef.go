package query

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/graph"
)

func (s *Scope) freeze(ctx context.Context, source GraphSource) (*freeze.Frozen, error) {
	options := freeze.Options{Signature: source.Signature}
	if source.Signature == "" || source.Outputs != "" {
		inputs, outputs, err := s.ends(ctx, source)
		if err != nil {
			return nil, err
		}
		options = freeze.Options{Inputs: tensorsOf(inputs), Outputs: tensorsOf(outputs)}
		if source.Signature == "" {
			if options.Inputs, err = s.deliveredTo(ctx, options.Outputs); err != nil {
				return nil, err
			}
		}
	}
	frozen, err := freeze.Freeze(ctx, s.Model, s.Meta, options)
	if refusal, isRefused := errors.AsType[*freeze.Refusal](err); isRefused {
		err = &fault.Error{Kind: fault.Unreadable, File: s.Model.Name, Problem: "cannot be frozen: " + strings.TrimPrefix(refusal.Error(), "cannot freeze: ")}
	}
	return frozen, err
}

// deliveredTo lists the tensors that some outputs take from an input pipeline.
func (s *Scope) deliveredTo(ctx context.Context, outputs []string) ([]string, error) {
	guesses, err := s.guessedEnds(ctx)
	g, isDelivery := s.Meta.Graph, map[int]bool{}
	for _, guess := range guesses.Inputs {
		isDelivery[g.Resolve(guess.Node).Node] = !strings.HasPrefix(guess.Op, "Placeholder")
	}
	if err != nil {
		return nil, err
	}
	reach, err := g.Reach(ctx, graph.Run{Fetches: outputs, StopsAt: func(at graph.NodeAt) bool { return at.Body != &g.Body || isDelivery[at.Index] }})
	if err != nil {
		return nil, err
	}
	var delivered []string
	for at := range reach.Nodes(graph.Needed) {
		for position, input := range at.Node().Inputs {
			if source := at.Body.SourceOf(at.Index, position); at.Body == &g.Body && !isDelivery[at.Index] && isDelivery[source.Node] && !source.Control {
				delivered = append(delivered, input)
			}
		}
	}
	return delivered, err
}

// FrozenGraph writes what "tfloupe freeze" does, for a computation's signature and marked outputs.
// Placeholders stand in for an input pipeline.
var FrozenGraph = DefineExport("frozen graph", func(ctx context.Context, s *Scope, source GraphSource, out io.Writer) error {
	frozen, err := s.freeze(ctx, source)
	if err != nil {
		return err
	}
	return frozen.Write(ctx, out)
})

// FrozenEnds names the inputs and outputs of that graph.
var FrozenEnds = Define("frozen ends", func(ctx context.Context, s *Scope, source GraphSource) (*freeze.Frozen, error) {
	return s.freeze(ctx, source)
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
