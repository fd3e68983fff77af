package tensorflow

import (
	"bytes"
	"encoding/binary"

	"github.com/tfloupe/tfloupe/core/internal/sniff"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"google.golang.org/protobuf/encoding/protowire"
)

func isNode(m sniff.Message) bool {
	// Some writers put the fields in another order, but the first is always one of these.
	return len(m) > 0 && m[0]&7 == byte(protowire.BytesType) && m[0]>>3 <= 5 && m.Has(2, sniff.IsOpName)
}

func isOp(m sniff.Message) bool       { return m.Has(1, sniff.IsOpName) }
func isOpList(m sniff.Message) bool   { return m.Has(1, isOp) }
func isFunction(m sniff.Message) bool { return m.Has(1, isOp) && !isNode(m) }
func isLibrary(m sniff.Message) bool  { return m.Has(1, isFunction) }

func isVersions(m sniff.Message) bool {
	return m.HasOnly(wire.Varint|1, wire.Varint|2, wire.Varint|3, wire.Bytes|3)
}

func holdsGraph(m sniff.Message) bool { return m.Has(1, isNode) || m.Has(2, isLibrary) }

func isMetaInfo(m sniff.Message) bool {
	return !isNode(m) && (m.Has(2, isOpList) || m.Has(4, sniff.IsName) || m.Has(5, sniff.IsName))
}

func isMetaGraph(m sniff.Message) bool { return m.Has(1, isMetaInfo) || m.Has(2, holdsGraph) }

func isKerasObject(m sniff.Message) bool {
	return m.Has(3, func(path sniff.Message) bool { return bytes.HasPrefix(path, []byte("root")) }) && m.Has(4, sniff.IsName)
}

func isSourcePath(m sniff.Message) bool { return sniff.IsName(m) && bytes.HasSuffix(m, []byte(".py")) }

func ofProtobuf(m sniff.Message) *sniff.Kind {
	const varintField1 = 0x08
	switch {
	case m[0] != varintField1 && m.Has(1, isNode) && !m.Has(1, isMetaInfo):
		return binaryGraphDef
	case m.Has(1, isKerasObject):
		return kerasMetadata
	case m.Has(1, isSourcePath):
		return debugInfo
	case m[0] != varintField1 && isMetaGraph(m):
		return binaryMetaGraph
	case m.HasOnly(wire.Varint|1, wire.Bytes|2) && m.Has(2, isMetaGraph):
		return binarySavedModel
	case holdsGraph(m) || m.HasOnly(wire.Bytes|2, wire.Varint|3, wire.Bytes|4) && m.Has(4, isVersions):
		return binaryGraphDef
	case len(m) < 200 && m.Has(6, isVersions) && m.HasOnly(wire.Varint|1, wire.Varint|2, wire.Varint|3, wire.Varint|4, wire.Varint|5, wire.Bytes|6, wire.Bytes|7):
		return fingerprint
	}
	return nil
}

// startsAsTable reports whether a file begins with the empty key of a checkpoint's header,
// which tells a table that is cut off from other files.
func startsAsTable(head []byte) bool {
	if !bytes.HasPrefix(head, []byte{0, 0}) {
		return false
	}
	size, n := binary.Uvarint(head[2:])
	return size > 0 && n > 0 && len(head) > 2+n && (head[2+n] == 0x08 || head[2+n] == 0x0a)
}
