package infer

import (
	"math/bits"

	"github.com/tfloupe/tfloupe/core/tensor"
)

func slice(c call) tensor.Shape {
	rank := c.merge(c.withRank(1, 1), c.withRank(2, 1))[0]
	if rank < 0 || rank > tensor.MaxRank {
		return unknownSizes(rankOf(c.in(0)))
	}
	input, begin, sizes, shape := c.withRank(0, int(rank)), c.partial(1), c.partial(2), unknownSizes(rank)
	for axis := 0; len(sizes) == len(shape) && axis < len(shape); axis++ {
		switch size := sizes[axis]; {
		case size >= 0:
			shape[axis] = size
		case size == -1 && len(begin) == len(shape) && begin[axis] >= 0:
			shape[axis] = c.minus(input[axis], begin[axis], "the slice begins past the end of axis %d", axis)
		case size < -1 && size != unknown:
			c.fail("the slice has the size %d", size)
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
	c.merge(c.merge(c.withRank(1, 1), c.withRank(2, 1)), c.withRank(3, 1))
	input, cuts := c.in(0), c.cuts()
	_, hasStrides := c.integers(3) // without them, TensorFlow checks nothing more
	_, hasBegin := c.integers(1)
	_, hasEnd := c.integers(2)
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
		if hasStrides {
			c.fail("the slice names more axes than input 0 has")
		}
		return nil
	}
	shape := make(tensor.Shape, 0, len(input)+1)
	for _, cut := range cuts {
		if hasStrides && !cut.addsAxis && !cut.standsForOthers {
			c.checkCut(cut, input[0], hasBegin && hasEnd)
		}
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

func (c call) checkCut(cut cut, size int64, hasBounds bool) {
	switch {
	case cut.stride == 0:
		c.fail("a stride is 0")
	case !cut.dropsAxis || size < 0:
	case cut.stride < 0:
		c.fail("a single index has a negative stride")
	case hasBounds && cut.begin != unknown && (cut.begin < -size || cut.begin >= size):
		c.fail("index %d is outside an axis of size %d", cut.begin, size)
	}
}

func gather(c call) tensor.Shape {
	input, indices, batch := c.in(0), c.in(1), c.node.Attr("batch_dims").Int()
	axis, known := batch, true
	switch c.node.Op {
	case "ResourceGather":
		input = c.held(0)
	case "GatherV2":
		axis, known = c.scalar(2)
	}
	if input != nil && len(input) == 0 {
		return c.fail("there is nothing to gather from in a scalar")
	}
	if !known && input != nil && indices != nil && batch >= 0 {
		return unknownSizes(rankOf(input) + rankOf(indices) - 1 - batch)
	}
	if !known || input == nil {
		return nil
	}
	at := c.axis(len(input), axis)
	c.withAxes(1, int(min(batch, tensor.MaxRank)))
	if batch < 0 {
		batch += int64(len(indices))
	}
	if indices == nil || batch < 0 || batch > int64(min(at, len(indices))) {
		return nil
	}
	return joined(input[:at], indices[batch:], input[at+1:])
}

func gatherNd(c call) tensor.Shape {
	input, indices := c.in(0), c.withAxes(1, 1)
	if c.node.Op == "ResourceGatherNd" {
		input = c.held(0)
	}
	last := len(indices) - 1
	switch {
	case input == nil || last < 0 || indices[last] < 0:
		return nil
	case indices[last] > int64(len(input)):
		return c.fail("each index names %d axes, but input 0 has only %d", indices[last], len(input))
	}
	return joined(indices[:last], input[indices[last]:])
}

// scatter writes updates into a tensor, or into zeros of a given shape.
func scatter(c call) tensor.Shape {
	var shape, indices, updates tensor.Shape
	if c.node.Op == "ScatterNd" {
		shape, indices, updates = c.asShape(2), c.withAxes(0, 1), c.withAxes(1, 1)
	} else {
		shape, indices, updates = c.withAxes(0, 1), c.withAxes(1, 1), c.in(2)
	}
	last := len(indices) - 1
	if last < 0 || indices[last] < 0 || len(updates) == 0 {
		return shape
	}
	if len(updates) < last {
		return c.fail("the updates have fewer axes than the indices need")
	}
	if c.merge(indices[:last], updates[:last]); shape != nil {
		c.merge(shape[min(indices[last], rankOf(shape)):], updates[last:])
	}
	return shape
}
