package tflite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const helpers = `

def quantize(real, dtype, scale, zero_point):
    limits = np.iinfo(dtype)
    return np.clip(np.round(real / scale) + zero_point, limits.min, limits.max).astype(dtype)

`

// writePython writes a program that runs a signature on zeros. The model's text enters it only quoted.
func (m *model) writePython(path string, built *savedmodel.Signature) (string, error) {
	s := m.signatureOf[built]
	if s == nil {
		return "", errors.New("the model has no such signature")
	}
	var program strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&program, format+"\n", args...) }
	line("import numpy as np")
	m.writeImport(line)
	if slices.ContainsFunc(built.Inputs, func(port savedmodel.Port) bool { return hasOneScale(port.Quantization) }) {
		line("%s", helpers[:len(helpers)-1])
	}
	line("\ninterpreter = Interpreter(model_path=%s)", python.Quote(path))
	if s.isImplied {
		line("interpreter.allocate_tensors()")
		for _, index := range s.subgraph.inputs {
			v := s.subgraph.tensors[index]
			line("interpreter.set_tensor(%d, %s)  # %s", index, example(v), python.Quote(clip(v.key, maxName)))
		}
		line("interpreter.invoke()\n")
		for _, index := range s.subgraph.outputs {
			v := s.subgraph.tensors[index]
			line("print(%s, %s)", python.Quote(v.key), realOf(fmt.Sprintf("interpreter.get_tensor(%d)", index), v))
		}
		return program.String(), nil
	}
	line("inputs = {")
	for _, port := range built.Inputs {
		line("    %s: %s,", python.Quote(port.Key), example(s.inputs[port.Key]))
	}
	line("}\noutputs = interpreter.get_signature_runner(%s)(**inputs)\n", python.Quote(s.key))
	for _, port := range built.Outputs {
		line("print(%s, %s)", python.Quote(port.Key), realOf("outputs["+python.Quote(port.Key)+"]", s.outputs[port.Key]))
	}
	return program.String(), nil
}

func (m *model) writeImport(line func(format string, args ...any)) {
	var needsFlex bool
	var custom []string
	for _, op := range m.allOperators() {
		if _, isFlex := op.flexOp(); isFlex {
			needsFlex = true
		} else if op.isCustom {
			custom = append(custom, python.Quote(op.op))
		}
	}
	if needsFlex {
		line("import tensorflow as tf  # LiteRT's own package lacks the Flex ops that the model has\n\nInterpreter = tf.lite.Interpreter")
	} else {
		line("\ntry:\n    from ai_edge_litert.interpreter import Interpreter  # pip install ai-edge-litert")
		line("except ImportError:\n    import tensorflow as tf\n\n    Interpreter = tf.lite.Interpreter")
	}
	if slices.Sort(custom); custom != nil {
		line("# The model runs only where these custom ops are registered: %s", prose.Series(slices.Compact(custom), 8))
	}
}

func hasOneScale(q *tensor.Quantization) bool { return q != nil && len(q.Scales) == 1 && q.IsFinite() }

// example makes an input of the stored shape, which has 1 for each open size.
func example(v *value) string {
	shape, dtype := v.shape.String(), python.Quote(v.dtype.String())
	switch q := v.scaling(); {
	case v.dtype == tensor.String:
		return "np.full(" + shape + `, b"example")`
	case hasOneScale(q):
		return fmt.Sprintf("quantize(np.zeros(%s), %s, scale=%v, zero_point=%d)", shape, dtype, float32(q.Scales[0]), q.ZeroPoint(0))
	}
	return "np.zeros(" + shape + ", dtype=" + dtype + ")"
}

func realOf(stored string, v *value) string {
	if q := v.scaling(); hasOneScale(q) {
		return fmt.Sprintf("%v * (%s.astype(np.float32) %s)", float32(q.Scales[0]), stored, strings.Replace(fmt.Sprintf("- %d", q.ZeroPoint(0)), "- -", "+ ", 1))
	}
	return stored
}
