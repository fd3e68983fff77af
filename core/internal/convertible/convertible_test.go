package convertible_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/check"
	ft "github.com/tfloupe/tfloupe/core/internal/formats/formattest"
)

func TestAgreesWithTheConverter(t *testing.T) {
	ft.RunTrouble(t, "lite/trouble", 37, func(name string) bool { return strings.HasPrefix(name, "convert") })
}

func TestVerdictPromisesNothing(t *testing.T) {
	for name, wanted := range map[string][]string{
		"attention":        {"No op was found that would stop", "can also fail for other reasons"},
		"lstm_any_batch":   {"probably convert to TFLite only with Flex", "fixed batch size"},
		"linear_algebra":   {"probably not convert to TFLite, because of Svd"},
		"double_precision": {"no builtin for float64", "Compute it in float32"},
		"serve_attribute":  {`leaves out "describe"`},
	} {
		report := ft.Must(check.RunFor(t.Context(), ft.Open(t, "lite/trouble/sources/"+name), "tflite"))
		text := fmt.Sprint(report.Verdict, report.Findings)
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q: %s", name, want, text)
			}
		}
	}
}
