package check_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"testing"
)

func TestLambdaPayloadsAreShownAsText(t *testing.T) {
	saved := run(t, fixture(t, "trouble/generated/keras2_lambda/model"), "").Findings[0]
	if want := []string{"x", "network.py", "<lambda>"}; !slices.Equal(saved.Evidence, want) {
		t.Errorf("the text is %q, want %q", saved.Evidence, want)
	}

	code := base64.StdEncoding.EncodeToString([]byte("\xe3\x00\x00\xda\x06systemu\x05\x00\x00\x00ls éz\x7f"))
	for spelling, config := range map[string]string{
		"a list":         `"function": ["` + code + `", null, null], "function_type": "lambda"`,
		"a tuple":        `"function": {"class_name": "__tuple__", "items": ["` + code[:8] + `\n` + code[8:] + `"]}, "function_type": "lambda"`,
		"as the shape":   `"function": "relu", "function_type": "function", "output_shape": ["` + code + `"], "output_shape_type": "lambda"`,
		"as in Keras 3":  `"function": {"class_name": "__lambda__", "config": {"code": "` + code + `"}}`,
		"beside a NaN":   `"limit": NaN, "huge": 1e999, "function": ["` + code + `"], "function_type": "lambda"`,
		"only by a name": `"function": "relu", "function_type": "function"`,
	} {
		t.Run(spelling, func(t *testing.T) {
			metadata := `{"name": "outer", "config": {"name": "outer", "layers": [{"class_name": "Lambda", "config": {"name": "inner", ` + config + `}}]}}`
			objects := fmt.Sprintf(`object_graph_def { nodes { user_object { identifier: "_tf_keras_model" metadata: %q } } }`, metadata)
			report := run(t, savedModel(t, objects, result), "")
			if spelling == "only by a name" {
				expect(t, report)
				return
			}
			expect(t, report, "lambda-layer inner")
			if want := []string{"system", "ls é"}; len(report.Findings) == 1 && !slices.Equal(report.Findings[0].Evidence, want) {
				t.Errorf("the text is %q, want %q", report.Findings[0].Evidence, want)
			}
		})
	}
}
