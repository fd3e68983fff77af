package keras_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/report"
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

func reportOf(t *testing.T, model *core.Model) map[string]any {
	var text bytes.Buffer
	must(0, report.Write(t.Context(), &text, model))
	return decode[map[string]any](text.Bytes())
}

// faults gives the errors and warnings, each as its code and subject.
func faults(t *testing.T, model *core.Model, target string) (found []string) {
	for _, finding := range must(check.RunFor(t.Context(), model, check.Target(target))).Findings {
		if finding.Severity != check.Info {
			found = append(found, string(finding.Code)+" "+finding.Subject)
		}
	}
	slices.Sort(found)
	return found
}

// expectWithin compares what the expected answer has, which leaves out all that no real tool confirmed.
func expectWithin(t *testing.T, at string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		record, _ := got.(map[string]any)
		if strings.HasSuffix(at, "checkpoint.tensors") && len(record) != len(want) {
			t.Errorf("%s: got %d, want %d", at, len(record), len(want))
		}
		if path, isLayer := want["path"]; isLayer {
			at += fmt.Sprint("(", path, ")")
		}
		for key, value := range want {
			expectWithin(t, at+"."+key, record[key], value)
		}
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(want) {
			t.Errorf("%s: got %.300s, want %.300s", at, fmt.Sprint(got), fmt.Sprint(want))
			return
		}
		for i := range want {
			expectWithin(t, fmt.Sprintf("%s[%d]", at, i), list[i], want[i])
		}
	case float64:
		if number, ok := got.(float64); !ok || math.Abs(number-want) > 1e-6*math.Abs(want)+1e-12 {
			t.Errorf("%s: got %v, want %v", at, got, want)
		}
	default:
		if got != want {
			t.Errorf("%s: got %v, want %v", at, got, want)
		}
	}
}
