package main

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

type expectedRequest struct {
	Signature string
	Inputs    map[string]struct {
		DType    string
		Shape    []int
		Features map[string]struct {
			DType string
			Count *int
		}
	}
}

func TestRecordedCalls(t *testing.T) {
	const folder = "../../test/fixtures/trouble"
	var manifest struct {
		Cases []struct {
			Name           string
			Args           []string
			Status         int
			Stdout, Stderr []any
			Request        *expectedRequest
		}
	}
	data, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, test := range manifest.Cases {
		if !strings.HasPrefix(test.Name, "call/") {
			continue
		}
		ran++
		t.Run(test.Name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			command := exec.Command("tfloupe", test.Args...)
			command.Dir, command.Stdout, command.Stderr = folder, &stdout, &stderr
			if err := command.Run(); command.ProcessState.ExitCode() != test.Status {
				t.Fatalf("%v, want status %d: %s", err, test.Status, &stderr)
			}
			for output, words := range map[*strings.Builder][]any{&stdout: test.Stdout, &stderr: test.Stderr} {
				for _, word := range words {
					if !strings.Contains(output.String(), word.(string)) {
						t.Errorf("%q is not in:\n%s", word, output)
					}
				}
			}
			if test.Request != nil {
				checkRequest(t, *test.Request, stdout.String())
			}
		})
	}
	if ran == 0 {
		t.Fatal("the manifest has no calls")
	}
}

func checkRequest(t *testing.T, want expectedRequest, text string) {
	var body struct {
		Signature string `json:"signature_name"`
		Inputs    map[string]any
		Instances []map[string]any
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil || body.Signature != want.Signature || (body.Inputs == nil) == (len(body.Instances) == 0) {
		t.Fatalf("%v in:\n%s", err, text)
	}
	if body.Inputs == nil {
		body.Inputs = map[string]any{}
		for key, row := range body.Instances[0] {
			body.Inputs[key] = slices.Repeat([]any{row}, len(body.Instances))
		}
	}
	if !slices.Equal(slices.Sorted(maps.Keys(body.Inputs)), slices.Sorted(maps.Keys(want.Inputs))) {
		t.Fatalf("other inputs than %v in:\n%s", want.Inputs, text)
	}
	for key, input := range want.Inputs {
		value, shape := body.Inputs[key], []int{}
		for list, ok := value.([]any); ok; list, ok = value.([]any) {
			value, shape = list[0], append(shape, len(list))
		}
		zero := map[string]any{"float32": json.Number("0.0"), "int64": json.Number("0"), "bool": false, "string": ""}[input.DType]
		if !slices.Equal(shape, input.Shape) || input.Features == nil && value != zero {
			t.Errorf("%s has the shape %v and the value %#v, want %+v", key, shape, value, input)
		}
		for name, feature := range input.Features {
			example, _ := base64.StdEncoding.DecodeString(value.(map[string]any)["b64"].(string))
			if dtype, count := featureOf(example, name); dtype != feature.DType || feature.Count != nil && count != *feature.Count {
				t.Errorf("the feature %s has %d values of %q", name, count, dtype)
			}
		}
	}
}

// featureOf reads a tf.Example whose numbers are packed zeros.
func featureOf(example []byte, name string) (dtype string, count int) {
	for _, entry := range nestedFields(nestedFields(example)[1][0])[1] {
		if parts := nestedFields(entry); string(parts[1][0]) == name {
			for number, list := range nestedFields(parts[2][0]) {
				values := nestedFields(list[0])[1]
				return []string{"string", "float32", "int64"}[number-1], []int{len(values), len(values[0]) / 4, len(values[0])}[number-1]
			}
		}
	}
	return "", 0
}

func nestedFields(message []byte) map[protowire.Number][][]byte {
	fields := map[protowire.Number][][]byte{}
	for len(message) > 0 {
		number, _, tagSize := protowire.ConsumeTag(message)
		content, size := protowire.ConsumeBytes(message[tagSize:])
		fields[number], message = append(fields[number], content), message[tagSize+size:]
	}
	return fields
}
