package query

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/freeze"
)

// FreezeParams choose a GraphDef to save: that of the marked outputs, or else of the signature or the guessed ones.
type FreezeParams struct {
	Signature, Outputs  string // as in GraphSource
	Fold, KeepVariables bool
}

func (s *Scope) freeze(ctx context.Context, params FreezeParams) (*freeze.Frozen, error) {
	return Latest(s, "frozen", params, func() (*freeze.Frozen, error) {
		outputs, err := s.markedOutputs(ctx, GraphSource{Signature: params.Signature, Outputs: params.Outputs})
		if err != nil {
			return nil, err
		}
		frozen, err := freeze.Freeze(ctx, s.Model, s.Meta, freeze.Options{
			Signature: params.Signature, Outputs: outputs, Fold: params.Fold, KeepVariables: params.KeepVariables, CutPipeline: params.Signature == "",
		})
		if refusal, isRefused := errors.AsType[*freeze.Refusal](err); isRefused {
			err = &fault.Error{Kind: fault.Unreadable, File: s.Model.Name, Problem: "cannot be frozen: " + strings.TrimPrefix(refusal.Error(), "cannot freeze: ")}
		}
		return frozen, err
	})
}

// FrozenGraph writes what "tfloupe freeze" does.
var FrozenGraph = DefineExport("frozen graph", func(ctx context.Context, s *Scope, params FreezeParams, out io.Writer) error {
	frozen, err := s.freeze(ctx, params)
	if err != nil {
		return err
	}
	return frozen.Write(ctx, out)
})

// FrozenEnds describes that graph.
var FrozenEnds = Define("frozen ends", func(ctx context.Context, s *Scope, params FreezeParams) (*freeze.Frozen, error) {
	return s.freeze(ctx, params)
})
