package sniff

import (
	"bytes"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A Message is the start of what may be a protobuf. Almost anything parses as any message,
// so matching looks for names where each kind of file has them.
type Message []byte

// fields stops silently at nonsense, and cuts short a field that runs past the end.
func (m Message) fields() iter.Seq2[wire.Tag, Message] {
	return func(yield func(wire.Tag, Message) bool) {
		for rest := []byte(m); ; {
			number, wireType, n := protowire.ConsumeTag(rest)
			if n < 0 || !number.IsValid() || wireType == protowire.StartGroupType {
				return
			}
			rest = rest[n:]
			size := protowire.ConsumeFieldValue(number, wireType, rest)
			if length, n := protowire.ConsumeVarint(rest); wireType == protowire.BytesType && n > 0 {
				rest = rest[n:]
				size = int(min(length, uint64(len(rest))))
			}
			if size < 0 || !yield(wire.Tag(wireType)<<29|wire.Tag(number), rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Has reports whether some length-delimited field of that number passes the test.
func (m Message) Has(number wire.Tag, test func(Message) bool) bool {
	for tag, value := range m.fields() {
		if tag == wire.Bytes|number && test(value) {
			return true
		}
	}
	return false
}

// HasOnly reports whether there are fields, and all have one of the tags.
func (m Message) HasOnly(tags ...wire.Tag) (found bool) {
	for tag := range m.fields() {
		if found = slices.Contains(tags, tag); !found {
			break
		}
	}
	return found
}

// IsName reports whether a field holds printable text.
func IsName(m Message) bool {
	return len(m) > 0 && !slices.ContainsFunc(m, func(b byte) bool { return b < ' ' })
}

// IsOpName reports whether a field holds what could name an op.
func IsOpName(m Message) bool {
	return IsName(m) && (m[0]|0x20 >= 'a' && m[0]|0x20 <= 'z' || m[0] == '_') && !bytes.ContainsRune(m, ' ')
}
