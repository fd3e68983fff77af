package tensor

import (
	"fmt"

	"github.com/tfloupe/tfloupe/core/internal/aligned"
)

const (
	// Runs this close share a read, which costs less than two would.
	mergeBytes = 16 << 10
	// For strings, whose sizes are not known beforehand, the measure is a count.
	mergeStrings = 16
)

// Slice returns a view of some of the tensor's elements. It reads nothing, and reading the view
// fetches only those elements and the small gaps between them.
func (t Tensor) Slice(slice Slice) (Tensor, error) {
	if t.Data == nil && t.Strings == nil {
		return Tensor{}, ErrOpaque
	}
	if !slice.fits(t.Shape) {
		return Tensor{}, fmt.Errorf("the slice does not fit a tensor of shape %s", t.Shape)
	}
	sliced := Tensor{DType: t.DType, Shape: slice.Shape()}
	v := &view{source: t, slice: slice, length: sliced.Len(), run: 1}
	for axis := len(slice) - 1; axis >= 0 && (slice[axis].Step == 1 || slice[axis].Count == 1); axis-- {
		if v.run *= slice[axis].Count; slice[axis].Count != t.Shape[axis] {
			break
		}
	}
	switch {
	case v.run == t.Len():
		sliced.Data, sliced.Strings = t.Data, t.Strings
	case t.Strings != nil:
		sliced.Strings = v
	default:
		sliced.Data = v
	}
	return sliced, nil
}

func (s Slice) fits(shape Shape) bool {
	if len(s) != len(shape) {
		return false
	}
	for axis, r := range s {
		size := shape[axis]
		room := size - 1 - r.Start
		if r.Step < 0 {
			room = -r.Start
		}
		if r.Count < 0 || r.Step == 0 || r.Single && r.Count != 1 ||
			r.Count > 0 && (r.Start < 0 || r.Start >= size || r.Count-1 > room/r.Step) {
			return false
		}
	}
	return true
}

type view struct {
	source Tensor
	slice  Slice
	length int64
	run    int64 // how many elements at a time are neighbours in the source too
}

func (v *view) ReadAt(data []byte, offset int64) (int, error) {
	width := int64(v.source.DType.Size())
	return aligned.ReadAt(data, offset, v.length*width, width, func(whole []byte, first int64) error {
		return gather(v, whole, width, first, mergeBytes/width, func(run []byte, from int64) error {
			return ReadFull(v.source.Data, run, from*width)
		})
	})
}

func (v *view) ReadStrings(values []Value, first, limit int64) error {
	return gather(v, values, 1, first, mergeStrings, func(run []Value, from int64) error {
		return v.source.Strings.ReadStrings(run, from, limit)
	})
}

// runAt finds an element of the view in the source, and counts those that follow it there, up to end.
func (v *view) runAt(element, end int64) (position, count int64) {
	count = min(v.run-element%v.run, end-element)
	stride := int64(1)
	for axis := len(v.slice) - 1; axis >= 0; axis-- {
		r := v.slice[axis]
		position += r.At(element%r.Count) * stride
		element, stride = element/r.Count, stride*v.source.Shape[axis]
	}
	return position, count
}

// gather fills out, which has width items for each element, from the view's element first on.
func gather[T any](v *view, out []T, width, first, maxGap int64, read func(run []T, from int64) error) error {
	maxSpan := 64 * maxGap
	var scratch []T
	for at, end := first, first+int64(len(out))/width; at < end; {
		low, count := v.runAt(at, end)
		high, next := low+count, at+count
		for next < end {
			from, n := v.runAt(next, end)
			if from-high > maxGap || low-(from+n) > maxGap || max(high, from+n)-min(low, from) > maxSpan {
				break
			}
			low, high, next = min(low, from), max(high, from+n), next+n
		}
		if next == at+count {
			if err := read(out[(at-first)*width:][:count*width], low); err != nil {
				return err
			}
			at = next
			continue
		}
		if span := (high - low) * width; int64(len(scratch)) < span {
			scratch = make([]T, span)
		}
		if err := read(scratch[:(high-low)*width], low); err != nil {
			return err
		}
		for at < next {
			from, n := v.runAt(at, next)
			copy(out[(at-first)*width:], scratch[(from-low)*width:][:n*width])
			at += n
		}
	}
	return nil
}
