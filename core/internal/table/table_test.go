package table_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/golang/snappy"

	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/internal/table/tabletest"
)

func open(data []byte) (*table.Table, error) {
	return table.Open(&files.File{ReaderAt: bytes.NewReader(data), Name: "t", Size: int64(len(data))})
}

func mustOpen(t *testing.T, blocks ...tabletest.Block) *table.Table {
	t.Helper()
	opened, err := open(tabletest.File(blocks...))
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

const oneRestart = "\x00\x00\x00\x00\x01\x00\x00\x00"

func TestKeysAreFoundInEveryKindOfBlock(t *testing.T) {
	large := strings.Repeat("v", 2<<20)
	opened := mustOpen(t,
		tabletest.Block{Data: []byte("\x00\x03\x01abc1" + "\x02\x01\x01d2" + oneRestart), LastKey: "b"},
		tabletest.Block{Data: snappy.Encode(nil, tabletest.Entries("k", "3").Data), Compression: 1, LastKey: "k"},
		tabletest.Entries("x", large, "y", "4"))
	for key, want := range map[string]string{"abc": "1", "abd": "2", "k": "3", "x": large, "y": "4", "ab": "", "xx": "", "z": ""} {
		value, found, err := opened.Find(key)
		if data, _ := value.Bytes(); err != nil || found != (want != "") || string(data) != want {
			t.Errorf("%s: got %.10q, %t, %v", key, data, found, err)
		}
	}
}

func TestABadBlockIsNamedByItsByte(t *testing.T) {
	good := tabletest.Entries("a", "1")
	for want, bad := range map[string]tabletest.Block{
		"claims more than it can hold": {Data: []byte("\xff\xff\xff\xff\x07ab"), Compression: 1},
		"does not unpack":              {Data: []byte("\x10\xff\xff"), Compression: 1},
		"unknown compression":          {Data: good.Data, Compression: 2},
		"make no sense":                {Data: []byte("\x05\x01\x00k" + oneRestart)},
		"entries make no sense":        {Data: []byte("\xff\xff\xff\x7f")},
	} {
		opened := mustOpen(t, good, bad)
		err := opened.Each(opened.Blocks[1], func(key string, _ []byte) { t.Errorf("%s: visited %q", want, key) })
		if message := fmt.Sprint(err); !strings.Contains(message, want) || !strings.Contains(message, "at byte 18:") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKeysCannotGrowQuadratically(t *testing.T) {
	const sharesAllAndAddsNothing = "\x90\x4e\x00\x00" // 10,000 bytes
	first := tabletest.Entries(strings.Repeat("k", 10_000), "").Data
	opened := mustOpen(t, tabletest.Block{Data: slices.Concat(first[:len(first)-8], []byte(strings.Repeat(sharesAllAndAddsNothing, 5000)+oneRestart))})
	var visited int
	if err := opened.Each(opened.Blocks[0], func(string, []byte) { visited++ }); err == nil || visited == 0 || visited > 500 {
		t.Errorf("got %v after %d keys", err, visited)
	}
}

func TestEveryCutAndEveryFlippedByteIsNoticed(t *testing.T) {
	block := tabletest.Entries("key", "value")
	whole := tabletest.File(block)
	for size := range whole {
		if _, err := open(whole[:size]); err == nil {
			t.Errorf("the first %d bytes open", size)
		}
	}
	for at := range len(block.Data) + 5 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		opened, _ := open(flipped)
		if _, _, err := opened.Find("key"); !strings.Contains(fmt.Sprint(err), "checksum") {
			t.Errorf("byte %d: got %v", at, err)
		}
	}
}
