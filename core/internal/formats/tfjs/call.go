package tfjs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const program = `// npm install @tensorflow/tfjs
// In a browser, pass the URL of the JSON file to tf.%[1]s, in place of fromDisk.
const fs = require("fs");
const path = require("path");
const tf = require("@tensorflow/tfjs");

function fromDisk(file) {
  const shard = (name) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), name))).buffer;
  const weights = async (groups) => [tf.io.getWeightSpecs(groups), groups.flatMap((group) => group.paths.map(shard))];
  return { load: () => tf.io.getModelArtifactsForJSON(JSON.parse(fs.readFileSync(file, "utf8")), weights) };
}

async function main() {
  const model = await tf.%[1]s(fromDisk(%[2]s));
%[3]s
  for (const [i, output] of [outputs].flat().entries()) {
    console.log(%[4]s[i], output.dtype, output.shape);
    output.print();
  }
}

main();
`

// quote is the only way in which a model's text enters the program.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return plain.JSON(string(quoted))
}

func (m *model) writeProgram(path string, signature *savedmodel.Signature) (string, error) {
	signature = cmp.Or(m.inOrder, signature)
	var inputs strings.Builder
	var names, tensors []string
	for _, port := range signature.Inputs {
		if inputs.WriteString("    "); m.ID == graphID {
			inputs.WriteString(quote(port.Key) + ": ")
		}
		fmt.Fprintf(&inputs, "%s, // %s, shape %s\n", example(port), quote(port.Key), strings.ReplaceAll(port.Shape.String(), "-1", "any"))
	}
	for _, port := range signature.Outputs {
		names, tensors = append(names, quote(port.Key)), append(tensors, quote(port.Tensor))
	}
	loader, call := "loadLayersModel", "  const outputs = model.predict([\n"+inputs.String()+"  ]);"
	if m.ID == graphID {
		loader, call = "loadGraphModel", "  const inputs = {\n"+inputs.String()+"  };\n  const outputs = await model.executeAsync(inputs, ["+strings.Join(tensors, ", ")+"]);"
	}
	return fmt.Sprintf(program, loader, quote(path), call, "["+strings.Join(names, ", ")+"]"), nil
}

// example has one of the few types of TensorFlow.js.
func example(port savedmodel.Port) string {
	shape := format.ExampleShape(port.Shape).String()
	switch port.DType.Class() {
	case tensor.ClassString:
		return "tf.fill(" + shape + `, "example")`
	case tensor.ClassBool:
		return "tf.zeros(" + shape + `, "bool")`
	case tensor.ClassSigned, tensor.ClassUnsigned:
		return "tf.zeros(" + shape + `, "int32")`
	}
	return "tf.zeros(" + shape + `, "float32")`
}
