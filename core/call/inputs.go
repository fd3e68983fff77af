package call

import (
	"context"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An Input says what the graph expects of a signature's input, beyond its type and shape.
type Input struct {
	Default  string       // its first values, spelled for people; "" if the signature has none for it
	ParsedBy []link.Place // the calls that lead to the first node that parses it as a tf.Example, then that node
	Features []Feature    // of that tf.Example, by name
	Image    bool         // it is an encoded image
	Part     string       // of a sparse or ragged argument that TF2 split up, such as "ragged row_splits"

	sequence bool   // it is a tf.SequenceExample
	single   bool   // it is parsed as one string, not as a batch
	part     *part  // set with Part
	asset    string // the path that it is fed, if it is no input but names an asset
}

// IsExample reports whether each string of the input is a serialized tf.Example or tf.SequenceExample.
func (in Input) IsExample() bool { return len(in.ParsedBy) > 0 }

// ExampleClass is "tf.Example" or "tf.SequenceExample".
func (in Input) ExampleClass() string {
	if in.sequence {
		return "tf.SequenceExample"
	}
	return "tf.Example"
}

// Inputs describes each of signature.Inputs, in that order.
func Inputs(ctx context.Context, meta *savedmodel.MetaGraph, signature *savedmodel.Signature) ([]Input, error) {
	inputs := make([]Input, len(signature.Inputs))
	paths := newPaths(ctx, meta.Graph)
	parts := findParts(paths, meta.Objects, signature)
	for i, port := range signature.Inputs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if dtype, _ := paths.declared(port); dtype == tensor.String && port.Encoding == savedmodel.Dense {
			inputs[i] = followStrings(paths, port.Tensor)
		}
		if constant, ok := signature.Defaults[port.Key]; ok {
			inputs[i].Default = preview(constant)
		}
		if part, ok := parts[port.Key]; ok {
			inputs[i].Part, inputs[i].part = part.layout+" "+part.name, &part
		}
	}
	return inputs, nil
}

// preview spells a constant's first values.
func preview(constant graph.Constant) string {
	const shown, stringBytes = 8, 64
	source, err := constant.Tensor()
	var values []tensor.Value
	if err == nil {
		values, err = source.Values(0, shown, stringBytes)
	}
	if err != nil {
		return "unreadable"
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	if rest := source.Len() - int64(len(values)); rest > 0 {
		texts = append(texts, "and "+plain.Number(rest)+" more")
	}
	if len(source.Shape) == 0 {
		return strings.Join(texts, "")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
