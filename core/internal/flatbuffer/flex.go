package flatbuffer

import (
	"bytes"
	"math"
	"math/bits"
)

// The limits of a FlexBuffer.
const (
	maxFlexDepth = 16
	maxFlexItems = 4096 // of one vector or map
)

// The kinds of value in a FlexBuffer.
const (
	flexNull          = 0
	flexInt           = 1
	flexUint          = 2
	flexFloat         = 3
	flexKey           = 4
	flexString        = 5
	flexIndirectInt   = 6
	flexIndirectFloat = 8
	flexMap           = 9
	flexVector        = 10
	flexTypedFirst    = 11 // vectors of the kinds from flexInt to flexString
	flexFixedFirst    = 16 // vectors of 2, 3 and 4 numbers, without a count
	flexBlob          = 25
	flexBool          = 26
	flexBools         = 36
)

// Flex reads the buffer as a FlexBuffer. The result is nil, a bool, an int64, a uint64, a float64, a Range for
// the bytes of a string or a blob, an []any or a map[string]any.
func (r *Reader) Flex() (any, error) {
	width := int64(r.uint(r.end-1, 1))
	value := r.flexValue(r.end-2-width, width, r.uint(r.end-2, 1), 0)
	if r.err != nil {
		return nil, r.err
	}
	return value, nil
}

// flexValue reads the value, or the distance to it, that has the given width. The type has its kind and its own width.
func (r *Reader) flexValue(at, width int64, packedType uint64, depth int) any {
	if width != 1 && width != 2 && width != 4 && width != 8 || depth > maxFlexDepth {
		r.Fail(r.start, "this is no FlexBuffer")
		return nil
	}
	r.spend(8)
	kind, inner, stored := packedType>>2, int64(1)<<(packedType&3), r.uint(at, width)
	target := at - int64(stored&math.MaxInt64)
	switch {
	case kind == flexNull:
		return nil
	case kind == flexBool:
		return stored != 0
	case kind == flexInt:
		return signed(stored, width)
	case kind == flexUint:
		return stored
	case kind == flexFloat && width == 4:
		return float64(math.Float32frombits(uint32(stored)))
	case kind == flexFloat:
		return math.Float64frombits(stored)
	case kind == flexKey:
		return r.flexKey(target)
	case kind == flexString || kind == flexBlob:
		content := Range{target, int64(r.uint(target-inner, inner))}
		r.holds(content.Offset, content.Size)
		return content
	case kind >= flexIndirectInt && kind <= flexIndirectFloat:
		return r.flexValue(target, inner, (kind-flexIndirectInt+flexInt)<<2, depth+1)
	case kind == flexMap:
		return r.flexMap(target, inner, depth)
	}
	return r.flexVector(target, inner, kind, depth)
}

func (r *Reader) flexKey(at int64) Range {
	const maxLength = 1024
	length := bytes.IndexByte(r.peek(at, min(maxLength, r.end-at)), 0)
	if length < 0 {
		r.Fail(r.start, "a key has no end")
	}
	return Range{at, int64(length)}
}

func (r *Reader) flexVector(at, width int64, kind uint64, depth int) (items []any) {
	var count, itemKind uint64
	switch {
	case kind >= flexFixedFirst && kind < flexBlob:
		count, itemKind = (kind-flexFixedFirst)/3+2, (kind-flexFixedFirst)%3+flexInt
	case kind == flexBools:
		count, itemKind = r.uint(at-width, width), flexBool
	case kind >= flexVector && kind < flexFixedFirst:
		count, itemKind = r.uint(at-width, width), kind-flexTypedFirst+flexInt
	default:
		r.Fail(r.start, "a value is of no known kind")
	}
	if count > maxFlexItems {
		r.Fail(r.start, "a list is longer than options can be")
	}
	for i := int64(0); i < int64(count) && r.err == nil; i++ {
		packedType := itemKind << 2
		if kind == flexVector {
			packedType = r.uint(at+int64(count)*width+i, 1)
		}
		items = append(items, r.flexValue(at+i*width, width, packedType, depth+1))
	}
	return items
}

func (r *Reader) flexMap(at, width int64, depth int) map[string]any {
	keysAt, keyWidth := at-3*width, r.uint(at-2*width, width)
	const keyVector = flexTypedFirst + flexKey - flexInt
	keys, _ := r.flexValue(keysAt, width, keyVector<<2|uint64(bits.TrailingZeros64(keyWidth)&3), depth+1).([]any)
	values, members := r.flexVector(at, width, flexVector, depth), map[string]any{}
	if len(keys) != len(values) {
		r.Fail(r.start, "a map has more keys or more values")
	}
	for i := 0; i < len(keys) && r.err == nil; i++ {
		key, _ := keys[i].(Range)
		members[string(r.Bytes(key))] = values[i]
	}
	return members
}
