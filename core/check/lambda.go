package check

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/python"
)

func (c *Checker) checkLambdas() {
	layers, err := c.model.KerasLayers()
	if err != nil {
		c.addProblem(fault.From("keras_metadata.pb", err))
	}
	c.kerasLayers = len(layers)
	payloads := map[string][]string{}
	for _, layer := range layers {
		var metadata any
		decoder := json.NewDecoder(bytes.NewReader(layer.Metadata))
		decoder.UseNumber() // so that no number is out of range
		if decoder.Decode(&metadata) == nil {
			findPayloads(metadata, layer.Name, payloads)
		}
	}
	for name, codes := range payloads {
		finding := newFinding(LambdaLayer, name, "Holds Python bytecode, which runs if Keras loads the model.",
			"Use tf.saved_model.load, or Keras only if you trust the author.")
		slices.Sort(codes) // a layer is there again in the configuration of its model
		for _, code := range slices.Compact(codes) {
			finding.Evidence = python.AppendStrings(finding.Evidence, code)
		}
		c.add(finding)
	}
}

// findPayloads adds the encoded bytecode in a configuration to that of the layer whose name is nearest.
// The JSON decoder has bounded the depth.
func findPayloads(value any, layer string, payloads map[string][]string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			findPayloads(item, layer, payloads)
		}
	case map[string]any:
		if name, ok := value["name"].(string); ok {
			layer = name
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if value[key+"_type"] == "lambda" || key == "config" && value["class_name"] == "__lambda__" {
				payloads[layer] = append(payloads[layer], codeIn(value[key]))
			} else {
				findPayloads(value[key], layer, payloads)
			}
		}
	}
}

// codeIn picks the code from a dumped function, which Keras has written as a list, a tagged tuple and an object.
func codeIn(function any) string {
	if object, ok := function.(map[string]any); ok {
		if function = object["items"]; function == nil {
			function = object["code"]
		}
	}
	if list, ok := function.([]any); ok && len(list) > 0 {
		function = list[0]
	}
	code, _ := function.(string)
	return code
}
