package query

import (
	"context"
	"sort"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A nonFiniteRun is neighboring elements that are NaN or infinite.
type nonFiniteRun struct {
	first, end int64
	before     int64 // such elements in earlier runs
}

// nonFiniteRuns lists them in order. It stops at a million runs, and then is not whole.
type nonFiniteRuns struct {
	runs    []nonFiniteRun
	count   int64
	isWhole bool
}

func (n *nonFiniteRuns) add(first, count int64) {
	if last := len(n.runs) - 1; last >= 0 && n.runs[last].end == first {
		n.runs[last].end += count
	} else {
		n.runs = append(n.runs, nonFiniteRun{first, first + count, n.count})
	}
	n.count += count
}

// search halves the data until each part is all finite, or not at all.
func (n *nonFiniteRuns) search(dtype tensor.DType, data []byte, first int64) {
	found, count := dtype.CountNonFinite(data), int64(len(data)/dtype.Size())
	if found.NaN+found.Inf == count {
		n.add(first, count)
	} else if half := count / 2; found.Any() {
		n.search(dtype, data[:half*int64(dtype.Size())], first)
		n.search(dtype, data[half*int64(dtype.Size()):], first+half)
	}
}

func (s *Scope) nonFiniteRuns(ctx context.Context, ref Ref) (*nonFiniteRuns, error) {
	const batch, maxRuns = 1 << 16, 1 << 20
	return Latest(s, "non-finite runs", ref, func() (*nonFiniteRuns, error) {
		values, err := s.openTensor(ref)
		found, width := &nonFiniteRuns{}, int64(values.DType.Size())
		if err != nil || values.Data == nil {
			return found, err
		}
		meter, buffer, first := meterFor(ctx, "Reading", values), make([]byte, batch*width), int64(0)
		for ; first < values.Len() && len(found.runs) < maxRuns && err == nil; first += batch {
			data := buffer[:min(batch, values.Len()-first)*width]
			if err = tensor.ReadFull(values.Data, data, first*width); err == nil {
				found.search(values.DType, data, first)
				err = meter.Add(int64(len(data)))
			}
		}
		found.isWhole = first >= values.Len()
		return found, err
	})
}

// StepParams asks for the NaN or infinity next to a position, going round at the ends.
type StepParams struct {
	Ref      Ref
	From     int64
	Backward bool
}

// A NonFiniteValue is one of a tensor's NaNs and infinities.
type NonFiniteValue struct {
	Position int64
	Number   int64 // among them, from 1; 0 if there is none
}

// StepNonFinite finds it.
var StepNonFinite = Define("step non-finite", func(ctx context.Context, s *Scope, params StepParams) (NonFiniteValue, error) {
	found, err := s.nonFiniteRuns(ctx, params.Ref)
	if err != nil || found.count == 0 {
		return NonFiniteValue{}, err
	}
	runs := found.runs
	countBefore := func(position int64) int64 {
		if i := sort.Search(len(runs), func(i int) bool { return runs[i].end > position }); i < len(runs) {
			return runs[i].before + max(0, position-runs[i].first)
		}
		return found.count
	}
	wanted := countBefore(params.From+1) % found.count
	if params.Backward {
		wanted = (countBefore(params.From) - 1 + found.count) % found.count
	}
	run := runs[sort.Search(len(runs), func(i int) bool { return runs[i].before > wanted })-1]
	return NonFiniteValue{run.first + wanted - run.before, wanted + 1}, nil
})

// NonFiniteIndices says for each axis which of its indices hold a NaN or an infinity. It is empty if they are too many to list.
var NonFiniteIndices = Define("non-finite indices", func(ctx context.Context, s *Scope, ref Ref) (axes []string, _ error) {
	const maxSize = 1 << 24
	found, err := s.nonFiniteRuns(ctx, ref)
	if err != nil || !found.isWhole || found.count == 0 {
		return nil, err
	}
	weight, _ := s.weightOf(ref)
	stride, _ := weight.Shape.Elements()
	for _, size := range weight.Shape {
		if stride /= size; size > maxSize {
			return nil, nil
		}
		changes := make([]int32, 2*size+1) // twice round the axis, as a run may wrap
		for _, run := range found.runs {
			first := run.first / stride
			changes[first%size]++
			changes[first%size+min((run.end-1)/stride-first+1, size)]--
		}
		holds, open := make([]bool, size), int32(0)
		for i, change := range changes {
			if open += change; open > 0 {
				holds[int64(i)%size] = true
			}
		}
		axes = append(axes, indexRanges(holds))
	}
	return axes, nil
})

// indexRanges spells marked indices as "3, 8–11 (5 of 64)".
func indexRanges(marked []bool) string {
	const maxRanges = 8
	var ranges []string
	count := 0
	for first, end := 0, 1; first < len(marked); first, end = end, end+1 {
		for end < len(marked) && marked[end] == marked[first] {
			end++
		}
		if !marked[first] {
			continue
		}
		switch count += end - first; {
		case len(ranges) == maxRanges:
			ranges = append(ranges, "…")
		case len(ranges) > maxRanges:
		case end-first == 1:
			ranges = append(ranges, strconv.Itoa(first))
		default:
			ranges = append(ranges, strconv.Itoa(first)+"–"+strconv.Itoa(end-1))
		}
	}
	if count == len(marked) {
		return "all " + plain.Number(count)
	}
	return strings.Join(ranges, ", ") + " (" + plain.Number(count) + " of " + plain.Number(len(marked)) + ")"
}
