package keras_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
)

var fixtures = os.DirFS("../../../../test/fixtures/keras")

const corpus = "corpus/generated/"

func read(name string) []byte {
	data := formattest.Must(fs.ReadFile(fixtures, name))
	if strings.HasSuffix(name, ".gz") {
		return formattest.Must(io.ReadAll(formattest.Must(gzip.NewReader(bytes.NewReader(data)))))
	}
	return data
}

func open(t *testing.T, name string) *core.Model { return formattest.OpenIn(t, fixtures, name) }

// rezipped is a .keras file with its members changed. A nil content is left out.
func rezipped(name string, change func(members map[string][]byte)) []byte {
	data, members := read(name), map[string][]byte{}
	for _, member := range formattest.Must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		members[member.Name] = formattest.Must(io.ReadAll(formattest.Must(member.Open())))
	}
	change(members)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, member := range slices.Sorted(maps.Keys(members)) {
		if members[member] != nil {
			formattest.Must(formattest.Must(archive.Create(member)).Write(members[member]))
		}
	}
	formattest.Must(0, archive.Close())
	return packed.Bytes()
}

func mlpWith(old, replacement string) []byte {
	return rezipped(mlp, func(members map[string][]byte) {
		if !bytes.Contains(members["config.json"], []byte(old)) {
			panic("the config lacks " + old)
		}
		members["config.json"] = bytes.Replace(members["config.json"], []byte(old), []byte(replacement), 1)
	})
}
