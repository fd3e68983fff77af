package checkpoint

import (
	"math/bits"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An extent is the range that a slice takes of one axis.
type extent struct{ start, length int64 }

const wholeAxis = -1

func decodeExtents(r wire.Reader) []extent {
	cut := []extent{}
	for r.Next() {
		if r.Tag != wire.Bytes|1 {
			continue
		}
		axis := extent{length: wholeAxis}
		for fields := r.Nested(); fields.Next(); {
			switch fields.Tag {
			case wire.Varint | 1:
				axis.start = fields.Int()
			case wire.Varint | 2:
				axis.length = fields.Int()
			}
		}
		cut = append(cut, axis)
	}
	return cut
}

// place records where the part lies in a tensor of the given shape, if it fits there.
func place(p *Part, cut []extent, whole tensor.Shape) bool {
	if whole == nil || len(cut) != len(whole) {
		return false
	}
	p.Start, p.Shape = make([]int64, len(cut)), make(tensor.Shape, len(cut))
	for axis, e := range cut {
		if e.length == wholeAxis {
			e = extent{0, whole[axis]}
		}
		if e.start < 0 || e.length < 0 || e.start > whole[axis] || e.length > whole[axis]-e.start {
			return false
		}
		p.Start[axis], p.Shape[axis] = e.start, e.length
	}
	if p.Shape.Equal(whole) {
		p.Start = nil
	}
	return true
}

// sliceKey is the table key of a slice, in TensorFlow's order-preserving encoding.
func sliceKey(name string, cut []extent) string {
	key := []byte{0}
	for _, b := range []byte(name) {
		if key = append(key, b); b == 0x00 || b == 0xff {
			key = append(key, ^b)
		}
	}
	rankBytes := (bits.Len(uint(len(cut))) + 7) / 8
	key = append(key, 0, 1, byte(rankBytes))
	for i := rankBytes - 1; i >= 0; i-- {
		key = append(key, byte(len(cut)>>(8*i)))
	}
	for _, axis := range cut {
		key = appendOrdered(appendOrdered(key, axis.start), axis.length)
	}
	return string(key)
}

// appendOrdered writes n big-endian bytes whose top n bits count them, inverted if negative.
func appendOrdered(key []byte, value int64) []byte {
	sign := value >> 63
	magnitude := uint64(value ^ sign)
	n := bits.Len64(magnitude)/7 + 1
	for i := range n {
		count := byte(uint16(0xff00) >> min(8, max(0, n-8*i)))
		key = append(key, (byte(magnitude>>(8*(n-1-i)))|count)^byte(sign))
	}
	return key
}
