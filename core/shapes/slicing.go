package shapes

import (
	"math/bits"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func slice(c call) tensor.Shape {
	begin, sizes := c.partial(1), c.partial(2)
	if sizes == nil {
		return unknownSizes(rankOf(c.in(0)))
	}
	input, shape := withRank(c.in(0), len(sizes)), c.asShape(2)
	if input == nil || len(shape) != len(sizes) {
		return nil
	}
	for axis, size := range sizes {
		if size == -1 && len(begin) == len(sizes) && begin[axis] >= 0 && input[axis] >= begin[axis] {
			shape[axis] = input[axis] - begin[axis]
		}
	}
	return shape
}

// A cut is the part of a StridedSlice that applies to one axis.
type cut struct {
	begin, end, stride                   int64 // any may be unknown
	fromStart, toEnd                     bool
	dropsAxis, addsAxis, standsForOthers bool
}

// cuts is nil if their number is not known.
func (c call) cuts() []cut {
	begin, end, strides := c.partial(1), c.partial(2), c.partial(3)
	if strides == nil || len(strides) > 32 {
		return nil
	}
	item := func(values []int64, i int) int64 {
		if len(values) != len(strides) {
			return unknown
		}
		return values[i]
	}
	var masks [5]uint64
	for i, name := range [...]string{"begin_mask", "end_mask", "shrink_axis_mask", "new_axis_mask", "ellipsis_mask"} {
		masks[i] = uint64(c.node.Attr(name).Int())
	}
	if bits.OnesCount64(masks[4]) > 1 {
		return nil
	}
	cuts := make([]cut, len(strides))
	for i := range cuts {
		has := func(mask int) bool { return masks[mask]>>i&1 != 0 }
		cuts[i] = cut{item(begin, i), item(end, i), strides[i], has(0), has(1), has(2), has(3) && !has(4), has(4)}
	}
	return cuts
}

// within gives the first index and the number of indexes on an axis of that size. The count is -1 if it is unknown.
func (c cut) within(size int64) (first, count int64) {
	if !isKnown(size) || c.stride == 0 || c.stride < -maxSize || c.stride > maxSize || c.begin == unknown && !c.fromStart || c.end == unknown && !c.toEnd {
		return 0, -1
	}
	start, stop := int64(0), size
	if c.stride < 0 {
		start, stop = size-1, -1
	}
	clamp := func(index int64) int64 {
		if index < 0 {
			index += size
		}
		return max(min(start, stop), min(index, max(start, stop)))
	}
	first, last := start, stop
	if !c.fromStart {
		first = clamp(c.begin)
	}
	if !c.toEnd {
		last = clamp(c.end)
	}
	distance, step := last-first, c.stride
	if step < 0 {
		distance, step = -distance, -step
	}
	return first, max(0, (distance+step-1)/step)
}

func stridedSlice(c call) tensor.Shape {
	input, cuts := c.in(0), c.cuts()
	if input == nil || cuts == nil {
		return nil
	}
	untouched := len(input)
	for _, cut := range cuts {
		if !cut.addsAxis && !cut.standsForOthers {
			untouched--
		}
	}
	if untouched < 0 {
		return nil
	}
	shape := make(tensor.Shape, 0, len(input)+1)
	for _, cut := range cuts {
		switch {
		case cut.standsForOthers:
			shape, input = append(shape, input[:untouched]...), input[untouched:]
		case cut.addsAxis:
			shape = append(shape, 1)
		case cut.dropsAxis:
			input = input[1:]
		default:
			_, count := cut.within(input[0])
			shape, input = append(shape, count), input[1:]
		}
	}
	return append(shape, input...)
}
