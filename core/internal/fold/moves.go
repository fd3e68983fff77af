package fold

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// moves are the ops that only copy elements, of any type, or ask for a shape.
var moves = map[string]rule{
	"Identity": {1, same}, "StopGradient": {1, same}, "Snapshot": {1, same},
	"Reshape": {2, reshape}, "ExpandDims": {2, expandDims}, "Squeeze": {1, squeeze}, "Transpose": {2, transpose},
	"Shape": {1, measure}, "Size": {1, measure}, "Rank": {1, measure},
	"Fill": {2, fill}, "ZerosLike": {1, zerosLike}, "BroadcastTo": {2, broadcastTo}, "Tile": {2, tile}, "Pad": {2, pad},
	"Pack": {1, pack}, "ConcatV2": {2, concat}, "Unpack": {1, unpack}, "Split": {2, split},
	"Slice": {3, slice}, "StridedSlice": {4, stridedSlice}, "ReverseV2": {2, reverse}, "GatherV2": {3, gather},
}

func same(c Call) []Array { return c.Inputs[:1] }

// as gives the same elements another shape.
func (a Array) as(shape tensor.Shape) []Array {
	if count, ok := shape.Elements(); !ok || count != a.len() || len(shape) > tensor.MaxRank {
		return nil
	}
	return []Array{{a.DType, shape, a.Data}}
}

func reshape(c Call) []Array {
	shape := tensor.Shape(c.integers(1))
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		rest, _ := shape.Elements()
		if rest == 0 {
			return nil
		}
		shape[open] = c.Inputs[0].len() / rest
	}
	return c.Inputs[0].as(shape)
}

func withAxis(shape tensor.Shape, axis int) tensor.Shape {
	return slices.Insert(slices.Clone(shape), axis, 1)
}

func expandDims(c Call) []Array {
	input := c.Inputs[0]
	if axis, ok := c.axis(1, len(input.Shape)+1); ok {
		return input.as(withAxis(input.Shape, axis))
	}
	return nil
}

func squeeze(c Call) []Array {
	input, listed, shape := c.Inputs[0], c.Attr("squeeze_dims").Ints(), tensor.Shape{}
	isListed := axisSet(listed, len(input.Shape))
	if isListed == nil {
		return nil
	}
	for axis, size := range input.Shape {
		if !isListed[axis] && (len(listed) > 0 || size != 1) {
			shape = append(shape, size)
		}
	}
	return input.as(shape)
}

func transpose(c Call) []Array {
	order := c.integers(1)
	for i, axis := range slices.Sorted(slices.Values(order)) {
		if axis != int64(i) {
			return nil
		}
	}
	if len(order) != len(c.Inputs[0].Shape) {
		return nil
	}
	return []Array{c.Inputs[0].transposed(order)}
}

func (a Array) transposed(order []int64) Array {
	shape, strides, own := make(tensor.Shape, len(order)), make([]int64, len(order)), stridesIn(a.Shape, len(order))
	for i, axis := range order {
		shape[i], strides[i] = a.Shape[axis], own[axis]
	}
	return a.strided(shape, strides)
}

func measure(c Call) []Array {
	input, dtype := c.Inputs[0], c.Attr("out_type").DType()
	switch {
	case c.Op == "Rank":
		return fromInts(tensor.Int32, tensor.Shape{}, []int64{int64(len(input.Shape))})
	case !isInteger(dtype):
		return nil
	case c.Op == "Size":
		return fromInts(dtype, tensor.Shape{}, []int64{input.len()})
	}
	return fromInts(dtype, tensor.Shape{int64(len(input.Shape))}, input.Shape)
}

func (c Call) spread(input Array, shape tensor.Shape) []Array {
	if !c.fits(input.DType, shape) || !commonShape(input.Shape, shape).Equal(shape) {
		return nil
	}
	return []Array{input.strided(shape, stridesIn(input.Shape, len(shape)))}
}

func fill(c Call) []Array        { return c.spread(c.Inputs[1], c.integers(0)) }
func broadcastTo(c Call) []Array { return c.spread(c.Inputs[0], c.integers(1)) }

func zerosLike(c Call) []Array {
	return []Array{{c.Inputs[0].DType, c.Inputs[0].Shape, make([]byte, len(c.Inputs[0].Data))}}
}

