// Package wire reads binary protobuf lazily: large fields stay in the file until someone asks for them.
package wire

import (
	"bytes"
	"errors"
	"io"
	"sort"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
)

const (
	// Fields up to this size are loaded with their surroundings; larger ones are skipped.
	eagerSize = 16 << 10
	// Each read that continues the last one doubles, since a browser pays by the read.
	maxWindow = 2 << 20
)

// A Message is a range of a file that holds a message, or any other length-delimited field.
// The zero Message is empty.
type Message struct {
	file         *source
	offset, size int64
	data         []byte // nil unless the whole range is in memory
}

// Open returns the message that fills a file. It reads nothing.
func Open(name string, file io.ReaderAt, size int64) Message {
	return Within(name, file, 0, size)
}

// FromBytes returns the message in data, which must never change afterwards.
func FromBytes(name string, data []byte) Message {
	message := Embedded(name, 0, data)
	message.file.size = message.size
	return message
}

// Embedded is FromBytes for data that came from the given offset of a larger file.
func Embedded(name string, offset int64, data []byte) Message {
	file := &source{name: name, size: -1, windows: []window{{offset, data}}}
	return Message{file: file, offset: offset, size: int64(len(data)), data: data}
}

// Refill gives a message from Embedded other data, which is cheaper than making another.
// Nothing that was read from it before may be read further.
func (m Message) Refill(data []byte) Message {
	m.file.windows[0].data, m.data, m.size = data, data, int64(len(data))
	return m
}

// Within returns the message in a range of a file. It reads nothing.
func Within(name string, file io.ReaderAt, offset, size int64) Message {
	return Message{file: &source{name: name, reader: file, size: offset + size}, offset: offset, size: size}
}

// File is the name of the file that holds the message.
func (m Message) File() string {
	if m.file == nil {
		return ""
	}
	return m.file.name
}

// Size is the length of the message in bytes.
func (m Message) Size() int64 { return m.size }

// Offset is where the message starts in its file.
func (m Message) Offset() int64 { return m.offset }

// Section reads the message's bytes without keeping them in memory.
func (m Message) Section() *io.SectionReader {
	if m.data != nil || m.size == 0 {
		return io.NewSectionReader(bytes.NewReader(m.data), 0, m.size)
	}
	return io.NewSectionReader(m.file.reader, m.offset, m.size)
}

// Bytes returns the whole message, which the caller must not change.
func (m Message) Bytes() ([]byte, error) {
	if m.data != nil || m.size == 0 {
		return m.data, nil
	}
	data := make([]byte, m.size)
	return data, m.file.read(data, m.offset)
}

// A source keeps the parts of a file that were read, so that decoded strings can point into them.
type source struct {
	name   string
	reader io.ReaderAt // nil if one window holds everything
	size   int64       // -1 if the file goes on beyond the message

	mutex    sync.Mutex
	windows  []window // by ascending offset
	lastEnd  int64
	lastSize int64
}

type window struct {
	offset int64
	data   []byte
}

// load returns at least n bytes from offset on, and whatever follows them in memory.
func (s *source) load(offset, n int64) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	next := sort.Search(len(s.windows), func(i int) bool { return s.windows[i].offset > offset })
	if next > 0 {
		if w := s.windows[next-1]; offset+n <= w.offset+int64(len(w.data)) {
			return w.data[offset-w.offset:], nil
		}
	}
	size := int64(2 * eagerSize)
	if offset <= s.lastEnd && offset >= s.lastEnd-s.lastSize {
		size = max(size, min(2*s.lastSize, maxWindow))
	}
	data := make([]byte, min(max(size, n), s.size-offset))
	if err := s.read(data, offset); err != nil {
		return nil, err
	}
	s.lastEnd, s.lastSize = offset+int64(len(data)), size
	s.windows = append(s.windows, window{})
	copy(s.windows[next+1:], s.windows[next:])
	s.windows[next] = window{offset, data}
	return data, nil
}

func (s *source) read(data []byte, offset int64) error {
	n, err := s.reader.ReadAt(data, offset)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return fault.CutOff(s.name, offset+int64(n), uint64(s.size))
	}
	return err
}
