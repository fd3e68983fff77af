// Package tabletest writes tables for tests, with right checksums around any contents.
package tabletest

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/tfloupe/tfloupe/core/internal/table"
)

// A Block is stored as it is.
type Block struct {
	Data        []byte
	Compression byte
	LastKey     string
}

// Entries is a plain block of alternating keys and values.
func Entries(pairs ...string) (block Block) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		key, value := pairs[0], pairs[1]
		block.Data = binary.AppendUvarint(binary.AppendUvarint(append(block.Data, 0), uint64(len(key))), uint64(len(value)))
		block.Data, block.LastKey = append(block.Data, key+value...), key
	}
	block.Data = append(block.Data, 0, 0, 0, 0, 1, 0, 0, 0)
	return block
}

// File is a table of the blocks.
func File(blocks ...Block) (file []byte) {
	add := func(block Block) (handle string) {
		start := len(file)
		file = append(append(file, block.Data...), block.Compression)
		file = binary.LittleEndian.AppendUint32(file, table.Mask(crc32.Checksum(file[start:], table.Castagnoli)))
		return string(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(start)), uint64(len(block.Data))))
	}
	var index []string
	for _, block := range blocks {
		index = append(index, block.LastKey, add(block))
	}
	footer := make([]byte, 40)
	copy(footer, add(Entries())+add(Entries(index...)))
	return append(append(file, footer...), table.Magic...)
}
