package call

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func writePython(out *source, p *plan) error {
	// tf.saved_model.load cannot lift every TF1 graph, and fails on a TF2 model without variables/.
	if p.model.Format == core.SavedModel && p.meta.Objects != nil && p.model.Checkpoint != nil {
		writeEager(out, p)
	} else {
		writeSession(out, p)
	}
	return nil
}

func writeEager(out *source, p *plan) {
	out.line("import tensorflow as tf\n")
	out.line("model = tf.saved_model.load(%s, tags=[%s])", pythonQuote(p.path), joined(p.meta.Tags, pythonQuote))
	out.line("predict = model.signatures[%s]\n", pythonQuote(p.signature.Key))
	strs := pythonStrings(out, p.feeds)
	p.notes(out, "#", pythonQuote)
	switch {
	case len(p.feeds) == 0:
		out.line("outputs = predict()")
	case slices.ContainsFunc(p.feeds, func(f feed) bool { return !isPythonName(f.key) }):
		out.line("outputs = predict(**{")
		for i, f := range p.feeds {
			out.line("    %s: %s,%s", pythonQuote(f.key), eagerValue(f, strs[i]), trailing("  # ", f.remark()))
		}
		out.line("})")
	default:
		out.line("outputs = predict(")
		for i, f := range p.feeds {
			out.line("    %s=%s,%s", f.key, eagerValue(f, strs[i]), trailing("  # ", f.remark()))
		}
		out.line(")")
	}
	out.line("for key, value in sorted(outputs.items()):")
	if slices.ContainsFunc(p.signature.Outputs, func(port savedmodel.Port) bool { return port.Encoding != savedmodel.Dense && partsOf(port) == nil }) {
		out.line("    print(%s, tf.type_spec_from_value(value))", p.printedKey())
	} else {
		out.line("    print(%s, value.dtype.name, value.shape)", p.printedKey())
	}
}

func writeSession(out *source, p *plan) {
	out.line("import numpy as np\nimport tensorflow.compat.v1 as tf")
	if p.model.Format == core.GraphDef && p.model.IsText {
		out.line("from google.protobuf import text_format")
	}
	out.line("")
	feeds := p.fedOnce()
	strs := pythonStrings(out, feeds)
	p.notes(out, "#", pythonQuote)
	if p.model.Format == core.GraphDef {
		out.line("# For converters: %s", plain.Text(onnxFlags(p)))
	}
	out.line("feeds = {")
	for i, f := range feeds {
		remark := f.remark()
		if p.signature.Key != "" {
			remark = pythonQuote(f.key) + trailing(": ", remark)
		}
		out.line("    %s: %s,%s", pythonQuote(f.tensor()), numpyValue(f, strs[i]), trailing("  # ", remark))
	}
	out.line("}\nfetches = {")
	for _, fetch := range p.fetches {
		out.line("    %s: %s,", pythonQuote(fetch.key), pythonQuote(fetch.tensor()))
	}
	out.line("}\n\nwith tf.Session(graph=tf.Graph()) as session:")
	writeSessionLoad(out, p)
	if len(p.targets) > 0 {
		out.line("    outputs, _ = session.run([fetches, [%s]], feeds)", joined(p.targets, pythonQuote))
	} else {
		out.line("    outputs = session.run(fetches, feeds)")
	}
	out.line("    for key, name in fetches.items():")
	out.line("        print(%s, session.graph.get_tensor_by_name(name).dtype.base_dtype.name, np.shape(outputs[key]))", p.printedKey())
}

func writeSessionLoad(out *source, p *plan) {
	file := pythonQuote(p.path)
	switch {
	case p.model.Format == core.SavedModel:
		out.line("    tf.saved_model.load(session, [%s], %s)", joined(p.meta.Tags, pythonQuote), file)
	case p.model.Format == core.GraphDef:
		if out.line("    with open(%s, \"rb\") as file:", file); p.model.IsText {
			out.line("        graph_def = text_format.Parse(file.read(), tf.GraphDef())")
		} else {
			out.line("        graph_def = tf.GraphDef.FromString(file.read())")
		}
		out.line("    tf.import_graph_def(graph_def, name=\"\")")
	case p.model.Checkpoint != nil:
		out.line("    saver = tf.train.import_meta_graph(%s, clear_devices=True)", file)
		out.line("    saver.restore(session, %s)", pythonQuote(path.Join(path.Dir(p.path), path.Base(p.model.Checkpoint.Prefix))))
	default:
		out.line("    tf.train.import_meta_graph(%s, clear_devices=True)", file)
		out.line("    # There is no checkpoint, so the variables start afresh.")
		out.line("    session.run(tf.global_variables_initializer())")
	}
}

