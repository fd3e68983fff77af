package freeze

import (
	"context"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A message is protobuf whose size is known before its long runs of bytes have been read.
type message struct {
	parts []part
	tail  []byte // after the parts
	size  int64
	err   *error // the first failure to read what is copied
}

// A part is some bytes, and then a run that is read when it is written.
type part struct {
	head []byte
	run
}

type run struct {
	size int64
	data io.ReaderAt
	// newCheck, which may be nil, starts a check of the chunks in order.
	newCheck func() func(chunk []byte, offset int64) error
}

// reader fills chunks, which must be asked for in order.
func (r run) reader() func(chunk []byte, offset int64) error {
	check := func([]byte, int64) error { return nil }
	if r.newCheck != nil {
		check = r.newCheck()
	}
	return func(chunk []byte, offset int64) error {
		if err := tensor.ReadFull(r.data, chunk, offset); err != nil {
			return err
		}
		return check(chunk, offset)
	}
}

// A composer starts messages, and keeps the first error met in any of them.
type composer struct{ err error }

func (c *composer) message() *message { return &message{err: &c.err} }

func (m *message) raw(data []byte) *message {
	m.tail, m.size = append(m.tail, data...), m.size+int64(len(data))
	return m
}

func (m *message) header(number int, wireType protowire.Type, value uint64) *message {
	var room [2 * 10]byte
	return m.raw(protowire.AppendVarint(protowire.AppendTag(room[:0], protowire.Number(number), wireType), value))
}

func (m *message) number(number int, value int64) *message {
	return m.header(number, protowire.VarintType, uint64(value))
}

func (m *message) text(number int, text string) *message {
	m.header(number, protowire.BytesType, uint64(len(text)))
	m.tail, m.size = append(m.tail, text...), m.size+int64(len(text))
	return m
}

func (m *message) later(r run) *message {
	m.parts, m.tail, m.size = append(m.parts, part{m.tail, r}), nil, m.size+r.size
	return m
}

// copy adds bytes of the model as they are.
func (m *message) copy(stored wire.Message) *message {
	const maxHeld = 4 << 10
	if stored.Size() > maxHeld {
		return m.later(run{size: stored.Size(), data: stored.Section()})
	}
	data, err := stored.Bytes()
	if err != nil && *m.err == nil {
		*m.err = err
	}
	return m.raw(data)
}

func (m *message) nested(number int, inner *message) *message {
	m.header(number, protowire.BytesType, uint64(inner.size))
	for _, part := range inner.parts {
		m.raw(part.head).later(part.run)
	}
	return m.raw(inner.tail)
}

// copyFields adds the fields of a stored message that keep accepts.
func (m *message) copyFields(stored wire.Message, keep func(field *wire.Reader) bool) {
	for r := stored.Read(m.err); r.Next(); {
		if keep(&r) {
			m.copy(r.Field())
		}
	}
}

func (m *message) write(ctx context.Context, w io.Writer) error {
	meter := progress.Start(ctx, "Writing the graph", m.size)
	emit := func(data []byte) error {
		if _, err := w.Write(data); err != nil {
			return err
		}
		return meter.Add(int64(len(data)))
	}
	buffer := make([]byte, min(m.size, 1<<20))
	for _, part := range m.parts {
		if err := emit(part.head); err != nil {
			return err
		}
		for read, done := part.reader(), int64(0); done < part.size; {
			chunk := buffer[:min(int64(len(buffer)), part.size-done)]
			err := read(chunk, done)
			if done += int64(len(chunk)); err == nil {
				err = emit(chunk)
			}
			if err != nil {
				return err
			}
		}
	}
	return emit(m.tail)
}
