// Package wire reads binary protobuf lazily: large fields stay in the file until someone asks for them.
package wire

import (
	"bytes"
	"io"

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

// Derived is FromBytes for data that was converted or unpacked from a part of a file.
// Its faults name no offset, since the file has none that matches.
func Derived(name string, data []byte) Message {
	message := Embedded(name, 0, data)
	message.file.isDerived = true
	return message
}

// Refill gives a message from Embedded other data, which is cheaper than making another.
// Nothing that was read from it before may be read further.
func (m Message) Refill(data []byte) Message {
	m.file.windows[0].data, m.data, m.size = data, data, int64(len(data))
	return m
}

// Within returns the message in a range of a file. It reads nothing.
func Within(name string, file io.ReaderAt, offset, size int64) Message {
	return Message{file: &source{name: name, reader: file, start: offset, size: offset + size}, offset: offset, size: size}
}

// Outermost is the message that this one was read from: usually the whole file.
func (m Message) Outermost() Message {
	switch {
	case m.file == nil:
		return m
	case m.file.reader == nil:
		all := m.file.windows[0]
		return Message{file: m.file, offset: all.offset, size: int64(len(all.data)), data: all.data}
	}
	return Message{file: m.file, offset: m.file.start, size: m.file.size - m.file.start}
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

// Damaged reports that the message makes no sense. The cause is a lower-case phrase.
func (m Message) Damaged(cause string) *fault.Error { return m.file.damaged(m.offset, cause) }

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
