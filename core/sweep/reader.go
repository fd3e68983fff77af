package sweep

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A reader is one worker's room for checking batches.
type reader struct {
	ctx   context.Context
	meter *progress.Meter

	batch    []piece
	buffer   []byte
	inMemory bytes.Reader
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
		p.verify(t.part, &r.inMemory)
		return
	}
	width := t.weight.DType.Size()
	if width > 0 {
		p.content = contentOf(data, width, p.offset, false)
		p.nonFinite.Add(t.weight.DType.CountNonFinite(data), p.offset/int64(width))
	}
	if t.hasCRC() {
		p.crc, data = consumeCRC(data)
		p.crc = shiftCRC(p.crc, t.size-p.offset-p.size)
	}
	if t.wantDigest {
		p.content.digest = digest(data, uint64(p.offset))
	}
}

// verify reports whether the piece is still without fault.
func (p *piece) verify(part *weights.Part, stored io.Reader) bool {
	intact, err := p.task.weight.Storage.Verify(p.task.weight.Entry, part, stored)
	p.garbled, p.failure = !intact && err == nil, err
	return intact && err == nil
}

// stream checks a piece that is too large for the buffer, or is not stored as plain bytes.
func (r *reader) stream(p *piece) (uncounted int64, err error) {
	counter := &counter{meter: r.meter, left: p.size}
	if p.task.layout == framed {
		p.verify(p.task.part, meteredReader{rangeOf(p.task.part), counter})
	} else {
		r.checkEncoded(p, counter)
	}
	return counter.left, r.ctx.Err()
}

func rangeOf(part *weights.Part) io.Reader {
	return io.NewSectionReader(part.Shard.Data, part.Offset, part.Size)
}

func (r *reader) checkEncoded(p *piece, progress *counter) {
	w := p.task.weight
	for i := 0; w.HasChecksum() && i < len(w.Parts); i++ {
		if !p.verify(&w.Parts[i], meteredReader{rangeOf(&w.Parts[i]), &counter{meter: r.meter}}) {
			return
		}
	}
	values, err := w.Tensor()
	if p.failure = err; err != nil || values.Data == nil {
		return
	}
	width, stored := int64(w.DType.Size()), min(values.StoredLen(), values.Len())
	var last tensor.NonFinite
	p.failure = r.eachChunk(values.Data, stored*width, progress, func(data []byte, offset int64) {
		p.content.add(contentOf(data, int(width), offset, p.task.wantDigest))
		p.nonFinite.Add(w.DType.CountNonFinite(data), offset/width)
		last = w.DType.CountNonFinite(data[int64(len(data))-width:])
	})
	repeats := values.Len() - stored
	p.nonFinite.Add(tensor.NonFinite{NaN: last.NaN * repeats, Inf: last.Inf * repeats}, stored)
}

// A counter reports bytes to a meter, up to those that a task was planned with.
type counter struct {
	meter *progress.Meter
	left  int64
}

func (c *counter) add(n int) error {
	counted := min(int64(n), c.left)
	c.left -= counted
	return c.meter.Add(counted)
}

type meteredReader struct {
	io.Reader
	*counter
}

func (m meteredReader) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	return n, cmp.Or(m.add(n), err)
}

// eachChunk reads the first size bytes of a source.
func (r *reader) eachChunk(source io.ReaderAt, size int64, progress *counter, visit func(data []byte, offset int64)) error {
	for offset := int64(0); offset < size; offset += pieceSize {
		data := r.room(min(pieceSize, size-offset))
		if err := tensor.ReadFull(source, data, offset); err != nil {
			return err
		}
		visit(data, offset)
		if err := progress.add(len(data)); err != nil {
			return err
		}
	}
	return nil
}
