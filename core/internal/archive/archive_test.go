package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core/internal/files"
)

func asFile(packed *bytes.Buffer) *files.File {
	return &files.File{ReaderAt: bytes.NewReader(packed.Bytes()), Name: "a", Size: int64(packed.Len())}
}

func contents(t *testing.T, tree *Tree) (listed []string) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(tree, name)
			listed = append(listed, name+"="+string(data))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return listed
}

func TestNamesStayInsideTheTree(t *testing.T) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for i, name := range []string{"../../up", "/abs/x", `win\`, `win\x`, "./dot//x", "caf\xe9/x", "__MACOSX/x", "dot/._x", "twice", "twice", "plain", "plain/x"} {
		entry, _ := writer.Create(name)
		_, _ = io.WriteString(entry, strconv.Itoa(i))
	}
	_ = writer.Close()
	tree, err := NewUnpacker(t.Context(), Options{MaxUnpacked: 1000}).Zip(asFile(&packed))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := contents(t, tree), []string{"abs/x=1", "café/x=5", "dot/x=4", "plain/x=11", "twice=9", "up=0", "win/x=3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := fstest.TestFS(tree, "up", "win/x"); err != nil {
		t.Error(err)
	}
}

func TestLinksLeadOnlyToFilesOfTheArchive(t *testing.T) {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	_ = writer.WriteHeader(&tar.Header{Name: "model/soft", Typeflag: tar.TypeSymlink, Linkname: "../blobs/1"})
	_ = writer.WriteHeader(&tar.Header{Name: "blobs/1", Size: 4})
	_, _ = io.WriteString(writer, "data")
	_ = writer.WriteHeader(&tar.Header{Name: "model/hard", Typeflag: tar.TypeLink, Linkname: "./blobs/1"})
	_ = writer.WriteHeader(&tar.Header{Name: "model/out", Typeflag: tar.TypeSymlink, Linkname: "../../outside"})
	_ = writer.WriteHeader(&tar.Header{Name: "model/loop", Typeflag: tar.TypeSymlink, Linkname: "."})
	_ = writer.Close()
	tree, err := NewUnpacker(t.Context(), Options{}).Tar(asFile(&packed))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := contents(t, tree), []string{"blobs/1=data", "model/hard=data", "model/soft=data"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTooManyEntriesAreRefused(t *testing.T) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for i := range MaxFiles + 1 {
		_, _ = writer.CreateRaw(&zip.FileHeader{Name: strconv.Itoa(i)})
	}
	_ = writer.Close()
	if _, err := NewUnpacker(t.Context(), Options{}).Zip(asFile(&packed)); err == nil || !strings.Contains(err.Error(), "200,000 files") {
		t.Errorf("got %v", err)
	}
}
