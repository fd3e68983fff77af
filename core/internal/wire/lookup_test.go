package wire

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzLookupAgreesWithReader(f *testing.F) {
	f.Add([]byte("\x0a\x01n\x2a\x06\x0a\x01k\x12\x01a\x2a\x06\x0a\x01j\x12\x01b\x2a\x05\x0a\x01k\x12\x00"))
	f.Add([]byte("\x2a\x86\x01\x0a\x01k\x12\x80\x01" + strings.Repeat("v", 128)))
	f.Add([]byte("\x2a\x06\x12\x01a\x0a\x01k"))
	f.Add([]byte("\x2a\x06\x0a\x01k\x12\x02a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		message := FromBytes("test", data)
		got, found, sure := message.Lookup(Bytes|5, "k")
		var want Message
		var err error
		wanted := false
		for r := message.Read(&err); r.Next(); {
			if r.Tag == Bytes|5 && bytes.Equal(r.MessageAt(1).data, []byte("k")) {
				want, wanted = r.MessageAt(2), true
			}
		}
		if sure && (err != nil || found != wanted || got.offset != want.offset || !bytes.Equal(got.data, want.data)) {
			t.Errorf("found %v %q, want %v %q (%v)", found, got.data, wanted, want.data, err)
		}
	})
}
