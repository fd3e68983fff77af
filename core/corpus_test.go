package core_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"strings"
	"testing"
)

// The expected reports were made by TensorFlow's own readers.
func TestReportsAgreeWithTensorFlow(t *testing.T) {
	var manifest struct {
		Cases []struct{ Name, Path, Expected string }
	}
	decodeJSON(t, read(t, "corpus/manifest.json"), &manifest)
	if len(manifest.Cases) == 0 {
		t.Fatal("the manifest has no cases")
	}
	for _, c := range manifest.Cases {
		t.Run(c.Name, func(t *testing.T) { expectReport(t, "corpus/"+c.Path, "corpus/"+c.Expected) })
	}
}

func TestAwkwardInputs(t *testing.T) {
	var manifest struct {
		Cases []struct {
			Name, Report string
			Args         []string
			Status       int
			Stderr       []any // words, or lists of which one word must occur
		}
	}
	decodeJSON(t, read(t, "trouble/manifest.json"), &manifest)
	for _, c := range manifest.Cases {
		if !strings.HasPrefix(c.Name, "input/") || strings.HasPrefix(c.Args[1], "$") {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			name := path.Join("trouble", c.Args[1])
			if c.Report != "" {
				expectReport(t, name, path.Join("trouble", c.Report))
				return
			}
			_, err := command.Open(t.Context(), fixtures, name)
			if (err != nil) != (c.Status != 0) {
				t.Fatalf("got %v, want exit status %d", err, c.Status)
			}
			for _, words := range c.Stderr {
				if !mentions(fmt.Sprint(err), words) {
					t.Errorf("%q does not mention %v", err, words)
				}
			}
		})
	}
}

func mentions(message string, words any) bool {
	choices, isList := words.([]any)
	for _, word := range choices {
		if mentions(message, word) {
			return true
		}
	}
	return !isList && strings.Contains(strings.ToLower(message), strings.ToLower(words.(string)))
}

func decodeJSON(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func expectReport(t *testing.T, name, expected string) {
	t.Helper()
	model, err := command.Open(t.Context(), fixtures, name)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	var got, want any
	decodeJSON(t, reportOf(t, model), &got)
	decodeJSON(t, read(t, expected), &want)
	compareJSON(t, "report", got, want, 0)
}

// compareJSON allows floats to differ by a millionth, or by the given slack.
func compareJSON(t *testing.T, at string, got, want any, slack float64) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		record, _ := got.(map[string]any)
		// Our own additions.
		delete(record, "problem")
		delete(record, "xla_modules")
		if _, isTensor := want["head"]; isTensor {
			delete(record, "name")
		}
		if record == nil || len(record) != len(want) {
			t.Fatalf("%s: got %.300v, want %d fields", at, fmt.Sprint(got), len(want))
		}
		for key, value := range want {
			slack = 0
			if key == "mean" {
				slack = 1e-9 * max(magnitude(want["min"]), magnitude(want["max"]))
			}
			compareJSON(t, at+"."+key, record[key], value, slack)
		}
	case []any:
		list, _ := got.([]any)
		if list == nil || len(list) != len(want) {
			t.Fatalf("%s: got %v, want %v", at, got, want)
		}
		for i := range want {
			compareJSON(t, fmt.Sprintf("%s[%d]", at, i), list[i], want[i], 0)
		}
	case float64:
		if number, ok := got.(float64); !ok || math.Abs(number-want) > max(slack, 1e-6*math.Abs(want)) {
			t.Errorf("%s: got %v, want %v", at, got, want)
		}
	default:
		if got != want {
			t.Errorf("%s: got %v, want %v", at, got, want)
		}
	}
}

// magnitude reads a value of a report, in which 64-bit integers are strings.
func magnitude(value any) float64 {
	var number float64
	_, _ = fmt.Sscan(fmt.Sprint(value), &number) // null counts as 0
	return math.Abs(number)
}
