package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is CRC-32C as TensorFlow stores it.
func checksum(data []byte) uint32 {
	sum := crc32.Checksum(data, castagnoli)
	return (sum>>15 | sum<<17) + 0xa282ead8
}

// writeCheckpoint writes a V2 checkpoint of square float32 tensors.
func writeCheckpoint(folder string, keys int, side int64) error {
	shard, err := os.Create(filepath.Join(folder, "ckpt.data-00000-of-00001"))
	if err != nil {
		return err
	}
	data := bufio.NewWriter(shard) // Flush reports any write's error
	values := randomFloats(rand.New(rand.NewPCG(7, 7)), side*side)
	size, sum := int64(len(values)), checksum(values)

	var index table
	index.add("", message{}.number(1, 1).bytes(3, message{}.number(1, 1))) // one shard, version 1
	for i := range keys {
		_, _ = data.Write(values)
		entry := message{}.number(1, float32Type).bytes(2, shapeOf(side, side)).number(4, int64(i)*size).number(5, size).fixed32(6, sum)
		index.add(fmt.Sprintf("model/stage_%03d/block_%d/dense_%02d/kernel", i/1000, i/100%10, i%100), entry)
	}
	return errors.Join(data.Flush(), shard.Close(), os.WriteFile(filepath.Join(folder, "ckpt.index"), index.finish(), 0o644))
}

// A table is a checkpoint's index being written. Keys are added in order.
type table struct {
	file, block, blockIndex []byte
	lastKey                 string
}

func appendEntry(block []byte, key string, value []byte) []byte {
	block = binary.AppendUvarint(binary.AppendUvarint(append(block, 0), uint64(len(key))), uint64(len(value)))
	return append(append(block, key...), value...)
}

func (t *table) add(key string, value []byte) {
	const blockSize = 256 << 10
	if len(t.block) > blockSize {
		t.endBlock()
	}
	t.block, t.lastKey = appendEntry(t.block, key, value), key
}

func (t *table) endBlock() {
	t.blockIndex, t.block = appendEntry(t.blockIndex, t.lastKey, t.write(t.block)), nil
}

// write appends a block to the file, uncompressed and with one restart point, and returns where it lies.
func (t *table) write(block []byte) (handle []byte) {
	block = append(block, 0, 0, 0, 0, 1, 0, 0, 0)
	handle = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(t.file))), uint64(len(block)))
	block = append(block, 0)
	t.file = binary.LittleEndian.AppendUint32(append(t.file, block...), checksum(block))
	return handle
}

func (t *table) finish() []byte {
	const magic = 0xdb4775248b80fb57
	t.endBlock()
	footer := make([]byte, 40)
	copy(footer, append(t.write(nil), t.write(t.blockIndex)...))
	return binary.LittleEndian.AppendUint64(append(t.file, footer...), magic)
}
