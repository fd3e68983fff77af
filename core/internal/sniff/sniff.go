// Package sniff tells what a file is from its first bytes, and what to do with one that tfloupe does not open.
package sniff

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/table"
)

// HeadSize is how much of a file Of wants to see. It leaves room for a long opening comment.
const HeadSize = 32 << 10

// A Kind is a format, named as a noun phrase that can follow "is".
type Kind string

// The kinds that tfloupe opens. A table has its mark at its end, so Of never returns Table.
const (
	SavedModel     Kind = "a binary SavedModel"
	MetaGraph      Kind = "a meta graph"
	GraphDef       Kind = "a binary GraphDef"
	SavedModelText Kind = "a SavedModel in text form"
	MetaGraphText  Kind = "a meta graph in text form"
	GraphDefText   Kind = "a GraphDef in text form"
	State          Kind = "a list of checkpoints"
	Table          Kind = "a checkpoint's table"
	Zip            Kind = "a zip archive"
	Tar            Kind = "a tar archive"
	Gzip           Kind = "a gzip file"
)

// The kinds that say nothing about what a file is for.
const (
	Unknown Kind = "of no format that tfloupe knows"
	Text    Kind = "text, but not a TensorFlow graph"
	Zeros   Kind = "filled with zero bytes"
)

var marks = []struct {
	offset int
	mark   string
	kind   Kind
}{
	{257, "ustar\x0000", Tar},
	{257, "ustar  \x00", Tar},
	{0, "PK\x03\x04", Zip},
	{0, "PK\x05\x06", Zip},
	{0, "\x1f\x8b\x08", Gzip},
	{0, "\x89HDF\r\n\x1a\n", hdf5},
	{4, "TFL3", tflite},
	{0, "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", chunked},
	{0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", PyTorch},
	{0, "\x80\x04\x95", pickle},
	{0, "\x80\x05\x95", pickle},
	{0, "\x93NUMPY", NumPy},
	{0, "GGUF", gguf},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive"},
	{0, "Rar!\x1a\x07", "a RAR archive"},
	{0, "\xfd7zXZ\x00", "an xz archive"},
	{0, "\x28\xb5\x2f\xfd", "a Zstandard archive"},
	{4, "1AY&SY", "a bzip2 archive"},
	{0, "\x89PNG", picture},
	{0, "\xff\xd8\xff", picture},
	{0, "%PDF-", "a PDF document"},
	{0, "/annex/objects/", annexPointer},
}

// Of identifies a file by its first HeadSize bytes.
func Of(head []byte) Kind {
	for _, m := range marks {
		if len(head) > m.offset && bytes.HasPrefix(head[m.offset:], []byte(m.mark)) {
			return m.kind
		}
	}
	switch {
	case len(head) == 0:
		return Empty
	case !slices.ContainsFunc(head, func(b byte) bool { return b != 0 }):
		return Zeros
	case isRecordFile(head) && bytes.Contains(head[:min(len(head), 100)], []byte("brain.Event")):
		return eventLog
	case isRecordFile(head):
		return records
	case len(head) > 10 && binary.LittleEndian.Uint64(head) < 1<<30 && string(head[8:10]) == `{"`:
		return safetensors
	}
	if text, ok := AsText(head); ok {
		return ofText(text)
	}
	return ofProtobuf(head)
}

// StartsAsTable reports whether a file begins with the empty key of a checkpoint's header,
// which tells a table that is cut off from other files.
func StartsAsTable(head []byte) bool {
	if !bytes.HasPrefix(head, []byte{0, 0}) {
		return false
	}
	size, n := binary.Uvarint(head[2:])
	return size > 0 && n > 0 && len(head) > 2+n && (head[2+n] == 0x08 || head[2+n] == 0x0a)
}

// isRecordFile checks the checksum of a TFRecord file's first length.
func isRecordFile(head []byte) bool {
	return len(head) >= 12 && table.Mask(crc32.Checksum(head[:8], table.Castagnoli)) == binary.LittleEndian.Uint32(head[8:])
}

// Title names the kind in a list: "Binary GraphDef". It is "" for Unknown.
func (k Kind) Title() string {
	if k == Unknown {
		return ""
	}
	title, _, _ := strings.Cut(string(k), ", but")
	for _, lead := range []string{"a SavedModel's ", "a ", "an "} {
		title = strings.TrimPrefix(title, lead)
	}
	return strings.ToUpper(title[:1]) + title[1:]
}

// IsGraph reports whether the kind is one of the protobufs that hold a graph.
func (k Kind) IsGraph() bool { return k.Message() != "" }

// IsText reports whether the kind is a graph in text form.
func (k Kind) IsText() bool { return k == SavedModelText || k == MetaGraphText || k == GraphDefText }

// IsArchive reports whether the kind is an archive that tfloupe opens.
func (k Kind) IsArchive() bool { return k == Zip || k == Tar || k == Gzip }

// Message is the name of the protobuf message that a graph's file holds, or "".
func (k Kind) Message() string {
	switch k {
	case SavedModel, SavedModelText:
		return "SavedModel"
	case MetaGraph, MetaGraphText:
		return "MetaGraphDef"
	case GraphDef, GraphDefText:
		return "GraphDef"
	}
	return ""
}
