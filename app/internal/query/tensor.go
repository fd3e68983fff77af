package query

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// findTensor returns the tensor of a key or a Const node, with the bytes that it takes in its file.
func (s *Scope) findTensor(ref Ref) (item export.Item, stored int64, found bool) {
	if entry := s.Model.Checkpoint.Entry(ref.Name); entry != nil && ref.Kind == KindKey {
		return export.ItemOf(s.Model.Checkpoint, entry), entry.Size, true
	}
	if ref.Kind != KindNode || s.Meta == nil || s.Meta.Graph.BodyNamed(ref.In) == nil {
		return item, 0, false
	}
	node := s.Meta.Graph.BodyNamed(ref.In).Node(ref.Name)
	if node == nil || node.Op != "Const" {
		return item, 0, false
	}
	constant := node.Attr("value").Constant()
	return export.Item{Name: TensorName(ref), DType: constant.DType, Shape: constant.Shape, Open: constant.Tensor}, constant.StoredSize(), true
}

// openTensor keeps the last tensor open, since a constant or a V1 tensor is decoded on opening.
func (s *Scope) openTensor(ref Ref) (tensor.Tensor, error) {
	return Latest(s, "open tensor", ref, func() (tensor.Tensor, error) {
		item, _, found := s.findTensor(ref)
		if !found {
			return tensor.Tensor{}, fmt.Errorf("the model has no tensor %q", ref.Name)
		}
		return item.Open()
	})
}

// A TensorInfo is what is known of a tensor without reading its values.
type TensorInfo struct {
	Ref      Ref // zero if what was asked about has no values
	DType    tensor.DType
	Shape    tensor.Shape
	Bytes    int64
	Variable string
	Role     inventory.Role
	Original Ref          // that a second copy repeats
	Problem  *fault.Error // why its values cannot be read

	Slices int // 0 unless it is stored in slices
	Parts  []PartInfo

	Check      TensorCheck
	SameAs     []Ref
	SameAsMore int
}

// A PartInfo says where a tensor, or a slice of it, is stored.
type PartInfo struct {
	Shard  string
	Offset int64
	Slice  string
}

// A TensorCheck is the sweep's result for one tensor.
type TensorCheck struct {
	Verdict   sweep.Verdict
	Problem   *fault.Error
	NonFinite tensor.NonFinite
}

func checkOf(result sweep.Result) TensorCheck {
	problem, _ := errors.AsType[*fault.Error](result.Problem)
	return TensorCheck{result.Verdict, problem, result.NonFinite}
}

// TensorParams names a tensor. Swept is as in KeysParams.
type TensorParams struct {
	Ref   Ref
	Swept int64
}

// Tensor describes a key or a Const node.
var Tensor = Define("tensor", func(_ context.Context, s *Scope, params TensorParams) (TensorInfo, error) {
	item, stored, found := s.findTensor(params.Ref)
	if !found {
		return TensorInfo{}, nil
	}
	info := TensorInfo{Ref: params.Ref, DType: item.DType, Shape: item.Shape, Bytes: stored}
	if _, err := s.openTensor(params.Ref); err != nil {
		info.Problem = fault.From(item.Name, err)
	}
	if index, isKey := s.Model.Checkpoint.Index(params.Ref.Name); isKey && params.Ref.Kind == KindKey {
		info.addKey(&s.Inventory().Keys[index])
		if params.Swept != 0 || info.Problem != nil {
			s.addSweep(&info, index)
		}
	}
	return info, nil
})

const maxListedParts = 8

func (info *TensorInfo) addKey(key *inventory.Key) {
	info.Variable, info.Role = key.Variable, key.Role
	if key.Original != "" {
		info.Original = KeyRef(key.Original)
	}
	for _, part := range key.Parts[:min(len(key.Parts), maxListedParts)] {
		listed := PartInfo{Shard: path.Base(part.Shard.Name), Offset: part.Offset}
		if part.Start != nil {
			slice := tensor.Whole(part.Shape)
			for axis := range slice {
				slice[axis].Start = part.Start[axis]
			}
			info.Slices, listed.Slice = len(key.Parts), slice.Format(key.Shape)
		}
		info.Parts = append(info.Parts, listed)
	}
}

func (s *Scope) addSweep(info *TensorInfo, index int) {
	info.Check = checkOf(s.Sweep().Result(index))
	for _, group := range s.Sweep().Duplicates() {
		if _, found := slices.BinarySearch(group, index); !found {
			continue
		}
		for _, other := range group {
			if other != index && len(info.SameAs) < maxListedParts {
				info.SameAs = append(info.SameAs, KeyRef(s.Model.Checkpoint.Entries[other].Key))
			}
		}
		info.SameAsMore = len(group) - 1 - len(info.SameAs)
	}
}

// CheckTensor verifies one key without waiting for the sweep.
var CheckTensor = Define("check tensor", func(ctx context.Context, s *Scope, ref Ref) (TensorCheck, error) {
	entry := s.Model.Checkpoint.Entry(ref.Name)
	if entry == nil {
		return TensorCheck{}, nil
	}
	result, err := sweep.One(ctx, s.Model.Checkpoint, entry)
	return checkOf(result), err
})

// Statistics describe all the values of a tensor of real numbers.
type Statistics struct {
	Min, Max  string // "" if no value is finite
	Low, High float64
	Mean      float64
	Zeros     int64
	NonFinite tensor.NonFinite
}

func (s *Scope) tensorStats(ctx context.Context, ref Ref) (tensor.Tensor, tensor.Stats, error) {
	values, err := s.openTensor(ref)
	if err != nil {
		return values, tensor.Stats{}, err
	}
	stats, err := Latest(s, "tensor stats", ref, func() (tensor.Stats, error) { return values.Stats(meterFor(ctx, "Reading", values)) })
	return values, stats, err
}

func meterFor(ctx context.Context, stage string, values tensor.Tensor) *progress.Meter {
	size, _ := values.Shape.Bytes(values.DType)
	return progress.Start(ctx, stage, size)
}

// TensorStats reads a whole tensor.
var TensorStats = Define("tensor stats", func(ctx context.Context, s *Scope, ref Ref) (Statistics, error) {
	_, stats, err := s.tensorStats(ctx, ref)
	answer := Statistics{Zeros: stats.Zeros, NonFinite: tensor.NonFinite{NaN: stats.NaN, Inf: stats.Inf, First: stats.FirstNonFinite}}
	if stats.Mean != nil {
		answer.Min, answer.Max = stats.Min.String(), stats.Max.String()
		answer.Low, answer.High, answer.Mean = stats.Min.Float(), stats.Max.Float(), *stats.Mean
	}
	return answer, err
})

// TensorSpread reads it once more, for its histogram.
var TensorSpread = Define("tensor spread", func(ctx context.Context, s *Scope, ref Ref) (tensor.Spread, error) {
	const bins = 32
	values, stats, err := s.tensorStats(ctx, ref)
	if err != nil {
		return tensor.Spread{}, err
	}
	return values.Spread(meterFor(ctx, "Counting", values), stats, bins)
})
