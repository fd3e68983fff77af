// Package convertible predicts what the TFLite converter will make of a TensorFlow model. docs/tflite.md states its rules.
package convertible

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

const needsFlex, notConvertible = "needs-flex", "not-convertible"

// Codes are those of the target's findings.
var Codes = []format.Code{
	{
		Code: notConvertible, Severity: "error", Title: "An op does not convert to TFLite",
		Why: "Neither a builtin nor the Flex library can stand in for it, so the converter stops.",
	},
	{
		Code: needsFlex, Severity: "warning", Title: "An op converts only with Flex",
		Why: "The converter stops unless SELECT_TF_OPS is allowed. The app then needs the Flex library, which is many megabytes, and which microcontrollers do not have.",
	},
}

// Target is "tflite", for a model that has a graph.
func Target(model *format.Contents) format.Target {
	return format.Target{ID: "tflite", Title: "TFLite conversion", Check: func(ctx context.Context) (format.Outcome, error) {
		metaGraph := model.Main()
		variables, err := model.Variables(ctx, metaGraph)
		if err != nil {
			return format.Outcome{}, err
		}
		p := &prediction{
			ctx: ctx, graph: metaGraph.Graph, metaGraph: slices.Index(model.MetaGraphs, metaGraph), variables: variables,
			effects: inline.NewEffects(metaGraph.Graph), left: map[string]*leftOp{}, entered: map[*graph.Function]bool{}, judged: map[*graph.Node]bool{},
		}
		p.effects.Ignore("Assert")
		runs, skipped := convertedRuns(metaGraph)
		if err := p.predict(runs); err != nil {
			return format.Outcome{}, err
		}
		return p.outcome(skipped), nil
	}}
}

// convertedRuns has a run for each signature that the converter takes or, without any, one of all that nothing reads.
func convertedRuns(metaGraph *savedmodel.MetaGraph) (runs []graph.Run, skipped []string) {
	signatures := slices.DeleteFunc(slices.Clone(metaGraph.Signatures), (*savedmodel.Signature).IsInternal)
	isDefault := func(s *savedmodel.Signature) bool { return s.Key == "serving_default" }
	hasChild := func(name string) bool {
		root := metaGraph.Objects.Object(0)
		return root != nil && slices.ContainsFunc(root.Children, func(child objects.Child) bool { return child.Name == name })
	}
	onlyDefault := hasChild("serve") && !hasChild("_default_save_signature") && slices.ContainsFunc(signatures, isDefault)
	for _, signature := range signatures {
		if !onlyDefault || isDefault(signature) {
			runs = append(runs, signature.Run())
		} else if signature.Key != "serve" { // which Keras 3 writes as a copy
			skipped = append(skipped, tfrules.Quote(signature.Key))
		}
	}
	if runs != nil {
		return runs, skipped
	}
	var whole graph.Run
	for i := range metaGraph.Graph.Nodes {
		if node := &metaGraph.Graph.Nodes[i]; len(metaGraph.Graph.Uses(i)) == 0 && len(metaGraph.Graph.OutputSlots(node)) > 0 {
			whole.Fetches = append(whole.Fetches, node.Name)
		}
	}
	return []graph.Run{whole}, nil
}

// A leftOp is a TensorFlow op that no builtin replaces.
type leftOp struct {
	cause
	nodes []weights.Node
}

// A cause is why, and how to get round it. Both are whole sentences.
type cause struct{ reason, fix string }

func (p *prediction) outcome(skipped []string) format.Outcome {
	var outcome format.Outcome
	ops := map[string][]string{}
	for _, op := range slices.Sorted(maps.Keys(p.left)) {
		left := p.left[op]
		finding := format.Finding{Code: needsFlex, Subject: op, Nodes: left.nodes, Problem: left.reason, Advice: cmp.Or(left.fix, fixes[op])}
		switch {
		case left.cause == plainIntegers:
			finding.Code = notConvertible
		case has(known().Flex, op):
			finding.Advice = cmp.Or(finding.Advice, "Compute it outside the model, or with other ops.") + " Or add tf.lite.OpsSet.SELECT_TF_OPS to the converter's target_spec.supported_ops."
		default:
			finding.Code, finding.Problem = notConvertible, finding.Problem+" Flex does not take it."
			finding.Advice = cmp.Or(finding.Advice, "Compute it outside the model, or with other ops. With allow_custom_ops the converter writes a file, but no stock runtime can run it.")
		}
		outcome.Findings, ops[finding.Code] = append(outcome.Findings, finding), append(ops[finding.Code], op)
	}
	switch outcome.Headline = "No op was found that would stop a conversion to TFLite with builtins only"; {
	case ops[notConvertible] != nil:
		outcome.Headline = "It will probably not convert to TFLite, because of " + prose.Series(ops[notConvertible], 3)
	case ops[needsFlex] != nil:
		outcome.Headline = "It will probably convert to TFLite only with Flex, because of " + prose.Series(ops[needsFlex], 3)
	}
	outcome.Detail = "This is a prediction from the ops, for the converter of TensorFlow 2.19 with its default settings. A conversion can also fail for other reasons."
	check := format.Check{Name: "Ops without a TFLite builtin", Extent: plain.Count(len(p.judged), "node"), Codes: []string{notConvertible, needsFlex}}
	if skipped != nil {
		outcome.Detail += ` The model has an attribute "serve", so the converter takes only "serving_default", and leaves out ` + prose.Series(skipped, 3) + " without a word."
	}
	if check.IsPartial = p.hasModule; check.IsPartial {
		check.Extent += ", but not the ops inside XlaCallModule"
		outcome.Detail += " The ops inside its XlaCallModule were not judged."
	}
	outcome.Checks = []format.Check{check}
	return outcome
}

// plainIntegers stops the converter even with Flex.
var plainIntegers = cause{
	"It multiplies plain int8 values, as after Keras's quantize, and the converter makes an invalid builtin of it.",
	"Export the float model, and quantize it with the converter's optimizations.",
}

const (
	fixedBatch    = "Export with a fixed batch size, as in input_signature=[tf.TensorSpec([1, …])]; Keras 3 forgets the model's own without that."
	decodeOutside = "Decode in the app, and give the model pixels or samples."
	parseOutside  = "Export a signature that takes the features as tensors, not serialized examples."
	textOutside   = "Turn text into ids in the app, and give the model those."
	plainResize   = "Resize with the method bilinear or nearest."
	plainBranches = "Use nested tf.cond in place of tf.switch_case."
)

var fixes = map[string]string{
	"DecodeJpeg": decodeOutside, "DecodePng": decodeOutside, "DecodeImage": decodeOutside, "DecodeWav": decodeOutside,
	"ParseExample": parseOutside, "ParseExampleV2": parseOutside,
	"StringSplitV2": textOutside, "StringLower": textOutside, "StaticRegexReplace": textOutside, "StringToHashBucketFast": textOutside,
	"ResizeArea": plainResize, "ResizeBicubic": plainResize, "ScaleAndTranslate": "Resize with the method bilinear or nearest, and without antialias.",
	"Case": plainBranches, "StatelessCase": plainBranches,
	"CombinedNonMaxSuppression": "Use tf.image.non_max_suppression, which has a builtin, once for each class.",
	"Erf":                       "If it is part of a GELU, use tf.nn.gelu, which has a builtin.",
	"PrintV2":                   "Remove tf.print.",
}
