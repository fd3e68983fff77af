package export

import (
	"context"
	"io"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/inventory" //nolint:staticcheck // CSV's parameter is promised
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// CSV writes a table of the keys.
//
// Deprecated: Use Table.
func CSV(ctx context.Context, w io.Writer, keys []*inventory.Key) error {
	rows := make([]*weights.Weight, len(keys))
	for i, key := range keys {
		rows[i] = &weights.Weight{Entry: key.Entry, Variable: key.Variable, Role: key.Role}
	}
	return Table(ctx, w, rows)
}

// Constants lists the values of a graph's Const nodes, named "node" or "function/node".
//
// Deprecated: Use Weights with the constants of core.Model.Weights.
func Constants(g *graph.Graph) (items []Item) {
	seen := map[string]bool{}
	for name, constant := range g.Constants() {
		if !seen[name] {
			seen[name], items = true, append(items, Item{name, constant.DType, constant.Shape, constant.Tensor})
		}
	}
	return items
}

// ItemOf is a checkpoint's entry as something to write, named by its key.
//
// Deprecated: Use Weights or Tensor, which verify what they write.
func ItemOf(c *checkpoint.Checkpoint, entry *checkpoint.Entry) Item {
	return Item{entry.Key, entry.DType, entry.Shape, func() (tensor.Tensor, error) { return c.Tensor(entry.Key) }}
}
