package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// writeKerasWeights writes a .weights.h5 of up to 256 dense layers with square kernels.
// As in a real file, the structure lies in small pieces between the tensors.
func writeKerasWeights(folder string, layers int, side int64) error {
	file, err := os.Create(filepath.Join(folder, "model.weights.h5"))
	if err != nil {
		return err
	}
	w := &hdf5Writer{out: bufio.NewWriter(file)}
	w.add(make([]byte, len(superblock(0, 0))))
	values, members := randomFloats(rand.New(rand.NewPCG(7, 7)), side*side), map[string]uint64{}
	for i := range layers {
		binary.LittleEndian.PutUint32(values, math.Float32bits(float32(i))) // so that no two are the same
		vars := w.group(map[string]uint64{"0": w.dataset(values, side, side), "1": w.dataset(values[:4*side], side)})
		members[fmt.Sprintf("dense_%d", i)] = w.group(map[string]uint64{"vars": vars})
	}
	root := w.group(map[string]uint64{"layers": w.group(members)})
	err = w.out.Flush()
	_, headErr := file.WriteAt(superblock(root, w.size), 0)
	return errors.Join(err, headErr, file.Close())
}

const (
	nowhere        = uint64(math.MaxUint64)
	symbolsPerNode = 8
	nodesPerTree   = 32
)

// pack spells numbers in little-endian order, and strings as they are.
func pack(fields ...any) (data []byte) {
	for _, field := range fields {
		if text, isText := field.(string); isText {
			field = []byte(text)
		}
		data, _ = binary.Append(data, binary.LittleEndian, field) // each has a fixed size
	}
	return data
}

func padTo(data []byte, size int) []byte { return append(data, make([]byte, size-len(data))...) }

func superblock(root, end uint64) []byte {
	return pack("\x89HDF\r\n\x1a\n\x00\x00\x00\x00\x00\x08\x08\x00", uint16(symbolsPerNode/2), uint16(nodesPerTree/2), uint32(0),
		uint64(0), nowhere, end, nowhere, uint64(0), root, [24]byte{})
}

type hdf5Writer struct {
	out  *bufio.Writer // Flush reports any write's error
	size uint64
}

func (w *hdf5Writer) add(data []byte) (address uint64) {
	_, _ = w.out.Write(data)
	address, w.size = w.size, w.size+uint64(len(data))
	return address
}

func (w *hdf5Writer) header(messages map[uint16][]byte) uint64 {
	var body []byte
	for _, kind := range slices.Sorted(maps.Keys(messages)) {
		size := (len(messages[kind]) + 7) &^ 7
		body = append(body, pack(kind, uint16(size), uint32(0), padTo(messages[kind], size))...)
	}
	return w.add(pack("\x01\x00", uint16(len(messages)), uint32(1), uint64(len(body)), body))
}

func (w *hdf5Writer) dataset(values []byte, shape ...int64) uint64 {
	const dataspace, datatype, layout = 1, 3, 8
	return w.header(map[uint16][]byte{
		dataspace: pack(uint8(1), uint8(len(shape)), [6]byte{}, shape),
		datatype:  pack("\x11\x20\x1f\x00", uint32(4), uint16(0), uint16(32), "\x17\x08\x00\x17", uint32(127)), // float32
		layout:    pack("\x03\x01", w.add(values), uint64(len(values))),
	})
}

func (w *hdf5Writer) group(members map[string]uint64) uint64 {
	const symbolTable, noFreeBlock = 0x11, uint64(1)
	names, children, count := make([]byte, 8), pack(uint64(0)), uint16(0)
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(members)), symbolsPerNode) {
		node, last := pack("SNOD\x01\x00", uint16(len(batch))), uint64(0)
		for _, name := range batch {
			last, names = uint64(len(names)), append(names, padTo([]byte(name), len(name)&^7+8)...)
			node = append(node, pack(last, members[name], [24]byte{})...)
		}
		children, count = append(children, pack(w.add(padTo(node, 8+40*symbolsPerNode)), last)...), count+1
	}
	tree := w.add(padTo(pack("TREE\x00\x00", count, nowhere, nowhere, children), 32+16*nodesPerTree))
	heap := w.add(pack("HEAP\x00\x00\x00\x00", uint64(len(names)), noFreeBlock, w.add(names)))
	return w.header(map[uint16][]byte{symbolTable: pack(tree, heap)})
}
