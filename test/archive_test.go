package test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}

// The browser's decompressor is stricter than Go's, and its Blobs take what passes a few megabytes.
func TestArchivesReadInThePageAsInTheCommand(t *testing.T) {
	model := copyOfModel(t, "keras_mlp")
	filler := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(filler[:1<<20])
	var tarred, zipped bytes.Buffer
	tarWriter, zipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	err := errors.Join(
		os.WriteFile(filepath.Join(model, "train.log"), filler, 0o644), // between the graph and the variables
		tarWriter.AddFS(os.DirFS(model)), tarWriter.Close(), zipWriter.AddFS(os.DirFS(model)), zipWriter.Close(),
	)
	if err != nil {
		t.Fatal(err)
	}
	whole, half := gzipped(tarred.Bytes()), tarred.Len()/2

	p := harness.Start(t)
	for name, content := range map[string][]byte{
		"model.zip":     zipped.Bytes(),
		"model.tar.gz":  whole,
		"padded.tar.gz": slices.Concat(whole, make([]byte, 512)),
		"joined.tar.gz": slices.Concat(gzipped(tarred.Bytes()[:half]), gzipped(tarred.Bytes()[half:])),
		"cut.tar.gz":    whole[:len(whole)/2],
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		p.Open(path)
		expectSameReport(t, p, path)
	}
}

func TestTextProtobufReadsInThePageAsInTheCommand(t *testing.T) {
	p := harness.Open(t, harness.Model("text_only"))
	expectSameReport(t, p, harness.Model("text_only"))

	broken := filepath.Join(t.TempDir(), "graph.pbtxt")
	if err := os.WriteFile(broken, []byte("node {\n  name: \"x\"\n  op: \"Const\"\n}\nnode {\n  name: 5 ]\n}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	p.Choose(broken)
	p.WaitText("[role=alert]", "line 6")
}
