package hdf5

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
)

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../test/fixtures/keras/" + name)
	if err == nil && strings.HasSuffix(name, ".gz") {
		stream, _ := gzip.NewReader(bytes.NewReader(data))
		data, err = io.ReadAll(stream)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type countingReader struct {
	io.ReaderAt
	reads atomic.Int32
}

func (c *countingReader) ReadAt(data []byte, offset int64) (int, error) {
	c.reads.Add(1)
	return c.ReaderAt.ReadAt(data, offset)
}

func open(data []byte) (*File, *countingReader, error) {
	source := &countingReader{ReaderAt: bytes.NewReader(data)}
	file, err := Open(context.Background(), &files.File{ReaderAt: source, Name: "m.h5", Size: int64(len(data))})
	return file, source, err
}

func mustOpen(t *testing.T, data []byte) *Object {
	file, _, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	return file.Root
}

func valuesOf(t *testing.T, o *Object, first int64, count int) string {
	t.Helper()
	if o.Problem != nil {
		t.Fatal(o.Problem)
	}
	values, err := o.Dataset.Values(first, count, 100)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(values)
}

func TestAGroupWithADeepTree(t *testing.T) {
	data := fixture(t, "own/wide.h5.gz")
	if !bytes.Contains(data, []byte("TREE\x00\x02")) {
		t.Fatal("the fixture has no B-tree of three levels")
	}
	file, source, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	if pages := len(data)/files.PageSize + 1; int(source.reads.Load()) > pages+2 {
		t.Errorf("%d reads of %d pages", source.reads.Load(), pages)
	}
	if count := len(file.Root.Find("vars").Members); count != 6000 {
		t.Fatalf("%d members", count)
	}
	for n := range 6000 {
		if got := valuesOf(t, file.Root.Find("vars/"+strconv.Itoa(n)), 0, 1); got != fmt.Sprint([]int{n}) {
			t.Fatalf("member %d is %s", n, got)
		}
	}
}

func TestValues(t *testing.T) {
	root := mustOpen(t, fixture(t, "own/values.h5.gz"))
	for name, want := range map[string]string{
		"partly_written": "[1 2 7 7]", "never_written": "[9 9]", "complex": "[1+2i]", "fixed_text": `["a" "bcd"]`, "text": `["café" ""]`,
	} {
		if got := valuesOf(t, root.Find(name), 0, 9); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	grid := make([]int, 37*11*5)
	for i := range grid {
		grid[i] = i
	}
	for _, name := range []string{"many_chunks", "big_endian_chunks"} {
		for _, first := range []int{0, 1, 54, 2030} {
			if got := valuesOf(t, root.Find(name), int64(first), len(grid)); got != fmt.Sprint(grid[first:]) {
				t.Errorf("%s from %d is %.80s", name, first, got)
			}
		}
		unaligned := make([]byte, 6)
		if _, err := root.Find(name).Dataset.Data.ReadAt(unaligned, 7); err != nil || string(unaligned) != "\x00\x02\x00\x00\x00\x03" {
			t.Errorf("%s from byte 7 is %q (%v)", name, unaligned, err)
		}
	}
}

func TestWhatIsNotCoveredIsNamedAndStaysLocal(t *testing.T) {
	values, latest := mustOpen(t, fixture(t, "own/values.h5.gz")), mustOpen(t, fixture(t, "own/latest.h5.gz"))
	for o, want := range map[*Object]string{
		values.Find("lzf"): "the filter 32000 (lzf)", values.Find("record"): "a compound type", values.Find("vast"): "far too small",
		values.Find("loop/again"): "inside itself", latest.Find("chunks"): "chunk indexes of layout version",
		latest.Find("attributes"): "dense attributes", latest.Find("dense"): "indirect heap blocks",
	} {
		if o.Problem == nil || !strings.Contains(o.Problem.Error(), want) {
			t.Errorf("%s: got %v, want %q", o.Path, o.Problem, want)
		}
	}
	if got := valuesOf(t, latest.Find("plain"), 0, 1); got != "[5]" {
		t.Errorf("got %s", got)
	}
}

func TestLinksAreListedAndNotFollowed(t *testing.T) {
	root := mustOpen(t, fixture(t, "own/links.h5.gz")).Find("layers")
	for path, want := range map[string]Link{
		"dense/vars/1": {ExternalLink, "other.h5"}, "dense_1/vars/0": {SoftLink, "/layers/dense/vars/0"},
		"dense_1/vars/1": {ExternalStorage, "secret.txt"}, "dense_2/vars/0": {Kind: VirtualDataset},
	} {
		if o := root.Find(path); o.Link == nil || *o.Link != want || o.Dataset != nil && o.Dataset.Data != nil {
			t.Errorf("%s: got %+v, want %v", path, o, want)
		}
	}
}

func TestADamagedChunkIsNoticed(t *testing.T) {
	data := fixture(t, "own/values.h5.gz")
	data[bytes.Index(data, []byte("\x78\x5e"))+5] ^= 1 // in the first stream of zlib
	_, err := mustOpen(t, data).Find("many_chunks").Dataset.Values(0, 2035, 0)
	if err == nil || fault.From("", err).Kind != fault.Damaged {
		t.Errorf("got %v", err)
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	whole := fixture(t, "corpus/generated/k28_shared/model.h5")
	for size := 0; size < len(whole); size += 97 {
		if file, _, err := open(whole[:size]); err == nil && file.End <= int64(size) {
			t.Errorf("a cut at %d passes for whole", size)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"corpus/generated/h5_latest/model.h5", "corpus/generated/k28_shared/model.h5", "own/values.h5.gz", "own/links.h5.gz"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, _, err := open(data)
		if err != nil {
			return
		}
		for _, o := range file.Objects {
			if file.Root.Find(o.Path) != o {
				t.Errorf("%q is not found by its path", o.Path)
			}
			if d := o.Dataset; d != nil && !d.IsOpaque && o.Problem == nil {
				_, _ = d.Values(0, 50, 50)
				_, _ = d.Values(max(0, d.Len()-5), 5, 50)
			}
		}
	})
}
