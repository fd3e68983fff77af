package tensor

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// markEvery is how many strings lie between two remembered positions.
const markEvery = 256

// packedStrings reads strings stored as all their lengths, a gap, and then all their bytes.
type packedStrings struct {
	source  *io.SectionReader
	count   int64
	gap     int64
	damaged error

	mutex     sync.Mutex
	marks     []stringMark
	textStart int64
}

type stringMark struct{ lengthOffset, textOffset int64 }

// PackedStrings reads count strings stored as varint lengths, gap other bytes, and their text.
// If the lengths do not fit the source, reading fails with the given error. It is for this module only.
func PackedStrings(source *io.SectionReader, count, gap int64, damaged error) StringReader {
	return &packedStrings{source: source, count: count, gap: gap, damaged: damaged}
}

func (p *packedStrings) ReadStrings(values []Value, first, limit int64) error {
	if err := p.index(); err != nil {
		return err
	}
	mark := p.marks[first/markEvery]
	lengths := buffered(p.source, mark.lengthOffset, p.textStart)
	offset := p.textStart + mark.textOffset
	text := textReader{source: p.source}
	for i := first / markEvery * markEvery; i < first+int64(len(values)); i++ {
		length, err := binary.ReadUvarint(lengths)
		if err != nil {
			return err
		}
		size := int64(length)
		if i >= first {
			if values[i-first], err = text.read(offset, size, limit); err != nil {
				return err
			}
		}
		offset += size
	}
	return nil
}

func buffered(source io.ReaderAt, from, to int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(source, from, to-from), int(min(to-from, 32<<10)))
}

// A textReader reads strings that follow each other in its source.
type textReader struct {
	source *io.SectionReader
	ahead  *bufio.Reader
}

func (t *textReader) read(offset, size, limit int64) (Value, error) {
	if t.ahead == nil {
		t.ahead = buffered(t.source, offset, t.source.Size())
	}
	start := make([]byte, min(size, limit))
	_, err := io.ReadFull(t.ahead, start)
	if rest := size - int64(len(start)); rest > int64(t.ahead.Size()) {
		t.ahead = nil // starting anew costs less than reading through
	} else if err == nil {
		_, err = t.ahead.Discard(int(rest))
	}
	return stringValue(string(start), size), err
}

// index reads the lengths once, since the text starts only where they end.
func (p *packedStrings) index() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.marks != nil {
		return nil
	}
	size := p.source.Size()
	lengths := buffered(p.source, 0, size)
	var marks []stringMark
	var at stringMark
	for i := range p.count {
		if i%markEvery == 0 {
			marks = append(marks, at)
		}
		ahead, err := lengths.Peek(binary.MaxVarintLen64)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		length, width := binary.Uvarint(ahead)
		if width <= 0 || length > uint64(size-at.textOffset) {
			return p.damaged
		}
		_, _ = lengths.Discard(width) // they were just peeked
		at.lengthOffset += int64(width)
		at.textOffset += int64(length)
	}
	if at.lengthOffset+p.gap+at.textOffset != size {
		return p.damaged
	}
	p.marks, p.textStart = marks, at.lengthOffset+p.gap
	return nil
}
