package shapes

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// channelAxis is where a node's data_format puts the channels, or -1 for the formats that pack them.
func (c call) channelAxis(rank int) int {
	switch format := c.node.Attr("data_format").Text(); {
	case rank < 2 || strings.Contains(format, "_"):
		return -1
	case strings.HasPrefix(format, "NC"):
		return 1
	}
	return rank - 1
}

func biasAdd(c call) tensor.Shape {
	shape, bias := c.in(0), c.in(1)
	if len(bias) != 1 || !slices.Contains(shape[min(1, len(shape)):], -1) {
		return shape
	}
	// Releases differ on where the channels of NCHW are, unless the rank is 4.
	if axis := c.channelAxis(len(shape)); axis > 0 && shape[axis] < 0 && (axis == len(shape)-1 || len(shape) == 4) {
		shape = slices.Clone(shape)
		shape[axis] = bias[0]
	}
	return shape
}

func batchNorm(c call) tensor.Shape { return c.each(biasAdd(c), c.in(1), c.in(1)) }

// slide is the shape after a window has moved over the spatial axes. The channels stay as they were.
// The window has a size for each axis, in the order of the input's.
func (c call) slide(input tensor.Shape, window, dilations []int64, channels int) tensor.Shape {
	strides, padding := c.node.Attr("strides").Ints(), c.node.Attr("padding").Text()
	var explicit []int64
	if padding == "EXPLICIT" {
		explicit = c.node.Attr("explicit_paddings").Ints()
	}
	if len(strides) != len(input) || len(explicit) != 2*len(input) && padding != "SAME" && padding != "VALID" {
		return nil
	}
	shape := slices.Clone(input)
	for axis, size := range input {
		if axis == 0 || axis == channels {
			if strides[axis] != 1 || window[axis] != 1 {
				shape[axis] = -1
			}
			continue
		}
		reach := window[axis]
		if len(dilations) == len(input) {
			reach = sum(product(reach-1, dilations[axis]), 1)
		}
		if explicit != nil {
			size = sum(size, sum(explicit[2*axis], explicit[2*axis+1]))
		}
		if padding == "SAME" {
			reach = 1
		}
		if shape[axis] = -1; isKnown(size) && isKnown(strides[axis]) && strides[axis] > 0 && reach > 0 && size >= reach {
			shape[axis] = (size-reach)/strides[axis] + 1
		}
	}
	return shape
}

func (c call) imageRank() int {
	if strings.HasSuffix(c.node.Op, "3D") {
		return 5
	}
	return 4
}

func convolution(c call) tensor.Shape {
	rank := c.imageRank()
	input, filter, channels := withRank(c.in(0), rank), withRank(c.in(1), rank), c.channelAxis(rank)
	if input == nil || filter == nil || channels < 0 {
		return nil
	}
	window := slices.Insert(append(append(make([]int64, 0, rank), 1), filter[:rank-2]...), channels, 1)
	shape := c.slide(input, window, c.node.Attr("dilations").Ints(), channels)
	if shape == nil {
		return nil
	}
	if shape[channels] = filter[rank-1]; c.node.Op == "DepthwiseConv2dNative" {
		shape[channels] = product(max(filter[rank-2], input[channels]), filter[rank-1])
	}
	return shape
}

func pooling(c call) tensor.Shape {
	rank := c.imageRank()
	input, window, channels := withRank(c.in(0), rank), c.node.Attr("ksize").Ints(), c.channelAxis(rank)
	if input == nil || len(window) != rank || channels < 0 {
		return nil
	}
	return c.slide(input, window, nil, channels)
}

func resize(c call) tensor.Shape {
	input, size := withRank(c.in(0), 4), withRank(c.asShape(1), 2)
	if input == nil || size == nil {
		return nil
	}
	return tensor.Shape{input[0], size[0], size[1], input[3]}
}

func matMul(c call) tensor.Shape {
	a, b, flipA, flipB := c.in(0), c.in(1), "adj_x", "adj_y"
	if c.node.Op == "MatMul" {
		a, b, flipA, flipB = withRank(a, 2), withRank(b, 2), "transpose_a", "transpose_b"
	}
	if len(a) < 2 || len(b) < 2 {
		return nil
	}
	rows, columns := a[len(a)-2], b[len(b)-1]
	if c.node.Attr(flipA).Bool() {
		rows = a[len(a)-1]
	}
	if c.node.Attr(flipB).Bool() {
		columns = b[len(b)-2]
	}
	batch := broadcast(a[:len(a)-2], b[:len(b)-2])
	if batch == nil {
		return nil
	}
	return joined(batch, tensor.Shape{rows, columns})
}

func reduction(c call) tensor.Shape {
	input, keeps := c.in(0), c.node.Attr("keep_dims").Bool()
	axes, known := c.integers(1)
	switch {
	case input == nil:
		return nil
	case !known && keeps:
		return unknownSizes(rankOf(input))
	case !known:
		return nil
	}
	var reduced [tensor.MaxRank]bool
	for _, axis := range axes {
		at, ok := axisIn(len(input), axis)
		if !ok {
			return nil
		}
		reduced[at] = true
	}
	shape := make(tensor.Shape, 0, len(input))
	for axis, size := range input {
		if !reduced[axis] {
			shape = append(shape, size)
		} else if keeps {
			shape = append(shape, 1)
		}
	}
	return shape
}

func topK(c call) tensor.Shape {
	input := c.in(0)
	if len(input) == 0 {
		return nil
	}
	count, known := c.integer(1)
	if !known || count < 0 {
		count = -1
	}
	shape := joined(input[:len(input)-1], tensor.Shape{count})
	return c.each(shape, shape)
}
