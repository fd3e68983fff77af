package kerasconfig

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules are compared with real Keras in the tests of formats/keras.

func parseAndRead(text string) (*Layer, error) {
	config, err := Parse("m.json", text)
	if err != nil {
		return nil, err
	}
	return Read("m.json", config)
}

func mustRead(t *testing.T, text string) *Graph {
	t.Helper()
	model, err := parseAndRead(text)
	if err != nil {
		t.Fatal(err)
	}
	return model.Graph
}

func sequential(shape string, layers ...string) string {
	return `{"class_name": "Sequential", "config": {"layers": [` + layer("InputLayer", `"batch_shape": `+shape) + ", " + strings.Join(layers, ", ") + `]}}`
}

func layer(class, arguments string) string {
	return `{"class_name": "` + class + `", "config": {` + arguments + `}}`
}

// functional takes each layer as a name, and the JSON of its inbound nodes.
func functional(output string, namesAndNodes ...string) string {
	text := `{"class_name": "Model", "config": {"input_layers": [["in", 0, 0]], "output_layers": [["` + output + `", 0, 0]], "layers": [
		{"class_name": "InputLayer", "name": "in", "config": {"batch_input_shape": [null, 4]}}`
	for i := 0; i < len(namesAndNodes); i += 2 {
		text += `, {"class_name": "Add", "name": "` + namesAndNodes[i] + `", "config": {}, "inbound_nodes": ` + namesAndNodes[i+1] + `}`
	}
	return text + "]}}"
}

func TestRunWithOtherSizes(t *testing.T) {
	inner := sequential("[null, null, null, 3]", layer("Conv2D", `"filters": 8, "kernel_size": [3, 3], "strides": [2, 2], "padding": "valid"`))
	g := mustRead(t, sequential("[null, null, null, 3]", inner, layer("Flatten", "")))
	if got := g.Declared.Results()[0].Shape.String(); got != "[-1, -1]" {
		t.Errorf("declared: %s", got)
	}
	trace := g.Run([]Tensor{{Shape: tensor.Shape{2, 9, 11, 3}}})
	if got := fmt.Sprint(trace.Results(), trace.Inner[1].Results()); got != "[{[2, 160] float32}] [{[2, 4, 5, 8] float32}]" {
		t.Errorf("got %s", got)
	}
}

func TestAfterACustomLayerShapesAreUnknownUnlessStored(t *testing.T) {
	dense := `{"class_name": "Dense", "config": {"units": 2}%s}`
	for stored, want := range map[string]string{"": "unknown rank", `, "build_config": {"input_shape": [null, 7]}`: "[-1, 2]"} {
		g := mustRead(t, sequential("[null, 4]", layer("Mine", ""), fmt.Sprintf(dense, stored)))
		if got := g.Declared.Results()[0].Shape.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got := g.Run([]Tensor{{Shape: tensor.Shape{1, 5}}}).Results()[0].Shape; got != nil {
			t.Errorf("a stored shape outlives its input: %s", got)
		}
	}
}

func TestALayerThatWasThawedInAFrozenModel(t *testing.T) {
	for argument, trains := range map[string]bool{"batch_shape": true, "batch_input_shape": false} {
		frozen := strings.Replace(sequential("[null, 2]", layer("Dense", `"units": 1`)), `"layers"`, `"trainable": false, "layers"`, 1)
		g := mustRead(t, strings.ReplaceAll(sequential("[null, 2]", frozen), "batch_shape", argument))
		if got := g.Layers[1].Graph.Layers[1].IsTrainable(); got != trains {
			t.Errorf("with %s: got %v", argument, got)
		}
	}
}

func TestKeras1Arguments(t *testing.T) {
	g := mustRead(t, `{"class_name": "Sequential", "config": [`+
		layer("Convolution2D", `"batch_input_shape": [null, 3, 9, 9], "dim_ordering": "th", "nb_filter": 4, "nb_row": 3, "nb_col": 2, "subsample": [2, 1], "border_mode": "valid"`)+
		", "+layer("MaxPooling2D", `"dim_ordering": "th", "pool_size": [2, 2]`)+", "+layer("Dense", `"output_dim": 5`)+"]}")
	if got := g.Declared.Results()[0].Shape.String(); got != "[-1, 4, 2, 5]" {
		t.Errorf("got %s", got)
	}
}

func TestBrokenConnectionsAreProblems(t *testing.T) {
	g := mustRead(t, functional("b", "a", `[[["in", 0, 0], ["b", 0, 0]]]`, "b", `[[["a", 0, 0], ["gone", 0, 0], ["in", 3, 0]]]`))
	var got []string
	for _, problem := range g.Problems {
		got = append(got, fmt.Sprint(problem.Layer.Name, " ", problem.Target, " ", problem.IsCycle))
	}
	if want := "[b gone false b in false b a true]"; fmt.Sprint(got) != want || len(g.Calls) != 3 {
		t.Errorf("got %v and %d calls, want %s", got, len(g.Calls), want)
	}
}

func TestLimits(t *testing.T) {
	// Each level calls the one below it ten times.
	bomb := functional("in")
	for range 8 {
		entry := strings.TrimSuffix(bomb, "}") + `, "name": "m", "inbound_nodes": [` + strings.Repeat(`[["in", 0, 0]], `, 9) + `[["in", 0, 0]]]}`
		bomb = strings.TrimSuffix(functional("m"), "]}}") + ", " + entry + "]}}"
	}
	for text, want := range map[string]fault.Kind{
		bomb: fault.TooLarge, strings.Repeat("[", 300): fault.TooLarge, `{"class_name": "Model", "config": {"a": [1, 2`: fault.Truncated,
		`{"class_name": Model}`: fault.Damaged, `{"config": {}}`: fault.Damaged,
	} {
		if _, err := parseAndRead(text); err == nil || fault.From("", err).Kind != want {
			t.Errorf("%.50s: got %v, want %s", text, err, want)
		}
	}
}

func TestPythonsJSON(t *testing.T) {
	v, err := Parse("", `{"z": NaN, "a": [-Infinity, "caf\u00e9"], "t": {"class_name": "__tuple__", "items": [null, 2]}}`)
	if err != nil || v.Get("a").At(1).Text() != "café" || v.Get("z").JSON() != "NaN" || v.Get("t").Shape().String() != "[-1, 2]" {
		t.Errorf("got %s (%v)", v.JSON(), err)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"k28_json/model.json", "k3_json/model.json", "k3_residual/model/config.json"} {
		data, err := os.ReadFile("../../../test/fixtures/keras/corpus/generated/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	for class := range families() {
		f.Add(sequential("[null, 6, 4]", layer(class, `"axis": [-1], "equation": "abc,cd->abd", "bias_axes": "d", "layer": `+layer("GRU", `"units": 1`)), layer(class+"1D", `"strides": 0`)))
	}
	for name := range operators() {
		f.Add(strings.Replace(functional("a", "a", `[["in", 0, 0, {"axis": 1, "slice_spec": [{"step": -1}, 0]}]]`), `"Add", "name": "a", "config": {`, `"TFOpLambda", "name": "a", "config": {"function": "`+name+`"`, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		model, err := parseAndRead(text)
		if _, unparsed := Parse("", text); unparsed != nil && json.Valid([]byte(text)) && fault.From("", unparsed).Kind != fault.TooLarge {
			t.Errorf("valid JSON is refused: %v", unparsed)
		}
		if err == nil && model.Graph != nil {
			model.Graph.Run([]Tensor{{Shape: tensor.Shape{1, 2, 3}}}).Results()
		}
	})
}
