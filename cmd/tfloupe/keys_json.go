package main

import (
	"path"

	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

type keysAnswer struct {
	Parameters int64           `json:"parameters"`
	Sizes      []weights.Share `json:"sizes"`
	Keys       []keyAnswer     `json:"keys"`
}

type keyAnswer struct {
	Key      string       `json:"key"`
	Name     string       `json:"name"`
	Variable string       `json:"variable"`
	Path     string       `json:"path"`
	DType    tensor.DType `json:"dtype"`
	Shape    tensor.Shape `json:"shape"`
	Bytes    int64        `json:"bytes"`
	Role     weights.Role `json:"role"`
	Parts    []partAnswer `json:"parts"`
}

type partAnswer struct {
	Shard  string       `json:"shard"`
	Offset int64        `json:"offset"`
	Bytes  int64        `json:"bytes"`
	Start  []int64      `json:"start"`
	Shape  tensor.Shape `json:"shape"`
}

func keysAnswerOf(list *weights.List, keys []*weights.Weight) keysAnswer {
	answer := keysAnswer{list.Parameters, append([]weights.Share{}, list.Shares...), make([]keyAnswer, len(keys))}
	for i, key := range keys {
		parts := make([]partAnswer, len(key.Parts))
		for j, part := range key.Parts {
			parts[j] = partAnswer{path.Base(part.Shard.Name), part.Offset, part.Size, make([]int64, len(part.Shape)), part.Shape}
			copy(parts[j].Start, part.Start)
		}
		answer.Keys[i] = keyAnswer{key.Key, key.Name, key.Variable, list.Path(key), key.DType, key.Shape, key.Size, key.Role, parts}
	}
	return answer
}
