package sweep

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// findDuplicates groups the tensors by the digests of the pass. Strings and slices have none, so
// those that the index and their first values cannot tell apart are read again.
func (s *Sweep) findDuplicates(ctx context.Context, meter *progress.Meter) ([][]int, error) {
	var candidates []int
	for i := range s.weights {
		w, state := &s.weights[i], &s.states[i]
		count, _ := w.Shape.Elements()
		if (state.mayRepeat || s.anySliced) && !w.IsConstant && !w.IsShared && state.Verdict == Intact && count > 1 && (state.content.varied || w.DType == tensor.String) {
			candidates = append(candidates, i)
		}
	}
	r := reader{ctx: ctx, meter: meter}
	groups := [][]int{}
	for _, alike := range split(candidates, s.form) {
		switch {
		case slices.ContainsFunc(alike, s.isSliced):
			groups = append(groups, s.splitByReading(&r, alike)...)
		case s.weights[alike[0]].DType == tensor.String:
			for _, same := range split(alike, s.signature) {
				groups = append(groups, s.splitByReading(&r, same)...)
			}
		default:
			groups = append(groups, split(alike, s.signature)...)
		}
	}
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	return groups, ctx.Err()
}

type form struct {
	dtype tensor.DType
	shape string
}

func (s *Sweep) form(index int) (form, bool) {
	return form{s.weights[index].DType, s.weights[index].Shape.String()}, true
}

type signature struct {
	crc    uint32
	digest uint64
}

func (s *Sweep) signature(index int) (signature, bool) {
	return signature{firstPart(&s.weights[index]).CRC, s.states[index].content.digest}, true
}

func (s *Sweep) isSliced(index int) bool { return firstPart(&s.weights[index]).Start != nil }

func (s *Sweep) splitByReading(r *reader, alike []int) (groups [][]int) {
	const headLen = 1024
	byDigest := func(count int64) func(int) (uint64, bool) {
		return func(index int) (uint64, bool) {
			found, err := r.readContent(&s.weights[index], count)
			return found.digest, err == nil && (found.varied || count == headLen)
		}
	}
	for _, sameHead := range split(alike, byDigest(headLen)) {
		groups = append(groups, split(sameHead, byDigest(math.MaxInt64))...)
	}
	return groups
}

// readContent sums up at most count elements of a tensor, however it is stored.
func (r *reader) readContent(w *weights.Weight, count int64) (found content, err error) {
	if err := r.meter.Add(0); err != nil {
		return found, err
	}
	values, err := w.Tensor()
	if err != nil {
		return found, err
	}
	count = min(count, values.Len())
	if width := values.DType.Size(); width > 0 {
		err = r.eachChunk(values.Data, count*int64(width), &counter{meter: r.meter}, func(data []byte, offset int64) {
			found.add(contentOf(data, width, offset, true))
		})
		return found, err
	}
	err = values.EachString(count, func(index int64, text string) error {
		data := r.room(int64(len(text)))
		copy(data, text)
		run := content{filled: true, digest: digest(data, uint64(index))}
		binary.LittleEndian.PutUint64(run.element[:], digest(data, 0))
		found.add(run)
		if index%1024 == 0 {
			return r.meter.Add(0)
		}
		return nil
	})
	return found, err
}

// split returns the groups of two or more indices that have the same key, keeping their order.
func split[K comparable](indices []int, keyOf func(index int) (key K, ok bool)) (groups [][]int) {
	members := map[K][]int{}
	for _, index := range indices {
		if key, ok := keyOf(index); ok {
			members[key] = append(members[key], index)
		}
	}
	for _, group := range members {
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}
