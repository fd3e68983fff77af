package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

func noTensor(ref Ref) error { return fmt.Errorf("the model has no tensor %q", ref.Name) }

// openTensor keeps the last tensor open, since a constant or a V1 tensor is decoded on opening.
func (s *Scope) openTensor(ref Ref) (tensor.Tensor, error) {
	return Latest(s, "open tensor", ref, func() (tensor.Tensor, error) {
		weight, _ := s.weightOf(ref)
		if weight == nil {
			return tensor.Tensor{}, noTensor(ref)
		}
		return weight.Tensor()
	})
}

// A Reading is a tensor's values: as they are stored, or the real numbers that they stand for.
type Reading struct {
	Ref    Ref
	IsReal bool
}

func (s *Scope) read(reading Reading) (tensor.Tensor, error) {
	values, err := s.openTensor(reading.Ref)
	if weight, _ := s.weightOf(reading.Ref); err == nil && reading.IsReal && weight.Quantization != nil {
		values = values.Dequantized(weight.Quantization)
	}
	return values, err
}

// A TensorInfo is what is known of a tensor without reading its values.
type TensorInfo struct {
	Ref         Ref // zero if what was asked about has no values
	DType       tensor.DType
	Shape       tensor.Shape
	Bytes       int64
	Name, Key   string
	HasChecksum bool
	Role        weights.Role
	Original    Hit          // that a second copy repeats
	Problem     *fault.Error // why its values cannot be read

	// Of a quantized tensor: how to get its real numbers and, if it has several scales, the first few and all.
	Formula, Scales, AllScales string

	Slices int // 0 unless it is stored in slices
	Parts  []PartInfo

	Check      TensorCheck
	SameAs     []Hit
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
	weight, position := s.weightOf(params.Ref)
	if weight == nil {
		return TensorInfo{}, nil
	}
	info := TensorInfo{
		Ref: params.Ref, DType: weight.DType, Shape: weight.Shape, Bytes: weight.Size,
		Name: weight.Name, Role: weight.Role, HasChecksum: weight.HasChecksum(),
	}
	if _, err := s.openTensor(params.Ref); err != nil {
		info.Problem = fault.From(weight.Name, err)
	}
	if original := s.Weights().Key(weight.Original); original != nil && weight.Role == weights.SecondCopy {
		info.Original = s.twin(original, weight)
	}
	if weight.Quantization != nil {
		info.addScales(weight.Quantization)
	}
	if !weight.IsConstant {
		info.addKey(weight)
	}
	if params.Swept != 0 || info.Problem != nil {
		s.addSweep(&info, position)
	}
	return info, nil
})

// twin names a tensor with the same bytes as another, by its key if their names are the same too.
func (s *Scope) twin(twin, of *weights.Weight) Hit {
	if twin.Name == of.Name {
		return Hit{Ref: refOf(twin), Name: s.Weights().ShortKey(twin)}
	}
	return Hit{Ref: refOf(twin), Name: twin.Name}
}

func (info *TensorInfo) addScales(q *tensor.Quantization) {
	const few = 4
	if info.Formula = q.Formula(); len(q.Scales) == 1 {
		return
	}
	scales := make([]string, len(q.Scales))
	for i, scale := range q.Scales {
		scales[i] = strconv.FormatFloat(scale, 'g', -1, 32)
	}
	info.Scales, info.AllScales = strings.Join(scales[:min(len(scales), few)], ", "), strings.Join(scales, ", ")
	if len(scales) > few {
		info.Scales += ", …"
	}
}

const maxListedParts = 8

func (info *TensorInfo) addKey(key *weights.Weight) {
	info.Key = key.Key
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
				info.SameAs = append(info.SameAs, s.twin(&s.Weights().All[other], &s.Weights().All[index]))
			}
		}
		info.SameAsMore = len(group) - 1 - len(info.SameAs)
	}
}

// CheckTensor verifies one key without waiting for the sweep.
var CheckTensor = Define("check tensor", func(ctx context.Context, s *Scope, ref Ref) (TensorCheck, error) {
	weight, _ := s.weightOf(ref)
	if weight == nil {
		return TensorCheck{}, nil
	}
	result, err := sweep.Check(ctx, *weight)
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

func (s *Scope) tensorStats(ctx context.Context, reading Reading) (tensor.Tensor, tensor.Stats, error) {
	values, err := s.read(reading)
	if err != nil {
		return values, tensor.Stats{}, err
	}
	stats, err := Latest(s, "tensor stats", reading, func() (tensor.Stats, error) { return values.Stats(meterFor(ctx, "Reading", values)) })
	return values, stats, err
}

func meterFor(ctx context.Context, stage string, values tensor.Tensor) *progress.Meter {
	size, _ := values.Shape.Bytes(values.DType)
	return progress.Start(ctx, stage, size)
}

// TensorStats reads a whole tensor.
var TensorStats = Define("tensor stats", func(ctx context.Context, s *Scope, reading Reading) (Statistics, error) {
	_, stats, err := s.tensorStats(ctx, reading)
	answer := Statistics{Zeros: stats.Zeros, NonFinite: tensor.NonFinite{NaN: stats.NaN, Inf: stats.Inf, First: stats.FirstNonFinite}}
	if stats.Mean != nil {
		answer.Min, answer.Max = stats.Min.String(), stats.Max.String()
		answer.Low, answer.High, answer.Mean = stats.Min.Float(), stats.Max.Float(), *stats.Mean
	}
	return answer, err
})

// TensorSpread reads it once more, for its histogram.
var TensorSpread = Define("tensor spread", func(ctx context.Context, s *Scope, reading Reading) (tensor.Spread, error) {
	values, stats, err := s.tensorStats(ctx, reading)
	if err != nil {
		return tensor.Spread{}, err
	}
	bins := 32.0
	if values.DType.Class() != tensor.ClassFloat && stats.Mean != nil { // so that the bins hold equally many integers
		integers := stats.Max.Float() - stats.Min.Float() + 1
		bins = math.Ceil(integers / math.Ceil(integers/bins))
	}
	return values.Spread(meterFor(ctx, "Counting", values), stats, int(bins))
})

// RangeUse reads a whole quantized tensor.
var RangeUse = Define("range use", func(ctx context.Context, s *Scope, ref Ref) (tensor.RangeUse, error) {
	values, err := s.openTensor(ref)
	if weight, _ := s.weightOf(ref); err == nil && weight.Quantization != nil {
		return values.RangeUse(meterFor(ctx, "Reading", values), weight.Quantization)
	}
	return tensor.RangeUse{}, err
})
