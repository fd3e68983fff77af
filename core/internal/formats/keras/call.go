package keras

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// writePython writes a program that loads the file and calls it on zeros. The model's text enters it only quoted.
func (m *model) writePython(path string, _ *savedmodel.Signature) (string, error) {
	if m.root == nil {
		return "", errors.New("the file has no config to build a model from; build the model in your own code, and call model.load_weights(" + python.Quote(path) + ")")
	}
	var program strings.Builder
	line := func(text string, args ...any) { fmt.Fprintf(&program, text+"\n", args...) }
	feed, usesTensorFlow := m.pythonInputs()
	if line("import numpy as np"); usesTensorFlow {
		line("import tensorflow as tf")
	}
	isKeras3 := m.major() == 3 || m.ID != configID && m.try(keras3).buildsModel()
	if isKeras3 {
		line("import keras")
	} else {
		line("\n# The file is for Keras 2, which from TensorFlow 2.16 on is a package of its own: pip install tf_keras")
		line("try:\n    import tf_keras as keras\nexcept ImportError:\n    from tensorflow import keras")
	}
	line("")
	if m.major() == 1 {
		line("# Keras 1 wrote this file. Only releases of Keras up to 2.2 convert its layers.")
	}
	if m.store.isByPath() && (m.store.hasOldPaths || m.store.hasBackslashes) {
		line("# Only the release of Keras that wrote this file, on the same operating system, finds its weights.")
	}
	if isKeras3 && m.ID != configID && slices.ContainsFunc(m.try(keras3).list, func(f format.Finding) bool { return f.Code == classMissing }) {
		line("# Keras 3.15 does not find some of this file's classes. tfloupe check --target keras3 names them, and the way out.")
	}
	var options string
	if names := m.customNames(); len(names) > 0 {
		line("custom_objects = {  # from the model's author")
		for _, name := range names {
			line("    # %s: ...,", python.Quote(name))
		}
		line("}")
		options = ", custom_objects=custom_objects"
	}
	if slices.ContainsFunc(m.objects(), func(o object) bool { return len(o.bytecodes()) > 0 }) {
		line("# Loading runs Python bytecode from the file, so go on only if you trust its author.")
		if isKeras3 || m.ID == archiveID {
			line("# Keras refuses it until you add safe_mode=False.")
		}
	}
	if m.ID == configID {
		line("with open(%s, encoding=\"utf-8-sig\") as file:  # it has no weights, so they start at random", python.Quote(path))
		line("    model = keras.models.model_from_json(file.read()%s)", options)
	} else {
		if m.isZip && !m.isNamed(".keras") || m.ID == legacyID && isKeras3 && !m.isNamed(".h5", ".hdf5") {
			line("# Keras goes by the name, so first give the file the ending that tfloupe check names.")
		}
		line("model = keras.models.load_model(%s, compile=False%s)", python.Quote(path), options)
	}
	line("\n%s", feed)
	line("outputs = model.predict(inputs, verbose=0)\nprint(outputs)")
	return program.String(), nil
}

func (m *model) pythonInputs() (statement string, usesTensorFlow bool) {
	ports := []kerasconfig.Port{{}}
	inputs := []kerasconfig.Tensor{{Shape: m.root.Entry.Get("build_config").Get("input_shape").Shape()}}
	if g := m.root.Graph; g != nil && len(g.Inputs) > 0 {
		ports, inputs = g.Inputs, nil
		for _, port := range ports {
			inputs = append(inputs, g.Declared.At(port.Source))
		}
	}
	var values, remarks []string
	for i, input := range inputs {
		remark := "shape " + strings.ReplaceAll(input.Shape.String(), "-1", "any")
		if input.Shape == nil {
			remark = "the file does not say what shape this has"
		}
		if ports[i].Key == "" && ports[i].Call != nil {
			remark = python.Quote(ports[i].Call.Layer.Name) + ", " + remark
		}
		values, remarks = append(values, zeros(input)), append(remarks, remark)
		usesTensorFlow = usesTensorFlow || input.DType == tensor.String
	}
	if len(inputs) == 1 && ports[0].Key == "" {
		return "inputs = " + values[0] + "  # " + remarks[0], usesTensorFlow
	}
	// The ports are the leaves of the config's lists and dicts, in its order.
	var text strings.Builder
	var spell func(v kerasconfig.Value, indent, end string)
	spell = func(v kerasconfig.Value, indent, end string) {
		switch inner := indent + "    "; {
		case v.At(0).IsText() && len(values) > 0:
			text.WriteString(values[0] + end + "  # " + remarks[0])
			values, remarks = values[1:], remarks[1:]
		case v.IsList():
			text.WriteString("[")
			for item := range v.Items() {
				text.WriteString(inner)
				spell(item, inner, ",")
			}
			text.WriteString(indent + "]" + end)
		default:
			text.WriteString("{")
			for key, member := range v.Members() {
				text.WriteString(inner + python.Quote(key) + ": ")
				spell(member, inner, ",")
			}
			text.WriteString(indent + "}" + end)
		}
	}
	spell(m.root.Config.Get("input_layers"), "\n", "")
	return "inputs = " + text.String(), usesTensorFlow
}

func zeros(input kerasconfig.Tensor) string {
	shape := format.ExampleShape(input.Shape).String()
	switch input.DType {
	case tensor.String:
		return "tf.fill(" + shape + `, "example")`
	case tensor.Invalid, tensor.Bfloat16: // Keras casts it
		input.DType = tensor.Float32
	}
	return "np.zeros(" + shape + ", dtype=" + python.Quote(input.DType.String()) + ")"
}
