package hdf5

import (
	"sync"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A valueSource is what the datasets of one file share. It keeps the latest chunks of them all, so
// that memory does not grow with the file.
type valueSource struct {
	file *reader // only ever asked for fresh ones

	mutex    sync.Mutex
	unpacked map[chunkKey][]byte
	order    []chunkKey // the oldest first
	bytes    int64
}

type chunkKey struct {
	dataset *chunked
	number  int64 // in row-major order
}

type storedChunk struct{ address, size, skippedFilters uint64 }

// chunked reads a dataset that is stored as a grid of equal boxes.
type chunked struct {
	source      *valueSource
	shape, box  tensor.Shape
	elementSize int64
	boxSize     int64
	rowSize     int64 // of all the boxes that share their place on the first axis
	filters     []int
	fill        filler
	index       func() (map[int64]storedChunk, error)
}

func (w *walk) newChunked(d *Dataset, address uint64, layout, pipeline block, fill filler) (*chunked, error) {
	c := &chunked{source: w.values, shape: d.Shape, box: make(tensor.Shape, len(d.Shape)), elementSize: d.ElementSize, fill: fill}
	boxSize, boxesInRow := float64(d.ElementSize), 1.0
	for axis := range c.box {
		if c.box[axis] = int64(layout.u32(11 + 4*axis)); c.box[axis] > 0 && axis > 0 {
			boxesInRow *= float64(max(1, c.boxesAlong(axis)))
		}
		boxSize *= float64(c.box[axis])
	}
	if len(c.box) == 0 || layout.u8(2) != len(c.box)+1 || boxSize == 0 {
		return nil, w.damaged(address, "a dataset's chunks do not fit its shape")
	}
	if boxSize*boxesInRow > maxChunkRow {
		return nil, w.tooLarge("has a dataset in which one row touches more than 256 MiB of chunks")
	}
	c.boxSize, c.rowSize = int64(boxSize), int64(boxSize*boxesInRow)
	tree := layout.u64(3)
	c.index = sync.OnceValues(func() (map[int64]storedChunk, error) { return c.readIndex(tree) })
	var err error
	c.filters, err = w.decodeFilters(pipeline)
	return c, err
}

func (c *chunked) boxesAlong(axis int) int64 { return (c.shape[axis] + c.box[axis] - 1) / c.box[axis] }

func (c *chunked) readIndex(tree uint64) (map[int64]storedChunk, error) {
	index := map[int64]storedChunk{}
	if tree == nowhere {
		return index, nil
	}
	return index, c.source.file.fresh().leaves(tree, 8+8*(len(c.shape)+1), anyLevel, func(key block, address uint64) error {
		var number int64
		for axis, size := range c.shape {
			start := key.u64(8 + 8*axis)
			if start >= uint64(size) {
				return nil // left from before the dataset shrank
			}
			number = number*c.boxesAlong(axis) + int64(start)/c.box[axis]
		}
		index[number] = storedChunk{address, key.u32(0), key.u32(4)}
		return nil
	})
}

// ReadAt copies one run at a time: the part of a row that lies in one box.
func (c *chunked) ReadAt(data []byte, offset int64) (done int, err error) {
	for done < len(data) {
		at := offset + int64(done)
		rest, run := at/c.elementSize, int64(0)
		number, within := int64(0), at%c.elementSize
		numberStep, withinStep := int64(1), c.elementSize
		for axis := len(c.shape) - 1; axis >= 0; axis-- {
			position := rest % c.shape[axis]
			if rest /= c.shape[axis]; run == 0 {
				run = min(c.box[axis]-position%c.box[axis], c.shape[axis]-position)*c.elementSize - within
			}
			number, within = number+position/c.box[axis]*numberStep, within+position%c.box[axis]*withinStep
			numberStep, withinStep = numberStep*c.boxesAlong(axis), withinStep*c.box[axis]
		}
		box, err := c.source.chunk(chunkKey{c, number})
		if err != nil {
			return done, err
		}
		part := data[done:][:min(run, int64(len(data)-done))]
		if box == nil {
			_, _ = c.fill.ReadAt(part, at) // it never fails
		} else {
			copy(part, box[within:])
		}
		done += len(part)
	}
	return done, nil
}

// chunk is nil for one that was never written.
func (s *valueSource) chunk(key chunkKey) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if box, isKept := s.unpacked[key]; isKept {
		return box, nil
	}
	index, err := key.dataset.index()
	stored, exists := index[key.number]
	if err != nil || !exists {
		return nil, err
	}
	box, err := key.dataset.unpack(stored)
	if err != nil {
		return nil, err
	}
	for s.bytes > max(32<<20, 2*key.dataset.rowSize) {
		s.bytes -= int64(len(s.unpacked[s.order[0]]))
		delete(s.unpacked, s.order[0])
		s.order = s.order[1:]
	}
	if s.unpacked == nil {
		s.unpacked = map[chunkKey][]byte{}
	}
	s.unpacked[key], s.order, s.bytes = box, append(s.order, key), s.bytes+int64(len(box))
	return box, nil
}
