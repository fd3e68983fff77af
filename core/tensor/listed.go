package tensor

import (
	"bufio"
	"encoding/binary"
	"io"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// listedStrings reads the strings of a TensorProto that is known to be well formed. It repeats the last one, and
// remembers where only a few of them lie, since a list of all would take many times the room of the file.
type listedStrings struct {
	source *io.SectionReader
	count  int64

	mutex sync.Mutex
	marks []int64 // the offset of every markEvery-th string's field, as far as they were read
}

func (l *listedStrings) ReadStrings(values []Value, first, limit int64) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.marks == nil {
		l.marks = []int64{0}
	}
	start := max(0, min(first, l.count-1))
	mark := min(start/markEvery, int64(len(l.marks)-1))
	fields := newFieldReader(l.source, l.marks[mark])
	value, filled := stringValue("", 0), 0
	for index := mark * markEvery; index < l.count && filled < len(values); index++ {
		if index == int64(len(l.marks))*markEvery {
			l.marks = append(l.marks, fields.offset)
		}
		wanted := limit
		if index < start {
			wanted = 0
		}
		var err error
		if value, err = fields.nextString(wanted); err != nil {
			return err
		}
		if index >= first {
			values[filled], filled = value, filled+1
		}
	}
	for ; filled < len(values); filled++ {
		values[filled] = value
	}
	return nil
}

// A fieldReader streams the fields of a message, without keeping what it has passed.
type fieldReader struct {
	source   *io.SectionReader
	buffered *bufio.Reader
	offset   int64
}

func newFieldReader(source *io.SectionReader, offset int64) *fieldReader {
	rest := source.Size() - offset
	return &fieldReader{source, bufio.NewReaderSize(io.NewSectionReader(source, offset, rest), int(min(rest, 32<<10))), offset}
}

func (f *fieldReader) ReadByte() (byte, error) {
	f.offset++
	return f.buffered.ReadByte()
}

func (f *fieldReader) skip(size int64) {
	if f.offset += size; size <= int64(f.buffered.Buffered()) {
		_, _ = f.buffered.Discard(int(size)) // they are in the buffer
	} else {
		f.buffered.Reset(io.NewSectionReader(f.source, f.offset, f.source.Size()-f.offset))
	}
}

// nextString passes over other fields, and keeps at most limit bytes.
func (f *fieldReader) nextString(limit int64) (Value, error) {
	for {
		tag, err := binary.ReadUvarint(f)
		number, wireType := protowire.DecodeTag(tag)
		var size uint64
		switch {
		case err != nil:
		case wireType == protowire.Fixed32Type:
			size = 4
		case wireType == protowire.Fixed64Type:
			size = 8
		case wireType == protowire.VarintType:
			_, err = binary.ReadUvarint(f)
		case wireType == protowire.BytesType:
			size, err = binary.ReadUvarint(f)
		}
		if err != nil || size > uint64(f.source.Size()-f.offset) { // the file has changed
			return Value{}, io.ErrUnexpectedEOF
		}
		if number != stringField || wireType != protowire.BytesType {
			f.skip(int64(size))
			continue
		}
		start := make([]byte, min(int64(size), limit))
		_, err = io.ReadFull(f.buffered, start)
		f.offset += int64(len(start))
		f.skip(int64(size) - int64(len(start)))
		return stringValue(string(start), int64(size)), err
	}
}
