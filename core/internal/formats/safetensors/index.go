package safetensors

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

type storedIndex struct {
	WeightMap map[string]string `json:"weight_map"` // from each tensor to its shard

	size int64
}

func readIndex(source *format.Source, name string) (stored storedIndex, _ error) {
	opened, err := source.OpenAs(name, index)
	if err != nil {
		return stored, err
	}
	if err := json.NewDecoder(files.Text(io.NewSectionReader(opened, 0, opened.Size))).Decode(&stored); err != nil {
		return stored, &fault.Error{Kind: fault.Damaged, File: name, Problem: "is a damaged index of safetensors files: " + err.Error(), Advice: "Download it again."}
	}
	stored.size = opened.Size
	return stored, nil
}

// readShards fails only if the index does. The tensors of a shard that cannot be read are listed without type or shape.
func (r *reader) readShards(ctx context.Context, name string) error {
	stored, err := readIndex(r.source, name)
	if err != nil {
		return err
	}
	r.Files, r.Name = append(r.Files, format.File{Path: name, Size: stored.size, Role: format.FileIndex}), strings.TrimSuffix(path.Base(name), ".index.json")
	keysOf := map[string][]string{}
	for key, shard := range stored.WeightMap {
		keysOf[shard] = append(keysOf[shard], key)
	}
	isListed := map[string]bool{}
	for _, shardName := range slices.Sorted(maps.Keys(keysOf)) {
		shard := r.source.OpenShardBeside(name, shardName)
		tensors, err := r.readFile(ctx, shard)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			shard.Data, shard.Problem = nil, fault.From(shard.Name, err)
			r.AddShard(shard)
		}
		for _, t := range tensors {
			if owner, isMapped := stored.WeightMap[t.Key]; owner == shardName || !isMapped && !isListed[t.Key] {
				isListed[t.Key], r.tensors = true, append(r.tensors, t)
			}
		}
		r.addAbsent(shard, slices.DeleteFunc(keysOf[shardName], func(key string) bool { return isListed[key] }))
	}
	return nil
}

// addAbsent deals with the keys that the index places in a shard, and that were not found there.
func (r *reader) addAbsent(shard *weights.Shard, keys []string) {
	if len(keys) > 0 && shard.Problem == nil {
		r.Problems = append(r.Problems, &fault.Error{
			Kind: fault.Damaged, File: shard.Name, Problem: fmt.Sprintf("lacks %s that the index places in it, such as %q", plain.Count(len(keys), "tensor"), slices.Min(keys)),
			Advice: "The index and the shards are probably from different saves; download them together.",
		})
		return
	}
	for _, key := range keys {
		r.tensors = append(r.tensors, weights.Weight{Entry: weights.At(key, tensor.Invalid, nil, shard, 0, 0)})
	}
}
