package files

import (
	"io/fs"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/fault"
)

func TestWhatCannotBeOpenedIsNamed(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\r\noid sha256:" + strings.Repeat("0", 64) + "\r\nsize 2048\r\n"
	set := Set{FS: fstest.MapFS{"pipe": {Mode: fs.ModeNamedPipe}, "folder/file": {}, "pointer": {Data: []byte(pointer)}}}
	for name, want := range map[string]struct {
		kind  fault.Kind
		words string
	}{
		"absent": {fault.Missing, "does not exist"}, "pipe": {fault.Unreadable, "not a regular file"},
		"folder": {fault.Unreadable, "not a regular file"}, "pointer": {fault.LFSPointer, "a file of 2.0 KiB"},
	} {
		_, err := set.Open(name)
		if err == nil || fault.From("", err).Kind != want.kind || fault.From("", err).File != name || !strings.Contains(err.Error(), want.words) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARangeIsCheckedBeforeItIsAllocated(t *testing.T) {
	file := File{ReaderAt: strings.NewReader("abcdef"), Name: "f", Size: 6}
	if data, err := file.Read(4, 2); string(data) != "ef" || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
	for _, outside := range [][2]int64{{4, 3}, {7, 0}, {-1, 1}, {0, -1}, {2, math.MaxInt64}} {
		if _, err := file.Read(outside[0], outside[1]); err == nil || fault.From("", err).Kind != fault.Truncated {
			t.Errorf("%v: got %v", outside, err)
		}
	}
}

type closeCounter int

func (c *closeCounter) Close() error {
	*c++
	return nil
}

func TestASetClosesEachFileOnce(t *testing.T) {
	var set Set
	var closes closeCounter
	set.Hold(&closes)
	if first, second := set.Close(), set.Close(); first != nil || second != nil || closes != 1 {
		t.Errorf("closed %d times: %v, %v", closes, first, second)
	}
}
