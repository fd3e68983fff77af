package vhlo

import "math/bits"

const cutShort = Damage("is cut short")

// A cursor reads a part of the module. After the first error of any cursor, all read zeros.
type cursor struct {
	data []byte
	err  *error
}

func (c *cursor) fail(err error) {
	if c.data = nil; *c.err == nil {
		*c.err = err
	}
}

func (c *cursor) more() bool { return len(c.data) > 0 && *c.err == nil }

func (c *cursor) take(size uint64) (taken []byte) {
	if size > uint64(len(c.data)) || *c.err != nil {
		c.fail(cutShort)
		return nil
	}
	taken, c.data = c.data[:size], c.data[size:]
	return taken
}

func (c *cursor) part(size uint64) *cursor { return &cursor{c.take(size), c.err} }

func (c *cursor) byte() byte { return byte(littleEndian(c.take(1))) }

func littleEndian(data []byte) (number uint64) {
	for i, b := range data {
		number |= uint64(b) << (8 * i)
	}
	return number
}

// uint reads MLIR's varint, whose first byte has a trailing zero bit for each byte that follows.
func (c *cursor) uint() uint64 {
	first := c.byte()
	following := bits.TrailingZeros8(first)
	rest := littleEndian(c.take(uint64(following)))
	if first == 0 {
		return rest
	}
	return (rest<<8 | uint64(first)) >> (following + 1)
}

func (c *cursor) int() int64 {
	zigzag := c.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (c *cursor) flagged() (number uint64, flag bool) {
	number = c.uint()
	return number >> 1, number&1 == 1
}

// bounded refuses a count of things that the remaining bytes cannot hold.
func (c *cursor) bounded(count uint64) int {
	if count > uint64(len(c.data)) {
		c.fail(cutShort)
		return 0
	}
	return int(count)
}

// times calls read so often, or until the first error.
func (c *cursor) times(count uint64, read func()) {
	for left := c.bounded(count); left > 0 && *c.err == nil; left-- {
		read()
	}
}

// list reads a count, and then so many items.
func (c *cursor) list(read func()) { c.times(c.uint(), read) }

// has reports whether an index lies in a table, and fails if not.
func (c *cursor) has(index uint64, size int) bool {
	if index >= uint64(size) {
		c.fail(Damage("refers to an entry that it does not have"))
	}
	return *c.err == nil
}
