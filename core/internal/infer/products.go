package infer

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// multiply gives the last two sizes of a matrix product.
func (c call) multiply(a, b tensor.Shape, flipA, flipB string) tensor.Shape {
	rows, inner, otherInner, columns := a[len(a)-2], a[len(a)-1], b[len(b)-2], b[len(b)-1]
	if c.node.Attr(flipA).Bool() {
		rows, inner = inner, rows
	}
	if c.node.Attr(flipB).Bool() {
		otherInner, columns = columns, otherInner
	}
	if inner >= 0 && otherInner >= 0 && inner != otherInner {
		c.fail("the inner sizes must be equal, but are %d and %d", inner, otherInner)
	}
	return tensor.Shape{rows, columns}
}

func matMul(c call) tensor.Shape {
	return c.multiply(c.withRank(0, 2), c.withRank(1, 2), "transpose_a", "transpose_b")
}

func batchMatMul(c call) tensor.Shape {
	a, b, combine := c.withAxes(0, 2), c.withAxes(1, 2), c.broadcast
	if a == nil || b == nil {
		return nil
	}
	if c.node.Op == "BatchMatMul" {
		combine = c.merge
	}
	return joined(combine(a[:len(a)-2], b[:len(b)-2]), c.multiply(a, b, "adj_x", "adj_y"))
}

const ellipsis = "..."

func einsum(c call) tensor.Shape {
	left, result, _ := strings.Cut(c.node.Attr("equation").Text(), "->")
	operands := strings.SplitN(left, ",", 3)
	if len(operands) != c.count() || len(result) > tensor.MaxRank {
		return nil
	}
	var sizes [256]int64 // 1 + that of each label
	batch := tensor.Shape{}
	for position, labels := range operands {
		before, after, hasBatch := strings.Cut(labels, ellipsis)
		named := len(before) + len(after)
		if named > tensor.MaxRank {
			return nil
		}
		shape := c.withAxes(position, named)
		if !hasBatch {
			shape = c.withRank(position, named)
		}
		if shape == nil {
			batch = nil
			continue
		}
		batch = c.broadcast(batch, shape[len(before):len(shape)-len(after)])
		for axis, size := range joined(shape[:len(before)], shape[len(shape)-len(after):]) {
			label := (before + after)[axis]
			sizes[label] = c.mergeSize(sizes[label]-1, size) + 1
		}
	}
	sizesOf := func(labels string) (shape tensor.Shape) {
		for i := range len(labels) {
			shape = append(shape, sizes[labels[i]]-1)
		}
		return shape
	}
	switch before, after, hasBatch := strings.Cut(result, ellipsis); {
	case !hasBatch && len(batch) > 0:
		return c.fail("the result of its equation leaves out the axes of %q", ellipsis)
	case !hasBatch:
		return joined(sizesOf(before))
	case batch != nil:
		return joined(sizesOf(before), batch, sizesOf(after))
	}
	return nil
}
