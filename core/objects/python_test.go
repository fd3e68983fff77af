package objects_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func TestValuesAreSpelledAsInPython(t *testing.T) {
	type value = objects.Value
	text := func(s string) value { return value{Kind: objects.ValueString, Name: s} }
	float := func(f float64) value { return value{Kind: objects.ValueFloat, Float: f} }
	tuple := func(items ...value) value { return value{Kind: objects.ValueTuple, Items: items} }
	one := value{Kind: objects.ValueInt, Int: 1, Key: "a"}
	for want, v := range map[string]value{
		`"it's"`:                      text("it's"),
		`'\'"\\\n\x1b重😀\u202e'`:       text("'\"\\\n\x1b重😀\u202e"),
		"(2.0, 0.0001, 1e-05, 1e+16)": tuple(float(2), float(1e-4), float(1e-5), float(1e16)),
		"(nan, inf, -inf, -0.5)":      tuple(float(math.NaN()), float(math.Inf(1)), float(math.Inf(-1)), float(-0.5)),
		"(1,)":                        tuple(one),
		"[]":                          {Kind: objects.ValueList},
		"{'a': 1}":                    {Kind: objects.ValueDict, Items: []value{one}},
		"Point(a=1)":                  {Kind: objects.ValueNamedTuple, Name: "Point", Items: []value{one}},
		"TensorShape(None)":           {Kind: objects.ValueShape},
		"Masked.Spec(mask=1)": {
			Kind: objects.ValueTypeSpec, Class: "EXTENSION_TYPE_SPEC", Name: "Masked.Spec", Items: []value{tuple(tuple(text("mask"), one))},
		},
		"<tf.Tensor: shape=(2,), dtype=int64>":                  {Kind: objects.ValueTensor, DType: tensor.Int64, Shape: tensor.Shape{2}},
		"TensorSpec(shape=<unknown>, dtype=tf.bool, name=None)": {Kind: objects.ValueTensorSpec, DType: tensor.Bool},
	} {
		if got := v.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestArgumentsHaveTheirNames(t *testing.T) {
	for _, test := range []struct{ model, function, parameters, arguments string }{
		{"tf28_keras_mlp", "__call__", "(inputs, training=False, mask=None)",
			"[inputs=TensorSpec(shape=(None, 4), dtype=tf.float32, name='features') training=False mask=None]"},
		{"inputs_composite_tf2", "serve", "(sparse, ragged)",
			"[sparse=SparseTensorSpec(TensorShape([None, 10]), tf.float32) ragged=RaggedTensorSpec(TensorShape([None, None]), tf.int32, 1, tf.int64)]"},
	} {
		model, err := core.Opener{}.Open(context.Background(), os.DirFS("../../test/fixtures/corpus/generated"), test.model+"/model")
		if err != nil {
			t.Fatal(err)
		}
		defer model.Close()
		all := model.Main().Objects
		var function *objects.Object
		for _, child := range all.Objects[0].Children {
			if child.Name == test.function {
				function = all.Object(child.Object)
			}
		}
		if got, err := function.Parameters(); got != test.parameters || err != nil {
			t.Errorf("%s: parameters %s, %v", test.model, got, err)
		}
		if got, err := all.Traces[function.Traces[0]].NamedArguments(function); fmt.Sprint(got) != test.arguments || err != nil {
			t.Errorf("%s: arguments %s, %v", test.model, got, err)
		}
	}
}
