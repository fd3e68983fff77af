package sweep

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// content sums up a run of elements, enough to tell it from other runs.
// Runs that start at the same offsets add up to the same content in any order.
type content struct {
	digest  uint64
	element [16]byte // the only value, unless it is varied or empty
	filled  bool
	varied  bool
}

func contentOf(data []byte, width int, offset int64, wantDigest bool) content {
	if len(data) == 0 {
		return content{}
	}
	c := content{filled: true, varied: !bytes.Equal(data[width:], data[:len(data)-width])}
	copy(c.element[:], data[:width])
	if wantDigest {
		c.digest = digest(data, uint64(offset))
	}
	return c
}

func (c *content) add(run content) {
	if !run.filled {
		return
	}
	c.digest += run.digest
	c.varied = c.varied || run.varied || c.filled && c.element != run.element
	c.element, c.filled = run.element, true
}

const oddMultiplier = 0x9e3779b97f4a7c15

// digest hashes data to 64 bits. It guards against chance and not against design. The standard
// library's hashes need a 128-bit product or go byte by byte, and either is slow in WebAssembly.
func digest(data []byte, seed uint64) uint64 {
	a := mix(seed + 1)
	b := mix(a + uint64(len(data)))
	c, d := mix(b), mix(b+1)
	for ; len(data) >= 64; data = data[64:] {
		a, b, c, d = absorb(a, data[0:]), absorb(b, data[8:]), absorb(c, data[16:]), absorb(d, data[24:])
		a, b, c, d = absorb(a, data[32:]), absorb(b, data[40:]), absorb(c, data[48:]), absorb(d, data[56:])
	}
	var rest [64]byte
	for at := range (copy(rest[:], data) + 7) / 8 {
		a = absorb(a, rest[8*at:])
	}
	return mix(mix(mix(mix(a)+b)+c) + d)
}

// absorb multiplies twice, since one product would let the next word undo a change of sign.
func absorb(lane uint64, word []byte) uint64 {
	return bits.RotateLeft64((lane^binary.LittleEndian.Uint64(word))*oddMultiplier, 29) * oddMultiplier
}

// mix lets every bit affect every other.
func mix(word uint64) uint64 {
	for range 3 {
		word = (word ^ word>>32) * oddMultiplier
	}
	return word ^ word>>29
}
