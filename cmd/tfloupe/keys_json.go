package main

import (
	"path"

	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/tensor"
)

type keysAnswer struct {
	Parameters int64             `json:"parameters"`
	Sizes      []inventory.Share `json:"sizes"`
	Keys       []keyAnswer       `json:"keys"`
}

type keyAnswer struct {
	Key      string         `json:"key"`
	Variable string         `json:"variable"`
	Path     string         `json:"path"`
	DType    tensor.DType   `json:"dtype"`
	Shape    tensor.Shape   `json:"shape"`
	Bytes    int64          `json:"bytes"`
	Role     inventory.Role `json:"role"`
	Parts    []partAnswer   `json:"parts"`
}

type partAnswer struct {
	Shard  string       `json:"shard"`
	Offset int64        `json:"offset"`
	Bytes  int64        `json:"bytes"`
	Start  []int64      `json:"start"`
	Shape  tensor.Shape `json:"shape"`
}

func keysAnswerOf(inv *inventory.Inventory, keys []*inventory.Key) keysAnswer {
	answer := keysAnswer{inv.Parameters, append([]inventory.Share{}, inv.Shares...), make([]keyAnswer, len(keys))}
	for i, key := range keys {
		parts := make([]partAnswer, len(key.Parts))
		for j, part := range key.Parts {
			parts[j] = partAnswer{path.Base(part.Shard.Name), part.Offset, part.Size, make([]int64, len(part.Shape)), part.Shape}
			copy(parts[j].Start, part.Start)
		}
		answer.Keys[i] = keyAnswer{key.Key, key.Variable, inv.Path(key), key.DType, key.Shape, key.Size, key.Role, parts}
	}
	return answer
}
