package convertible_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/check"
	ft "github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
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

func TestKnowsTheLimitsOfBuiltins(t *testing.T) {
	packed := ft.Must(gzip.NewReader(bytes.NewReader(ft.Read("lite/trouble/limits.json.gz"))))
	cases := ft.Decode[[]struct {
		Name  string
		Graph []byte
		Left  []string
	}](ft.Must(io.ReadAll(packed)))
	if len(cases) < 300 {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		var left []string
		for _, found := range ft.Faults(t, ft.OpenBytes(t, "frozen.pb", c.Graph), "tflite") {
			if code, op, _ := strings.Cut(found, " "); code != "training-mode" {
				left = append(left, op)
			}
		}
		if slices.Sort(left); !slices.Equal(left, c.Left) {
			t.Errorf("%s: got %q, but the converter left %q", c.Name, left, c.Left)
		}
	}
}

func TestPlainIntegerProductsAndGrowingLists(t *testing.T) {
	const inputs = `
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT8 } } attr { key: "shape" value { shape {} } } }
		node { name: "m" op: "Placeholder" attr { key: "dtype" value { type: DT_INT8 } } }
		node { name: "i" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
		node { name: "list" op: "Placeholder" attr { key: "dtype" value { type: DT_VARIANT } } }`
	for want, node := range map[string]string{
		"not-convertible BatchMatMulV3": `op: "BatchMatMulV3" input: ["m", "m"]
			attr [{ key: "Ta" value { type: DT_INT8 } }, { key: "Tb" value { type: DT_INT8 } }, { key: "Tout" value { type: DT_INT32 } }]`,
		"needs-flex TensorListSetItem": `op: "TensorListSetItem" input: ["list", "i", "x"]
			attr [{ key: "element_dtype" value { type: DT_INT8 } }, { key: "resize_if_index_out_of_bounds" value { b: true } }]`,
	} {
		model := graphtest.Open(t, []byte(inputs+`node { name: "y" `+node+` }`))
		if found := ft.Faults(t, model, "tflite"); !slices.Equal(found, []string{want}) {
			t.Errorf("found %q, want %q", found, want)
		}
	}
}
