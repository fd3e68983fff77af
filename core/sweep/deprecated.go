package sweep

import (
	"context"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/weights"
)

// New plans a sweep of a checkpoint, which may be nil.
//
// Deprecated: Use Over with the model's weights.
func New(c *checkpoint.Checkpoint) *Sweep {
	if c == nil {
		return Over(nil)
	}
	return Of(c, c.Entries)
}

// Of is New for some of the checkpoint's entries.
//
// Deprecated: Use Over with the model's weights.
func Of(c *checkpoint.Checkpoint, entries []checkpoint.Entry) *Sweep {
	list := make([]weights.Weight, len(entries))
	for i := range entries {
		list[i] = c.Weight(&entries[i])
	}
	return Over(list)
}

// One checks a single entry.
//
// Deprecated: Use Check.
func One(ctx context.Context, c *checkpoint.Checkpoint, entry *checkpoint.Entry) (Result, error) {
	return Check(ctx, c.Weight(entry))
}
