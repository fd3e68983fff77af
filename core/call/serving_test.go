package call

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const verdicts = "../../test/fixtures/verdicts/generated/"

// servePredict stands in for TensorFlow Serving's REST interface, with the rules that its source states.
// It takes each unknown size of an output to differ from all others, as it may.
func servePredict(meta *savedmodel.MetaGraph, body string) error {
	var request struct {
		Signature string `json:"signature_name"`
		Instances []map[string]any
		Inputs    map[string]any
	}
	if err := json.Unmarshal([]byte(body), &request); err != nil {
		return err
	}
	signature := meta.Signature(request.Signature)
	if signature == nil || (request.Instances == nil) == (request.Inputs == nil) {
		return errors.New("it needs a signature, and either instances or inputs")
	}
	if request.Instances != nil {
		request.Inputs = map[string]any{}
		for key, row := range request.Instances[0] {
			request.Inputs[key] = []any{row}
		}
	}
	if len(request.Inputs) != len(signature.Inputs) {
		return errors.New("it needs every input and no other")
	}
	for _, port := range signature.Inputs {
		if shape, err := readJSONTensor(request.Inputs[port.Key], port.DType); err != nil || !shape.Fits(port.Shape) {
			return fmt.Errorf("input %s has the shape %s: %w", port.Key, shape, err)
		}
	}
	for _, port := range signature.Outputs {
		if !slices.Contains(strings.Fields("float32 float64 int8 int16 int32 int64 uint8 uint32 uint64 bool string"), port.DType.String()) {
			return fmt.Errorf("output %s cannot be written", port.Key)
		}
		if request.Instances != nil && (len(port.Shape) == 0 || len(signature.Outputs) > 1 && port.Shape[0] != 1) {
			return fmt.Errorf("output %s may not have the rows of the others", port.Key)
		}
	}
	return nil
}

func readJSONTensor(value any, dtype tensor.DType) (tensor.Shape, error) {
	fits := false
	switch value := value.(type) {
	case []any:
		if len(value) == 0 {
			return tensor.Shape{0}, nil
		}
		item, err := readJSONTensor(value[0], dtype)
		return append(tensor.Shape{int64(len(value))}, item...), err
	case bool:
		fits = dtype == tensor.Bool
	case float64:
		fits = dtype != tensor.Bool && dtype != tensor.String && dtype != tensor.Float16
	case string:
		fits = dtype == tensor.String
	case map[string]any:
		fits = dtype == tensor.String && value["b64"] != nil
	}
	if !fits {
		return nil, fmt.Errorf("%v is no %s", value, dtype)
	}
	return tensor.Shape{}, nil
}

func TestServingWouldTakeEachBody(t *testing.T) {
	served := 0
	for _, name := range []string{
		verdicts + "rest/uneven_rows", verdicts + "rest/half_output", verdicts + "programs/uniform_rows", "testdata/tf2",
		corpus + "keras_mlp/model", corpus + "inputs_defaults/model", corpus + "inputs_composite_tf2/model", corpus + "module_signatures/model",
	} {
		model := open(t, name)
		for _, signature := range model.Main().PublicSignatures() {
			if body, err := Code(t.Context(), model, RESTBody, Options{Signature: signature.Key}); err == nil {
				if served++; servePredict(model.Main(), body) != nil {
					t.Errorf("%s %s: %v\n%s", name, signature.Key, servePredict(model.Main(), body), body)
				}
			}
		}
	}
	byRow := `{"signature_name": "serving_default", "instances": [{"x": [0, 0, 0]}]}`
	if served < 10 || servePredict(open(t, verdicts+"rest/uneven_rows").Main(), byRow) == nil {
		t.Errorf("only %d bodies were tried, or the stand-in takes uneven rows", served)
	}
}

func TestALongBodyIsBuilt(t *testing.T) {
	model := open(t, corpus+"keras_mlp/model")
	model.Main().Signature("serving_default").Inputs[0].Shape = tensor.Shape{-1, 43844}
	code, err := Code(t.Context(), model, REST, Options{})
	if err != nil || len(code) > 1000 || !strings.Contains(code, "filled([43844], 0.0)") {
		t.Errorf("%v\n%.2000s", err, code)
	}
}
