// Package shapes tells the type and shape of a graph's tensors, as stored and as the ops imply.
//
// It is for this module only.
package shapes

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

// A Fact is what is known of a tensor. Nothing in it is a guess.
type Fact = infer.Fact

// A Conflict is an output whose stored shape cannot be right.
type Conflict = infer.Conflict

// A Table works out shapes as they are asked for, and remembers them. It is safe for concurrent use.
type Table = infer.Table

// Of prepares the shapes of a body as it is stored. It fails only if ctx ends.
func Of(ctx context.Context, body *graph.Body) (*Table, error) {
	flat, err := inline.Whole(ctx, body)
	if err != nil {
		return nil, err
	}
	return OfFlat(flat), nil
}

// OfFlat is Of for a flattened graph. Nodes go by their ids in it. It is for this module only.
func OfFlat(flat *inline.Graph) *Table { return infer.New(flat) }
