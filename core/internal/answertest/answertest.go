// Package answertest gives the answers about a model in a form that the tests of a format can compare.
package answertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/report"
)

// Report is the decoded JSON of "tfloupe report".
func Report(t testing.TB, model *core.Model) (decoded map[string]any) {
	t.Helper()
	var text bytes.Buffer
	if err := errors.Join(report.Write(t.Context(), &text, model), json.Unmarshal(text.Bytes(), &decoded)); err != nil {
		t.Fatal(err)
	}
	return decoded
}

// Faults gives the errors and warnings of "tfloupe check", each as its code and subject, sorted.
func Faults(t testing.TB, model *core.Model, target string) (found []string) {
	t.Helper()
	outcome, err := check.RunFor(t.Context(), model, check.Target(target))
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range outcome.Findings {
		if finding.Severity != check.Info {
			found = append(found, string(finding.Code)+" "+finding.Subject)
		}
	}
	slices.Sort(found)
	return found
}

// ExpectWithin compares what the expected answer has, which leaves out all that no real tool confirmed.
func ExpectWithin(t *testing.T, at string, got, want any) {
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
