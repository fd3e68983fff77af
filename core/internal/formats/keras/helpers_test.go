package keras_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
)

var fixtures = os.DirFS("../../../../test/fixtures/keras")

const corpus = "corpus/generated/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) []byte {
	data := must(fs.ReadFile(fixtures, name))
	if strings.HasSuffix(name, ".gz") {
		return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
	}
	return data
}

func decode[T any](data []byte) (value T) {
	must(0, json.Unmarshal(data, &value))
	return value
}

func openIn(t *testing.T, fsys fs.FS, name string) *core.Model {
	t.Helper()
	model, err := core.Open(fsys, name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return model
}

func open(t *testing.T, name string) *core.Model { return openIn(t, fixtures, name) }

func openBytes(t *testing.T, name string, data []byte) *core.Model {
	return openIn(t, fstest.MapFS{name: {Data: data}}, name)
}

// rezipped is a .keras file with its members changed. A nil content is left out.
func rezipped(name string, change func(members map[string][]byte)) []byte {
	data, members := read(name), map[string][]byte{}
	for _, member := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		members[member.Name] = must(io.ReadAll(must(member.Open())))
	}
	change(members)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, member := range slices.Sorted(maps.Keys(members)) {
		if members[member] != nil {
			must(must(archive.Create(member)).Write(members[member]))
		}
	}
	must(0, archive.Close())
	return packed.Bytes()
}

func withConfig(name, old, replacement string) []byte {
	return rezipped(name, func(members map[string][]byte) {
		if !bytes.Contains(members["config.json"], []byte(old)) {
			panic("the config lacks " + old)
		}
		members["config.json"] = bytes.Replace(members["config.json"], []byte(old), []byte(replacement), 1)
	})
}
