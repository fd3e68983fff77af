package inventory

import (
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
)

// Constants describes the Const nodes of the model's main graph as keys without parts,
// named "node" or "function/node". The role of each is Weights or Graph.
func (inv *Inventory) Constants(main *graph.Graph) (keys []Key) {
	for name, constant := range main.Constants() {
		entry := &checkpoint.Entry{Key: name, DType: constant.DType, Shape: constant.Shape, Size: constant.StoredSize()}
		key := Key{Entry: entry, Role: Graph, Object: -1}
		if inv.InConstants && isFrozenWeight(constant) {
			key.Role = Weights
		}
		keys = append(keys, key)
	}
	return keys
}

func isFrozenWeight(constant graph.Constant) bool {
	return isWeightType(constant.DType) && len(constant.Shape) > 0
}
