package check

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/fault"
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
			finding.Evidence = appendStrings(finding.Evidence, code)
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

// appendStrings adds the names and string constants in marshalled Python code. The layout of
// code differs by Python version but that of a string does not, so they are found by their tags.
func appendStrings(found []string, encoded string) []string {
	const maxLen = 2000
	code, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil { // early Keras stored the bytes as they are
		code = []byte(encoded)
	}
	for len(code) > 0 && len(found) < maxListed {
		text, rest := cutMarshalled(code)
		if code = rest; len(text) > maxLen {
			text = strings.ToValidUTF8(text[:maxLen], "") + gap
		}
		if text != "" && !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	return found
}

// cutMarshalled takes a readable string off the front of code, or else one byte.
func cutMarshalled(code []byte) (text string, rest []byte) {
	const isShared = 0x80
	var size uint64
	switch tag := code[0] &^ isShared; {
	case (tag == 'z' || tag == 'Z') && len(code) > 2:
		size, rest = uint64(code[1]), code[2:]
	case strings.IndexByte("aAstu", tag) >= 0 && len(code) > 5:
		size, rest = uint64(binary.LittleEndian.Uint32(code[1:])), code[5:]
	}
	isBinary := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	if size == 0 || size > uint64(len(rest)) || bytes.ContainsFunc(rest[:size], isBinary) {
		return "", code[1:]
	}
	return string(rest[:size]), rest[size:]
}