func tile(c Call) []Array {
	input, times := c.Inputs[0], c.integers(1)
	if len(times) != len(input.Shape) {
		return nil
	}
	single, repeated, shape := tensor.Shape{}, tensor.Shape{}, tensor.Shape{}
	for axis, size := range input.Shape {
		single, repeated, shape = append(single, 1, size), append(repeated, times[axis], size), append(shape, times[axis]*size)
	}
	if tiled := c.spread(Array{input.DType, single, input.Data}, repeated); tiled != nil {
		return tiled[0].as(shape)
	}
	return nil
}

func pad(c Call) []Array {
	input, margins := c.Inputs[0], c.integers(1)
	if len(margins) != 2*len(input.Shape) || slices.ContainsFunc(margins, func(n int64) bool { return n < 0 || n > c.Limit }) {
		return nil
	}
	shape := slices.Clone(input.Shape)
	for axis := range shape {
		shape[axis] += margins[2*axis] + margins[2*axis+1]
	}
	if !c.fits(input.DType, shape) {
		return nil
	}
	size, _ := shape.Bytes(input.DType)
	data, strides, width, first := make([]byte, size), stridesIn(shape, len(shape)), int64(input.DType.Size()), int64(0)
	for axis, stride := range strides {
		first += margins[2*axis] * stride
	}
	for position, offset := range offsets(input.Shape, strides) {
		copy(data[(first+offset)*width:], input.Data[position*width:][:width])
	}
	return []Array{{input.DType, shape, data}}
}

func pack(c Call) []Array {
	parts := slices.Clone(c.Inputs)
	axis, ok := axisOf(c.Attr("axis").Int(), len(parts[0].Shape)+1)
	for i, part := range c.Inputs {
		if !ok || !part.Shape.Equal(c.Inputs[0].Shape) {
			return nil
		}
		parts[i].Shape = withAxis(part.Shape, axis)
	}
	return c.join(parts, axis)
}

func concat(c Call) []Array {
	last := len(c.Inputs) - 1
	if axis, ok := c.axis(last, len(c.Inputs[0].Shape)); ok {
		return c.join(c.Inputs[:last], axis)
	}
	return nil
}

func (c Call) join(parts []Array, axis int) []Array {
	shape, dtype := slices.Clone(parts[0].Shape), parts[0].DType
	for _, part := range parts[1:] {
		if part.DType != dtype || len(part.Shape) != len(shape) || !part.Shape[:axis].Equal(shape[:axis]) || !part.Shape[axis+1:].Equal(shape[axis+1:]) {
			return nil
		}
		shape[axis] += part.Shape[axis]
	}
	if !c.fits(dtype, shape) {
		return nil
	}
	size, _ := shape.Bytes(dtype)
	blocks, _ := shape[:axis].Elements()
	data := make([]byte, 0, size)
	for block := int64(0); int64(len(data)) < size; block++ {
		for _, part := range parts {
			length := int64(len(part.Data)) / blocks
			data = append(data, part.Data[block*length:][:length]...)
		}
	}
	return []Array{{dtype, shape, data}}
}

// take copies a slice. It is nil if that does not lie within the array.
func (a Array) take(slice tensor.Slice) []Array {
	part, err := a.tensor().Slice(slice)
	if err != nil {
		return nil
	}
	data := make([]byte, part.Len()*int64(a.DType.Size()))
	if tensor.ReadFull(part.Data, data, 0) != nil {
		return nil
	}
	return []Array{{a.DType, part.Shape, data}}
}

// pieces cuts an axis into equal parts.
func (a Array) pieces(axis int, count int64, dropsAxis bool) (pieces []Array) {
	const maxPieces = 1 << 12
	if count <= 0 || count > maxPieces || a.Shape[axis]%count != 0 || dropsAxis && count != a.Shape[axis] {
		return nil
	}
	slice, size := tensor.Whole(a.Shape), a.Shape[axis]/count
	for i := range count {
		slice[axis] = tensor.Range{Start: i * size, Count: size, Step: 1, Single: dropsAxis}
		pieces = append(pieces, a.take(slice)...)
	}
	return pieces
}

