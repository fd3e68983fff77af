package export

import (
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An Item is one tensor to write. Open is called when its values are needed.
type Item struct {
	Name  string
	DType tensor.DType
	Shape tensor.Shape
	Open  func() (tensor.Tensor, error)
}

// Constants lists the values of a graph's Const nodes, named "node" or "function/node".
func Constants(g *graph.Graph) (items []Item) {
	seen := map[string]bool{}
	for name, constant := range g.Constants() {
		if !seen[name] {
			seen[name] = true
			items = append(items, Item{name, constant.DType, constant.Shape, constant.Tensor})
		}
	}
	return items
}

// ItemOf is a checkpoint's entry as something to write, named by its key.
func ItemOf(c *checkpoint.Checkpoint, entry *checkpoint.Entry) Item {
	return Item{entry.Key, entry.DType, entry.Shape, func() (tensor.Tensor, error) { return c.Tensor(entry.Key) }}
}
