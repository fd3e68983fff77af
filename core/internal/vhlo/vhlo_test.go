package vhlo

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLayoutsAgreeWithMLIR(t *testing.T) {
	table, err := os.ReadFile("../../../test/fixtures/stablehlo/vhlo_ops.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		words := strings.Fields(strings.ReplaceAll(line, ",", " "))
		if attrs, isKnown := layoutOf(words[0]); !isKnown || !slices.Equal(attrs, words[1:]) {
			t.Errorf("got %q, want %q", attrs, words)
		}
	}
}

// module spells out bytecode of version 0 with the ops builtin.module and vhlo.if_v1, and one attribute.
func module(attr, program string) []byte {
	section := func(id byte, data string) string {
		size := len(data)<<3 | 4
		return string([]byte{id, byte(size), byte(size >> 8), byte(size >> 16)}) + data
	}
	return []byte(magic + "\x01test\x00" + section(stringSection, "\x09\x0d\x0f\x0b\x11builtin\x00vhlo\x00module\x00if_v1\x00") +
		section(nameSection, "\x05\x01\x03\x01\x03\x05\x03\x03\x07") + section(sizeSection, "\x03\x01\x01\x03"+string([]byte{byte(len(attr)<<2 | 3)})) +
		section(entrySection, attr) + section(programSection, program))
}

const unknownLocation = "\x1f"

// nested is a block of one op, whose region holds the like, so many levels deep.
func nested(depth int) string { return strings.Repeat("\x05\x01\x10\x01\x05\x03\x01", depth) + "\x01" }

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"regions at the limit":   {module(unknownLocation, nested(MaxDepth)), nil},
		"regions past the limit": {module(unknownLocation, nested(MaxDepth+1)), ErrTooLarge},
		"an array of itself":     {module("\x01\x03\x01", "\x05\x01\x01\x01\x01"), Damage("has an attribute or a type that contains itself")},
		"a count past the end":   {module(unknownLocation, "\x80\xfe\xff\xff\xff\xff\xff\x0f"), cutShort},
		"a later version":        {[]byte(magic + "\x0ftest\x00"), ErrTooNew},
		"text":                   {[]byte("module {}"), ErrText},
	} {
		if _, err := Read(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