func unpack(c Call) []Array {
	if axis, ok := axisOf(c.Attr("axis").Int(), len(c.Inputs[0].Shape)); ok {
		return c.Inputs[0].pieces(axis, c.Attr("num").Int(), true)
	}
	return nil
}

func split(c Call) []Array {
	if axis, ok := c.axis(0, len(c.Inputs[1].Shape)); ok {
		return c.Inputs[1].pieces(axis, c.Attr("num_split").Int(), false)
	}
	return nil
}

func slice(c Call) []Array {
	input, starts, sizes := c.Inputs[0], c.integers(1), c.integers(2)
	if len(starts) != len(input.Shape) || len(sizes) != len(starts) {
		return nil
	}
	box := tensor.Whole(input.Shape)
	for axis, size := range sizes {
		if size == -1 {
			size = input.Shape[axis] - starts[axis]
		}
		box[axis].Start, box[axis].Count = starts[axis], size
	}
	return input.take(box)
}

func reverse(c Call) []Array {
	input, axes := c.Inputs[0], c.integers(1)
	isReversed, box := axisSet(axes, len(input.Shape)), tensor.Whole(input.Shape)
	if axes == nil || isReversed == nil {
		return nil
	}
	for axis, size := range input.Shape {
		if isReversed[axis] {
			box[axis].Start, box[axis].Step = size-1, -1
		}
	}
	return input.take(box)
}

// stridedSlice spells its operands in NumPy's notation, whose rules it follows.
func stridedSlice(c Call) []Array {
	input, begin, end, strides := c.Inputs[0], c.integers(1), c.integers(2), c.integers(3)
	if strides == nil || len(begin) != len(strides) || len(end) != len(strides) || len(strides) > 32 {
		return nil
	}
	var terms []string
	var addedBefore, addedAfter []int // the places of new axes among the terms, counted from the start and from the end
	hasEllipsis := false
	for i, stride := range strides {
		has := func(mask string) bool { return c.Attr(mask+"_mask").Int()>>i&1 != 0 }
		bound := func(value int64, isOpen bool) string {
			if isOpen {
				return ""
			}
			return strconv.FormatInt(value, 10)
		}
		switch {
		case has("ellipsis"):
			terms, hasEllipsis = append(terms, "..."), true
		case has("new_axis") && !hasEllipsis:
			terms, addedBefore = append(terms, ":"), append(addedBefore, i)
		case has("new_axis"):
			terms, addedAfter = append(terms, ":"), append(addedAfter, len(strides)-1-i)
		case has("shrink_axis"):
			terms = append(terms, bound(begin[i], false))
		default:
			terms = append(terms, bound(begin[i], has("begin"))+":"+bound(end[i], has("end"))+":"+bound(stride, false))
		}
	}
	if len(terms)-len(addedBefore)-len(addedAfter)-int(bit(hasEllipsis)) > len(input.Shape) {
		return nil
	}
	for _, axis := range addedBefore {
		input.Shape = withAxis(input.Shape, axis)
	}
	for _, fromEnd := range slices.Backward(addedAfter) {
		input.Shape = withAxis(input.Shape, len(input.Shape)-fromEnd)
	}
	box, err := tensor.ParseSlice(strings.Join(terms, ","), input.Shape)
	if err != nil {
		return nil
	}
	return input.take(box)
}

func gather(c Call) []Array {
	input, indices := c.Inputs[0], c.Inputs[1]
	axis, ok := c.axis(2, len(input.Shape))
	if !ok || !isInteger(indices.DType) || c.Attr("batch_dims").Int() != 0 || input.len() == 0 {
		return nil
	}
	shape := append(tensor.Shape{}, slices.Concat(input.Shape[:axis], indices.Shape, input.Shape[axis+1:])...)
	if !c.fits(input.DType, shape) {
		return nil
	}
	length, _ := input.Shape[axis+1:].Bytes(input.DType)
	chosen, data := indices.ints(), []byte{}
	for block := range slices.Chunk(input.Data, int(length*input.Shape[axis])) {
		for _, index := range chosen {
			if index < 0 || index >= input.Shape[axis] {
				return nil
			}
			data = append(data, block[index*length:][:length]...)
		}
	}
	return []Array{{input.DType, shape, data}}
}
