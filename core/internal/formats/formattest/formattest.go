// Package formattest runs a format's fixtures, whose answers come from the tools that wrote them.
package formattest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/report"
	"github.com/tfloupe/tfloupe/core/summary"
)

// Fixtures opens test/fixtures, from any package of the module.
func Fixtures() fs.FS {
	root := ".."
	for _, err := os.Stat(root + "/go.mod"); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(root + "/go.mod") {
		root += "/.."
	}
	return os.DirFS(root + "/test/fixtures")
}

// Must is for what fails only if the fixtures are wrong.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Read returns a fixture.
func Read(name string) []byte { return Must(fs.ReadFile(Fixtures(), name)) }

// Decode parses JSON.
func Decode[T any](data []byte) (value T) {
	Must(0, json.Unmarshal(data, &value))
	return value
}

// OpenIn opens a model for the length of a test.
func OpenIn(t testing.TB, fsys fs.FS, name string) *core.Model {
	t.Helper()
	model, err := core.Open(fsys, name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return model
}

// Open opens a fixture.
func Open(t testing.TB, name string) *core.Model { return OpenIn(t, Fixtures(), name) }

// OpenBytes opens a model that is one file.
func OpenBytes(t testing.TB, name string, data []byte) *core.Model {
	return OpenIn(t, fstest.MapFS{name: {Data: data}}, name)
}

// Report is what "tfloupe report" writes.
func Report(t testing.TB, model *core.Model) map[string]any {
	var text bytes.Buffer
	Must(0, report.Write(t.Context(), &text, model))
	return Decode[map[string]any](text.Bytes())
}

// Faults gives the errors and warnings, each as its code and subject.
func Faults(t testing.TB, model *core.Model, target string) (found []string) {
	for _, finding := range Must(check.RunFor(t.Context(), model, check.Target(target))).Findings {
		if finding.Severity != check.Info {
			found = append(found, string(finding.Code)+" "+finding.Subject)
		}
	}
	slices.Sort(found)
	return found
}

// ExpectWithin compares what the expected answer has, which leaves out all that no real tool confirmed.
func ExpectWithin(t testing.TB, at string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		record, _ := got.(map[string]any)
		if (strings.HasSuffix(at, "checkpoint.tensors") || strings.HasSuffix(at, "op_counts")) && len(record) != len(want) {
			t.Errorf("%s: got %d, want %d", at, len(record), len(want))
		}
		if path, isLayer := want["path"]; isLayer {
			at += fmt.Sprint("(", path, ")")
		}
		for key, value := range want {
			ExpectWithin(t, at+"."+key, record[key], value)
		}
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(want) {
			t.Errorf("%s: got %.300s, want %.300s", at, fmt.Sprint(got), fmt.Sprint(want))
			return
		}
		for i := range want {
			ExpectWithin(t, fmt.Sprintf("%s[%d]", at, i), list[i], want[i])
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

// Exercise asks all that can be asked of a model that may be damaged. Any error but a fault, and any panic, fails the test.
func Exercise(t *testing.T, fsys fs.FS, name string) {
	model, err := core.Open(fsys, name)
	if err != nil {
		if _, isFault := errors.AsType[*fault.Error](err); !isFault {
			t.Errorf("%T is no fault: %v", err, err)
		}
		return
	}
	defer model.Close()
	Report(t, model)
	Faults(t, model, "")
	_, _ = summary.New(t.Context(), model, summary.Options{}) // it may have no graph, or no default signature
	for _, metaGraph := range model.MetaGraphs {
		variables := Must(format.Of(model).Variables(t.Context(), metaGraph))
		for _, signature := range metaGraph.Signatures {
			Must(flow.Between(t.Context(), variables, flow.Ends(signature.Inputs), flow.Ends(signature.Outputs)))
		}
	}
}
