package infer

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

// withSize is a shape in which an axis must have that size.
func (c call) withSize(shape tensor.Shape, axis int, size int64) tensor.Shape {
	if merged := c.mergeSize(shape[axis], size); merged != shape[axis] {
		shape = slices.Clone(shape)
		shape[axis] = merged
	}
	return shape
}

func biasAdd(c call) tensor.Shape {
	shape, bias := c.withAxes(0, 2), c.withRank(1, 1)
	// Releases differ on where the channels of NCHW are, unless the rank is 4.
	if axis := c.channelAxis(len(shape)); axis > 0 && (axis == len(shape)-1 || len(shape) == 4) {
		return c.withSize(shape, axis, bias[0])
	}
	return shape
}

func batchNorm(c call) tensor.Shape {
	rank, vectors := 4, 4
	if len(c.node.Attr("data_format").Text()) == len("NDHWC") {
		rank = 5
	}
	if factor := c.attr("exponential_avg_factor").Floats(); c.attr("is_training").Bool() && (factor == nil || factor[0] == 1) {
		vectors = 2 // the moving statistics may be empty
	}
	shape, axis := c.withRank(0, rank), c.channelAxis(rank)
	if axis < 0 {
		return nil
	}
	for position := 1; position <= vectors; position++ {
		shape = c.withSize(shape, axis, c.withRank(position, 1)[0])
	}
	channels := shape[axis : axis+1]
	return c.each(shape, channels, channels, channels, channels)
}

// perAxis reads an attribute that has a number for each axis of the input. It is nil if that is absent.
func (c call) perAxis(name string, rank int) []int64 {
	values := c.node.Attr(name).Ints()
	if values != nil && len(values) != rank {
		return c.fail("its attribute %s must have %d values, but has %d", name, rank, len(values))
	}
	return values
}

// slide is the shape after a window has moved over the spatial axes. The channels stay as they were.
// The window has a size for each axis, in the order of the input's.
func (c call) slide(input tensor.Shape, window, dilations []int64, channels int) tensor.Shape {
	strides, padding := c.perAxis("strides", len(input)), c.node.Attr("padding").Text()
	var explicit []int64
	if padding == "EXPLICIT" {
		explicit = c.node.Attr("explicit_paddings").Ints()
	}
	if strides == nil || window == nil || len(explicit) != 2*len(input) && padding != "SAME" && padding != "VALID" {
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
		if strides[axis] <= 0 || dilations != nil && dilations[axis] <= 0 {
			return c.fail("its strides and dilations must be positive")
		}
		if dilations != nil {
			reach = sum(product(reach-1, dilations[axis]), 1)
		}
		if explicit != nil {
			size = sum(size, sum(explicit[2*axis], explicit[2*axis+1]))
		}
		if shape[axis] = -1; padding == "SAME" && isKnown(size) {
			shape[axis] = -floorDiv(-size, strides[axis])
		} else if size < reach && c.node.Op == "ExtractImagePatches" {
			continue // it may find none
		} else if room := c.minus(size, reach, "a window of size %d is larger than axis %d", reach, axis); room >= 0 {
			shape[axis] = room/strides[axis] + 1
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
	channels := c.channelAxis(rank)
	if channels < 0 {
		return nil
	}
	input, filter := c.withRank(0, rank), c.withRank(1, rank)
	window := slices.Insert(append(append(make([]int64, 0, rank), 1), filter[:rank-2]...), channels, 1)
	taken, made := filter[rank-2], filter[rank-1]
	switch {
	case strings.HasSuffix(c.node.Op, "DepthwiseConv2dNative"):
		made = product(c.mergeSize(taken, input[channels]), made)
	case taken > 0 && input[channels] > 0 && input[channels]%taken != 0:
		c.fail("the input has %d channels, but the filter is for %d", input[channels], taken)
	case taken > 0:
		c.divide(made, input[channels]/taken) // among the groups
	}
	shape := c.slide(input, window, c.perAxis("dilations", rank), channels)
	if shape != nil {
		shape[channels] = made
	}
	return shape
}

// transposedConvolution is given the whole shape of its result, or only its height and width.
func transposedConvolution(c call) tensor.Shape {
	sizes, filter, input, channels := c.asShape(0), c.withRank(1, 4), c.withRank(2, 4), c.channelAxis(4)
	switch {
	case channels < 0:
		return nil
	case sizes == nil:
		sizes = unknownSizes(4)
	case len(sizes) == 2:
		sizes = slices.Insert(slices.Insert(sizes, 0, -1), channels, filter[2])
	case len(sizes) != 4:
		return c.fail("input 0 must hold 2 or 4 sizes")
	}
	c.mergeSize(filter[3], input[channels])
	sizes[0] = c.mergeSize(sizes[0], input[0])
	return sizes
}

// quantize has one range for the whole tensor, unless it names an axis.
func quantize(c call) tensor.Shape {
	if axis := c.node.Attr("axis"); !axis.Present || axis.Int() == -1 {
		c.withRank(1, 0)
		c.withRank(2, 0)
	}
	return c.in(0)
}

func crossEntropy(c call) tensor.Shape {
	shape := c.broadcast(c.in(0), c.in(1))
	if shape == nil {
		shape = unknownSizes(2)
	} else if len(shape) != 2 {
		return c.fail("logits and labels must be matrices")
	}
	return c.each(shape[:1], shape)
}

func pooling(c call) tensor.Shape {
	rank := c.imageRank()
	if channels := c.channelAxis(rank); channels >= 0 {
		return c.slide(c.withRank(0, rank), c.perAxis("ksize", rank), nil, channels)
	}
	return nil
}

func patches(c call) tensor.Shape {
	window := c.perAxis("ksizes", 4)
	shape := c.slide(c.withRank(0, 4), window, c.perAxis("rates", 4), 3)
	if shape != nil {
		shape[3] = product(shape[3], product(window[1], window[2]))
	}
	return shape
}

// imageSize reads an input that holds a height and a width.
func (c call) imageSize(position int) tensor.Shape {
	c.mergeSize(c.withRank(position, 1)[0], 2)
	if sizes := c.partial(position); len(sizes) == 2 {
		return tensor.Shape{max(sizes[0], -1), max(sizes[1], -1)}
	}
	return unknownSizes(2)
}

func resize(c call) tensor.Shape {
	input := c.withRank(0, 4)
	return joined(input[:1], c.imageSize(1), input[3:])
}

func cropAndResize(c call) tensor.Shape {
	boxes := c.withRank(1, 2)
	c.mergeSize(boxes[1], 4)
	return joined(c.merge(boxes[:1], c.withRank(2, 1)), c.imageSize(3), c.withRank(0, 4)[3:])
}
