package core_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/report"
	"github.com/tfloupe/tfloupe/core/textproto"
)

var (
	fixtures = os.DirFS("../test/fixtures")
	// The converter is named so that these tests read text under js/wasm too.
	command = core.Opener{ConvertText: textproto.Convert}
	page    = core.Opener{ConvertText: textproto.Convert, Loose: true}
)

const (
	corpus  = "corpus/generated/"
	trouble = "trouble/generated/"
	shard   = ".data-00000-of-00001"
)

// A tree maps paths to contents.
type tree map[string]string

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := fs.ReadFile(fixtures, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// copyOf returns a fixture's folder under another name.
func copyOf(t testing.TB, folder, as string) tree {
	t.Helper()
	copied := tree{}
	err := fs.WalkDir(fixtures, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			copied[path.Join(as, strings.TrimPrefix(name, folder+"/"))] = read(t, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

func (files tree) with(others ...tree) tree {
	joined := maps.Clone(files)
	for _, other := range others {
		maps.Copy(joined, other)
	}
	return joined
}

func (files tree) without(names ...string) tree {
	rest := maps.Clone(files)
	maps.DeleteFunc(rest, func(name, _ string) bool { return slices.Contains(names, name) })
	return rest
}

func (files tree) flat() tree {
	flat := tree{}
	for name, data := range files {
		flat[path.Base(name)] = data
	}
	return flat
}

func (files tree) fs() fs.FS {
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	return fsys
}

func (files tree) names() []string { return slices.Sorted(maps.Keys(files)) }

// Writing to memory cannot fail, so the packers ignore errors.

func (files tree) zip(method uint16) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for _, name := range files.names() {
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = entry.Write([]byte(files[name]))
	}
	_ = archive.Close()
	return packed.String()
}

func (files tree) tar() string {
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	for _, name := range files.names() {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))})
		_, _ = archive.Write([]byte(files[name]))
	}
	_ = archive.Close()
	return packed.String()
}

func gzipped(data string) string {
	var packed strings.Builder
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write([]byte(data))
	_ = writer.Close()
	return packed.String()
}

func mustOpen(t testing.TB, opener core.Opener, fsys fs.FS, name string) *core.Model {
	t.Helper()
	model, err := opener.Open(context.Background(), fsys, name)
	if err != nil {
		t.Fatalf("opening %s: %v", name, err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return model
}

func mustFail(t testing.TB, opener core.Opener, fsys fs.FS, name string) *fault.Error {
	t.Helper()
	_, err := opener.Open(context.Background(), fsys, name)
	problem, ok := errors.AsType[*fault.Error](err)
	if !ok {
		t.Fatalf("opening %s gave %v, want a fault", name, err)
	}
	return problem
}

func reportOf(t testing.TB, model *core.Model) string {
	t.Helper()
	var written bytes.Buffer
	if err := report.Write(context.Background(), &written, model); err != nil {
		t.Fatal(err)
	}
	return written.String()
}

func problemsOf(model *core.Model) (found []string) {
	for _, problem := range model.Problems {
		found = append(found, string(problem.Kind)+" "+problem.File)
	}
	return found
}
