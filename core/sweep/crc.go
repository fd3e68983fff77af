package sweep

import (
	"encoding/binary"
	"hash/crc32"
	"runtime"

	"github.com/tfloupe/tfloupe/core/internal/table"
)

// The Castagnoli polynomial divides x⁵²⁷⁵ + x⁴⁵⁰⁸ + x²⁷⁵¹ + 1, and so the eighth power of that.
// A byte can thus be cleared, and XORed into the bytes this far after it, without changing the CRC.
const (
	near   = 5275 - 4508
	middle = 5275 - 2751
	far    = 5275

	minFolded = 8 * far // below this, the table is as fast
)

// consumeCRC returns the CRC-32C of data, which it may overwrite, and bytes that depend on all of data, so that a hash can take them in its place.
func consumeCRC(data []byte) (crc uint32, remainder []byte) {
	if runtime.GOARCH == "wasm" && len(data) >= minFolded {
		return foldCRC(data), data[len(data)-far:]
	}
	return crc32.Checksum(data, table.Castagnoli), data
}

// foldCRC moves all of data into its last bytes with XORs of whole words, and leaves only those
// to the table. Without a CRC instruction, that is several times faster.
func foldCRC(data []byte) uint32 {
	binary.LittleEndian.PutUint32(data, ^binary.LittleEndian.Uint32(data)) // the CRC starts as all ones
	tail := len(data) - far
	foldEdge(data, near, far, tail)
	at := far
	for le := binary.LittleEndian; at+32 <= tail; at += 32 {
		// Written out, because calls and jumps back are costly in Go's WebAssembly.
		window := (*[far + 32]byte)(data[at-far:])
		to, a, b, c := window[far:], window[far-near:], window[far-middle:], window[:]
		le.PutUint64(to[0:], le.Uint64(to[0:])^le.Uint64(a[0:])^le.Uint64(b[0:])^le.Uint64(c[0:]))
		le.PutUint64(to[8:], le.Uint64(to[8:])^le.Uint64(a[8:])^le.Uint64(b[8:])^le.Uint64(c[8:]))
		le.PutUint64(to[16:], le.Uint64(to[16:])^le.Uint64(a[16:])^le.Uint64(b[16:])^le.Uint64(c[16:]))
		le.PutUint64(to[24:], le.Uint64(to[24:])^le.Uint64(a[24:])^le.Uint64(b[24:])^le.Uint64(c[24:]))
	}
	foldEdge(data, at, len(data), tail)
	return crc32.Update(^uint32(0), table.Castagnoli, data[tail:])
}

// foldEdge folds into a range for which some sources lie before the data or in its tail.
func foldEdge(data []byte, from, to, tail int) {
	// Within a step of near bytes, no byte depends on another.
	for ; from < to; from += near {
		for _, distance := range [...]int{near, middle, far} {
			for at := max(from, distance); at < min(from+near, to, tail+distance); at++ {
				data[at] ^= data[at-distance]
			}
		}
	}
}

// shiftCRC returns the share that a piece's CRC has in the CRC of a whole that goes on for the
// given number of bytes after it. The shares of all pieces XOR to the whole's CRC.
func shiftCRC(crc uint32, bytesAfter int64) uint32 {
	const x8 = 1 << (31 - 8) // x⁰ is the top bit
	for power := uint32(x8); bytesAfter > 0; bytesAfter >>= 1 {
		if bytesAfter&1 != 0 {
			crc = multiply(crc, power)
		}
		power = multiply(power, power)
	}
	return crc
}

// multiply multiplies two polynomials modulo Castagnoli's.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.Castagnoli*(b&1)
	}
	return product
}
