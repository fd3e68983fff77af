package sniff

import (
	"bytes"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A message is the start of what may be a protobuf. Almost anything parses as any message,
// so the tests below look for names where each kind of file has them.
type message []byte

// fields stops silently at nonsense, and cuts short a field that runs past the end.
func (m message) fields() iter.Seq2[wire.Tag, message] {
	return func(yield func(wire.Tag, message) bool) {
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

// has reports whether some length-delimited field of that number passes the test.
func (m message) has(number wire.Tag, test func(message) bool) bool {
	for tag, value := range m.fields() {
		if tag == wire.Bytes|number && test(value) {
			return true
		}
	}
	return false
}

// hasOnly reports whether there are fields, and all have one of the tags.
func (m message) hasOnly(tags ...wire.Tag) (found bool) {
	for tag := range m.fields() {
		if found = slices.Contains(tags, tag); !found {
			break
		}
	}
	return found
}

func isName(m message) bool {
	return len(m) > 0 && !slices.ContainsFunc(m, func(b byte) bool { return b < ' ' })
}

func isOpName(m message) bool {
	return isName(m) && (m[0]|0x20 >= 'a' && m[0]|0x20 <= 'z' || m[0] == '_') && !bytes.ContainsRune(m, ' ')
}

func isNode(m message) bool {
	// Some writers put the fields in another order, but the first is always one of these.
	return len(m) > 0 && m[0]&7 == byte(protowire.BytesType) && m[0]>>3 <= 5 && m.has(2, isOpName)
}

func isOp(m message) bool       { return m.has(1, isOpName) }
func isOpList(m message) bool   { return m.has(1, isOp) }
func isFunction(m message) bool { return m.has(1, isOp) && !isNode(m) }
func isLibrary(m message) bool  { return m.has(1, isFunction) }

func isVersions(m message) bool {
	return m.hasOnly(wire.Varint|1, wire.Varint|2, wire.Varint|3, wire.Bytes|3)
}

func isGraph(m message) bool { return m.has(1, isNode) || m.has(2, isLibrary) }

func isMetaInfo(m message) bool {
	return !isNode(m) && (m.has(2, isOpList) || m.has(4, isName) || m.has(5, isName))
}

func isMetaGraph(m message) bool { return m.has(1, isMetaInfo) || m.has(2, isGraph) }

func isKerasObject(m message) bool {
	return m.has(3, func(path message) bool { return bytes.HasPrefix(path, []byte("root")) }) && m.has(4, isName)
}

func isSourcePath(m message) bool { return isName(m) && bytes.HasSuffix(m, []byte(".py")) }

func ofProtobuf(m message) Kind {
	const varintField1 = 0x08
	switch {
	case m[0] != varintField1 && m.has(1, isNode) && !m.has(1, isMetaInfo):
		return GraphDef
	case m.has(1, isKerasObject):
		return KerasMetadata
	case m.has(1, isSourcePath):
		return DebugInfo
	case m[0] != varintField1 && isMetaGraph(m):
		return MetaGraph
	case m.hasOnly(wire.Varint|1, wire.Bytes|2) && m.has(2, isMetaGraph):
		return SavedModel
	case isGraph(m) || m.hasOnly(wire.Bytes|2, wire.Varint|3, wire.Bytes|4) && m.has(4, isVersions):
		return GraphDef
	case len(m) < 200 && m.has(6, isVersions) && m.hasOnly(wire.Varint|1, wire.Varint|2, wire.Varint|3, wire.Varint|4, wire.Varint|5, wire.Bytes|6, wire.Bytes|7):
		return Fingerprint
	case m[0] == varintField1 && (m.has(7, isONNXGraph) || m.has(2, isName)):
		return onnx
	}
	return Unknown
}

func isONNXGraph(m message) bool {
	return m.has(1, func(node message) bool { return node.has(4, isOpName) })
}
