package flatbuffer

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

// everyKind was written by the Python package flatbuffers.
var everyKind, _ = hex.DecodeString("696e740075696e7400666c6f617400626f6f6c0074657874000668c3a96c6c6f00626c6f62000200ff666172000000009a9999999999b93f74797065640000000300000001000000feffffff7011010066697865640000000000c03f000020406d6978656400016100010168030107050414286d6170006b0001030101010204626f6f6c73000201006e756c6c000d6e811169438b9523370f85629700000000110000000000000001000000000000000d00000000000000910000000000000001000000000000004100000000000000a0000000000000008000000000000000000000000000e03fd4feffffffffffff72000000000000008b000000000000000000000000000000ee00000000000000cc000000000000000000000000000080646b90234a0f07242803142e0b752701")

func readerOf(data []byte) *Reader {
	return New(&files.File{ReaderAt: bytes.NewReader(data), Name: "options", Size: int64(len(data))})
}

func TestFlexReadsEveryKind(t *testing.T) {
	at := func(text string) Range {
		return Range{int64(bytes.Index(everyKind, []byte(text+"\x00"))), int64(len(text))}
	}
	want := map[string]any{
		"int": int64(-300), "uint": uint64(1 << 63), "float": 0.5, "bool": true, "null": nil, "text": at("héllo"), "far": 0.1,
		"blob": Range{int64(bytes.Index(everyKind, []byte{0, 0xff})), 2}, "typed": []any{int64(1), int64(-2), int64(70000)}, "fixed": []any{1.5, 2.5},
		"mixed": []any{int64(1), at("a"), []any{true}}, "map": map[string]any{"k": int64(2)}, "bools": []any{true, false},
	}
	got, err := readerOf(everyKind).Flex()
	if diff := cmp.Diff(any(want), got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestFlexRefusesAVectorThatHoldsItself(t *testing.T) {
	if value, err := readerOf([]byte{1, 0, flexVector << 2, 2, flexVector << 2, 1}).Flex(); err == nil {
		t.Errorf("got %v", value)
	}
}

func FuzzFlex(f *testing.F) {
	f.Add(everyKind)
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := readerOf(data).Flex(); err != nil && value != nil {
			t.Errorf("got both %v and %v", value, err)
		}
	})
}
