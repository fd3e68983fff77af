package tflite

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

const flexOp, customOp, missingSubgraph = "flex-op", "custom-op", "missing-subgraph"

var codes = []format.Code{
	{
		Code: flexOp, Severity: "warning", Title: "An op needs the Flex library",
		Why: "The small LiteRT runtimes have only builtin ops. Flex adds TensorFlow's own kernels, and many megabytes; microcontrollers do not have it.",
	},
	{
		Code: customOp, Severity: "warning", Title: "An op needs its maker's code",
		Why: "An interpreter refuses the model unless the program has registered the op, or has loaded the delegate that runs it.",
	},
	{
		Code: missingSubgraph, Severity: "error", Title: "An op runs a subgraph that is not there",
		Why: "The interpreter refuses the model when it prepares that op.",
	},
}

// makers says where the custom ops that people meet most come from, by the beginnings of their names.
var makers = []struct{ starts, source string }{
	{"edgetpu-custom-op", "It stands for a network that was compiled for a Coral Edge TPU, and runs only on one, with the libedgetpu delegate."},
	{"ethos-u", "It stands for a network that Vela compiled for an Arm Ethos-U, and runs only on one, with its driver."},
	{"TFLite_Detection_PostProcess", "It decodes an object detector's boxes. The standard interpreters register it; LiteRT for Microcontrollers needs AddDetectionPostprocess."},
	{"AudioSpectrogram Mfcc", "It is one of LiteRT's own audio ops, which the standard interpreters register."},
	{"Signal", "It comes from the signal library of LiteRT for Microcontrollers."},
	{"MaxPoolingWithArgmax2D MaxUnpooling2D Convolution2DTransposeBias Landmarks2TransformMatrix TransformLandmarks TransformTensorBilinear Resampler", "It comes from MediaPipe, which registers it."},
	{"TFText> TFSentencepiece tftext:", "It comes from TensorFlow Text, whose TFLite registrar adds it."},
}

func (m *model) check(context.Context) (outcome format.Outcome, _ error) {
	var order []string
	nodes, total := map[string][]weights.Node{}, 0
	for _, op := range m.allOperators() {
		if total++; op.needsOtherCode() {
			if nodes[op.op] = append(nodes[op.op], *op.node); len(nodes[op.op]) == 1 {
				order = append(order, op.op)
			}
		}
		for _, index := range op.callees() {
			if index < 0 || index >= int64(len(m.subgraphs)) {
				outcome.Findings = append(outcome.Findings, format.Finding{
					Code: missingSubgraph, Subject: op.name, Nodes: []weights.Node{*op.node}, Advice: "Copy or convert the model again.",
					Problem: fmt.Sprintf("It runs subgraph %d, and the file has only %d.", index, len(m.subgraphs)),
				})
				break
			}
		}
	}
	for _, op := range order {
		outcome.Findings = append(outcome.Findings, opFinding(op, nodes[op]))
	}
	outcome.Checks = []format.Check{{Name: "Flex and custom ops", Extent: plain.Count(total, "operator"), Codes: []string{flexOp, customOp, missingSubgraph}}}
	if external := m.countValues(func(v *value) bool { return v.isExternal }); external > 0 {
		outcome.Checks = append(outcome.Checks, format.Check{Name: "Weights in other files", Extent: "0 of " + plain.Count(external, "tensor"), IsPartial: true})
	}
	return outcome, nil
}

// needsOtherCode is true of a builtin too if it is known only by its number.
func (op *operator) needsOtherCode() bool {
	return op.isCustom || !slices.Contains(enumBuiltinOperator, op.op)
}

func opFinding(op string, nodes []weights.Node) format.Finding {
	finding := format.Finding{Code: customOp, Subject: op, Nodes: nodes, Advice: "Register the op with the interpreter, using the code from the model's maker."}
	uses := "The model has " + plain.Count(len(nodes), "operator") + " of it"
	if source, isFlex := strings.CutPrefix(op, "Flex"); isFlex {
		finding.Code, finding.Subject, finding.Problem = flexOp, source, uses+", which TensorFlow's own kernel runs."
		finding.Advice = "Run it with tf.lite.Interpreter of a TensorFlow that has Flex, or link the Select TF ops library. To do without, replace the op in the source model and convert again."
		return finding
	}
	if _, err := strconv.Atoi(op); err == nil {
		finding.Problem, finding.Advice = uses+". It is a builtin that TensorFlow 2.19 does not have yet.", "Run the model with a recent LiteRT."
		return finding
	}
	finding.Problem = uses + ", and it is no builtin."
	for _, maker := range makers {
		if slices.ContainsFunc(strings.Fields(maker.starts), func(start string) bool { return strings.HasPrefix(op, start) }) {
			finding.Problem, finding.Advice = finding.Problem+" "+maker.source, "Make sure that the runtime which you ship has it."
			return finding
		}
	}
	if graph.TensorFlow.Knows(op) {
		finding.Problem += " It is a TensorFlow op that allow_custom_ops let through, and no stock runtime has it."
		finding.Advice = "Write and register a kernel for it, or replace it in the source model and convert again."
	}
	return finding
}

func (m *model) countValues(matches func(*value) bool) (count int) {
	for v := range m.allValues() {
		if matches(v) {
			count++
		}
	}
	return count
}
