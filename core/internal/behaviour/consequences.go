package behaviour

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// This file keeps what only follows from a change from being listed as another.

var takeSizes = strings.Fields("Reshape RESHAPE Pack PACK Fill BroadcastTo Conv2DBackpropInput " +
	"TensorListReserve TensorListFromTensor TensorListGetItem TensorListStack")

// changedSizes is nil unless a constant spells out a shape.
func changedSizes(user *term, from, to []tensor.Value, dtype tensor.DType) (sizes [][2]int64) {
	if !slices.Contains(takeSizes, user.op) && user.op != "StridedSlice" || dtype.Class() != tensor.ClassSigned || len(from) != len(to) {
		return nil
	}
	for i := range from {
		if from[i].Int() != to[i].Int() {
			sizes = append(sizes, [2]int64{from[i].Int(), to[i].Int()})
		}
	}
	return sizes
}

// followsFromInput is false for a slice, and for sizes with the same product, which someone must have chosen.
func followsFromInput(user *term, sizes [][2]int64) bool {
	from, to := int64(1), int64(1)
	for _, size := range sizes {
		from, to = from*size[0], to*size[1]
	}
	return from != to && user.op != "StridedSlice"
}

// dropImpliedSizes leaves out the constants that only repeat the new size of a weight.
func (r *report) dropImpliedSizes() {
	isOfWeight := map[[2]int64]bool{}
	for _, pair := range r.Pairs {
		if pair.IsWeight && pair.A != nil && pair.B != nil && len(pair.A.Shape) == len(pair.B.Shape) {
			for axis, size := range pair.A.Shape {
				isOfWeight[[2]int64{size, pair.B.Shape[axis]}] = true
			}
		}
	}
	r.Changes = slices.DeleteFunc(r.Changes, func(c Change) bool {
		return len(c.resized) > 0 && !slices.ContainsFunc(c.resized, func(size [2]int64) bool { return !isOfWeight[size] })
	})
}

// mergeScales makes one last change of all quantization scales, since calibration moves them after any other.
func (r *report) mergeScales() {
	var merged *Change
	r.Changes = slices.DeleteFunc(r.Changes, func(c Change) bool {
		if !c.isOfScale {
			return false
		}
		if merged == nil {
			merged = &c
		}
		if len(merged.Rows) < maxRows {
			merged.Rows = append(merged.Rows, Row{c.Layer, c.A, c.B})
		} else {
			merged.More++
		}
		return true
	})
	if merged == nil {
		return
	}
	if later := len(merged.Rows) + merged.More - 1; later > 0 {
		merged.Detail += "; calibration also moved " + plain.Count(later, "later scale")
	}
	r.Changes = append(r.Changes, *merged)
}
