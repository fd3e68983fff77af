// Package table reads the sorted table, in LevelDB's layout, that checkpoints are stored in.
package table

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"sort"

	"github.com/golang/snappy"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

// Magic ends every table.
const Magic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb"

const (
	footerSize  = 48
	trailerSize = 5 // after each block: its compression and its checksum
	plain       = 0
	compressed  = 1
	// Snappy's densest instruction makes 64 bytes from 3.
	maxSnappyRatio = 22
)

// Castagnoli is the polynomial of every checksum in a checkpoint.
var Castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Mask turns a CRC into the form in which it is stored.
func Mask(crc uint32) uint32 { return bits.RotateLeft32(crc, -15) + 0xa282ead8 }

// A Table has read its list of blocks, and reads the blocks on request.
type Table struct {
	File   *files.File
	Blocks []Block
}

// A Block is a range of the file that holds entries.
type Block struct {
	Offset, Size int64  // without the trailer
	lastKey      string // no key in the block is greater, and every later one is
}

// Open reads the footer and the list of blocks.
func Open(file *files.File) (*Table, error) {
	footer, err := file.Read(max(0, file.Size-footerSize), min(file.Size, footerSize))
	if err != nil {
		return nil, err
	}
	if len(footer) < footerSize || string(footer[footerSize-len(Magic):]) != Magic {
		return nil, &fault.Error{
			Kind: fault.Truncated, File: file.Name, Offset: file.Size,
			Problem: "does not end as a checkpoint's table does",
			Detail:  "It is cut off, or it is another kind of file.",
			Advice:  "Copy or download it again.",
		}
	}
	t := &Table{File: file}
	_, rest, _ := t.handle(footer)
	index, _, ok := t.handle(rest)
	if !ok {
		return nil, fault.DamagedAt(file.Name, file.Size-footerSize, "its footer points outside the file")
	}
	var end int64
	inOrder := true
	err = t.Each(index, func(key string, value []byte) {
		// Blocks that overlapped would let a small file claim any number of entries.
		block, _, ok := t.handle(value)
		if inOrder = inOrder && ok && block.Offset >= end; inOrder {
			block.lastKey, end = key, block.Offset+block.Size
			t.Blocks = append(t.Blocks, block)
		}
	})
	if err == nil && !inOrder {
		err = fault.DamagedAt(file.Name, index.Offset, "its blocks overlap or lie outside the file")
	}
	return t, err
}

func (t *Table) handle(data []byte) (block Block, rest []byte, ok bool) {
	offset, n := binary.Uvarint(data)
	size, m := binary.Uvarint(data[max(n, 0):])
	room := uint64(t.File.Size - trailerSize)
	if n <= 0 || m <= 0 {
		return Block{}, nil, false
	}
	return Block{Offset: int64(offset), Size: int64(size)}, data[n+m:], offset <= room && size <= room-offset
}

// BlockFor returns the only block that can hold the key.
func (t *Table) BlockFor(key string) (Block, bool) {
	i := sort.Search(len(t.Blocks), func(i int) bool { return t.Blocks[i].lastKey >= key })
	if i == len(t.Blocks) {
		return Block{}, false
	}
	return t.Blocks[i], true
}

// contents reads a block, checks it and decompresses it.
func (t *Table) contents(block Block) ([]byte, error) {
	stored, err := t.File.Read(block.Offset, block.Size+trailerSize)
	if err != nil {
		return nil, err
	}
	data, trailer := stored[:block.Size], stored[block.Size:]
	if Mask(crc32.Checksum(stored[:block.Size+1], Castagnoli)) != binary.LittleEndian.Uint32(trailer[1:]) {
		return nil, t.damaged(block, "a block's checksum is wrong")
	}
	switch trailer[0] {
	case plain:
		return data, nil
	case compressed:
		if size, err := snappy.DecodedLen(data); err != nil || size/maxSnappyRatio > len(data) {
			return nil, t.damaged(block, "a compressed block claims more than it can hold")
		}
		if data, err = snappy.Decode(nil, data); err != nil {
			return nil, t.damaged(block, "a compressed block does not unpack")
		}
		return data, nil
	}
	return nil, t.damaged(block, "a block has an unknown compression")
}

func (t *Table) damaged(block Block, cause string) error {
	return fault.DamagedAt(t.File.Name, block.Offset, cause)
}
