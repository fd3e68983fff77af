package sweep

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A reader is one worker's room for checking batches.
type reader struct {
	ctx    context.Context
	meter  *progress.Meter
	source *checkpoint.Checkpoint

	batch    []piece
	buffer   []byte
	inMemory bytes.Reader
	frames   *bufio.Reader
	lengths  []byte

	lastBlock   checkpoint.Part // V1 tensors share blocks, which need checking only once
	blockIntact bool
}

// readBatch fills in the batch's findings, and returns how many of its bytes it has not counted
// on the meter. It fails only if it was cancelled on the way.
func (r *reader) readBatch() (uncounted int64, err error) {
	first, last := &r.batch[0], &r.batch[len(r.batch)-1]
	if first.isStreamed() {
		return r.stream(first)
	}
	data := r.room(last.end() - first.start())
	failure := tensor.ReadFull(first.task.part.Shard.Data, data, first.start())
	for i := range r.batch {
		p := &r.batch[i]
		uncounted += p.size
		if p.failure = failure; failure == nil {
			r.check(p, data[p.start()-first.start():][:p.size])
		}
	}
	return uncounted, nil
}

func (r *reader) room(size int64) []byte {
	r.buffer = slices.Grow(r.buffer[:0], int(size))
	return r.buffer[:size]
}

func (r *reader) check(p *piece, data []byte) {
	t := p.task
	if t.layout == framed {
		r.inMemory.Reset(data)
		r.checkFrames(p, &r.inMemory)
		return
	}
	width := t.entry.DType.Size()
	if width > 0 {
		p.content = contentOf(data, width, p.offset, t.wantDigest)
		r.swapIfNeeded(data, t.entry.DType)
		p.nonFinite.Add(t.entry.DType.CountNonFinite(data), p.offset/int64(width))
		r.swapIfNeeded(data, t.entry.DType)
	}
	p.crc = shiftCRC(consumeCRC(data), t.size-p.offset-p.size)
}

func (r *reader) swapIfNeeded(data []byte, dtype tensor.DType) {
	if !r.source.BigEndian {
		return
	}
	width := dtype.Size()
	if dtype.Class() == tensor.ClassComplex {
		width /= 2
	}
	for number := range slices.Chunk(data, width) {
		slices.Reverse(number)
	}
}

// stream checks a piece that is too large for the buffer, or is not stored as plain bytes.
func (r *reader) stream(p *piece) (uncounted int64, err error) {
	part := p.task.part
	if p.task.layout == inRecord {
		p.failure = r.checkRecord(p)
		return p.size, r.ctx.Err()
	}
	metered := meteredReader{Reader: io.NewSectionReader(part.Shard.Data, part.Offset, part.Size), meter: r.meter}
	r.checkFrames(p, &metered)
	return p.size - metered.count, r.ctx.Err()
}

type meteredReader struct {
	io.Reader
	meter *progress.Meter
	count int64
}

func (m *meteredReader) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	m.count += int64(n)
	if stop := m.meter.Add(int64(n)); stop != nil {
		return n, stop
	}
	return n, err
}

// checkRecord checks a V1 tensor, which has no checksum but that of its table block.
func (r *reader) checkRecord(p *piece) error {
	t := p.task
	if t.part.Shard != r.lastBlock.Shard || t.part.Offset != r.lastBlock.Offset {
		intact, err := r.checkBlock(t.part)
		if err != nil {
			return err
		}
		r.lastBlock, r.blockIntact = *t.part, intact
	}
	if p.garbled = !r.blockIntact; p.garbled {
		return nil
	}
	values, err := r.source.PartTensor(t.entry, t.part)
	if err != nil || values.Data == nil {
		return err
	}
	width := t.entry.DType.Size()
	return r.eachChunk(values.Data, 0, t.size, func(data []byte, offset int64) {
		p.content.add(contentOf(data, width, offset, t.wantDigest))
		p.nonFinite.Add(t.entry.DType.CountNonFinite(data), offset/int64(width))
	})
}

func (r *reader) checkBlock(block *checkpoint.Part) (intact bool, err error) {
	checked := block.Size + 1 // with the byte that names its compression
	var crc uint32
	err = r.eachChunk(block.Shard.Data, block.Offset, checked, func(data []byte, _ int64) {
		crc = crc32.Update(crc, table.Castagnoli, data)
	})
	if err != nil {
		return false, err
	}
	stored := r.room(4)
	err = tensor.ReadFull(block.Shard.Data, stored, block.Offset+checked)
	return table.Mask(crc) == binary.LittleEndian.Uint32(stored), err
}

// eachChunk reads size bytes from start on, giving each chunk's offset from there.
func (r *reader) eachChunk(source io.ReaderAt, start, size int64, visit func(data []byte, offset int64)) error {
	for offset := int64(0); offset < size; offset += pieceSize {
		data := r.room(min(pieceSize, size-offset))
		if err := tensor.ReadFull(source, data, start+offset); err != nil {
			return err
		}
		visit(data, offset)
		if err := r.meter.Add(0); err != nil {
			return err
		}
	}
	return nil
}