// printedKey keeps each output on one line, and its control characters off the terminal.
func (p *plan) printedKey() string {
	if slices.ContainsFunc(p.fetches, func(e end) bool { return plain.Text(e.key) != e.key }) {
		return "repr(key)"
	}
	return "key"
}

// pythonStrings builds the tf.Examples and the image that the inputs need, and returns for each
// input the expression for one of its strings.
func pythonStrings(out *source, feeds []feed) []string {
	if slices.ContainsFunc(feeds, feed.usesImage) {
		out.line("# One black pixel, as a PNG.\nimage = (\n    b%s\n)\n", quoteInLines(blackPixel, cQuote, "\n    b"))
	}
	expressions := make([]string, len(feeds))
	for i, name := range exampleNames(feeds) {
		switch {
		case name != "":
			writePythonExample(out, name, feeds[i].Input)
			expressions[i] = name + ".SerializeToString()"
		case feeds[i].Image:
			expressions[i] = "image"
		default:
			expressions[i] = `""`
		}
	}
	return expressions
}

func writePythonExample(out *source, name string, input Input) {
	if input.Sequence {
		out.line("%s = tf.train.SequenceExample()\nfeatures = %[1]s.context.feature\nlists = %[1]s.feature_lists.feature_list", name)
	} else {
		out.line("%s = tf.train.Example()\nfeatures = %[1]s.features.feature", name)
	}
	for _, feature := range input.Features {
		list, value := "int64_list", "0"
		switch {
		case feature.Image:
			list, value = "bytes_list", "image"
		case feature.DType == tensor.String:
			list, value = "bytes_list", `b""`
		case feature.DType == tensor.Float32:
			list, value = "float_list", "0.0"
		}
		entry := "features[" + pythonQuote(feature.Name) + "]"
		if feature.InList {
			entry = "lists[" + pythonQuote(feature.Name) + "].feature.add()"
		}
		if count := feature.count(); count == 1 {
			out.line("%s.%s.value.append(%s)", entry, list, value)
		} else {
			out.line("%s.%s.value.extend([%s] * %d)", entry, list, value, count)
		}
	}
	out.line("")
}

// eagerValue is a tf.Tensor.
func eagerValue(f feed, text string) string {
	switch {
	case f.values != nil:
		return fmt.Sprintf("tf.constant([%s], tf.%s)", numbers(f.values), f.dtype)
	case f.dtype == tensor.String:
		return fmt.Sprintf("tf.fill([%s], %s)", numbers(f.size), text)
	case f.dtype >= tensor.Float8E5M2:
		return fmt.Sprintf("tf.zeros([%s], tf.dtypes.experimental.%s)", numbers(f.size), f.dtype)
	}
	return fmt.Sprintf("tf.zeros([%s], tf.%s)", numbers(f.size), f.dtype)
}

// numpyValue is an array. Strings are objects, since NumPy's own strings lose trailing zero bytes.
func numpyValue(f feed, text string) string {
	dtype := "np." + f.dtype.String()
	switch {
	case f.dtype == tensor.String:
		return fmt.Sprintf("np.full([%s], np.array(%s, object))", numbers(f.size), text)
	case f.dtype == tensor.Bool:
		dtype = "bool"
	case f.dtype == tensor.Bfloat16 || f.dtype >= tensor.Float8E5M2 || strings.HasPrefix(f.dtype.String(), "q"):
		dtype = fmt.Sprintf("tf.as_dtype(%q).as_numpy_dtype", f.dtype)
	}
	if f.values != nil {
		return fmt.Sprintf("np.array([%s], %s)", numbers(f.values), dtype)
	}
	return fmt.Sprintf("np.zeros([%s], %s)", numbers(f.size), dtype)
}

var pythonKeywords = strings.Fields(`False None True __debug__ and as assert async await break class continue def del
	elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

func isPythonName(name string) bool {
	return name != "" && name[0] > '9' && !slices.Contains(pythonKeywords, name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isWordCharacter(r) })
}
