package call

import (
	"path"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func writePython(out *source, p *plan) error {
	if p.loadsEagerly() {
		writeEager(out, p)
	} else {
		writeSession(out, p)
	}
	return nil
}

// loadsEagerly reports whether tf.saved_model.load can be relied on. It cannot lift every TF1 graph,
// needs a checkpoint, and fails on the slots of a Keras 2 optimizer unless Keras 2 is installed.
func (p *plan) loadsEagerly() bool {
	return p.model.Format == core.SavedModel && p.meta.Objects != nil && p.model.Checkpoint != nil && !p.hasSlots()
}

func (p *plan) hasSlots() bool {
	return p.meta.Objects != nil && slices.ContainsFunc(p.meta.Objects.Objects, func(o objects.Object) bool { return len(o.Slots) > 0 })
}

func writeEager(out *source, p *plan) {
	feeds := slices.Concat(p.feeds, p.optional) // a loaded signature has lost its defaults
	out.line("import tensorflow as tf\n")
	out.line("model = tf.saved_model.load(%s, tags=[%s])", python.Quote(p.path), joined(p.meta.Tags, python.Quote))
	out.line("predict = model.signatures[%s]\n", python.Quote(p.signature.Key))
	strs := pythonStrings(out, feeds)
	open, end, spell := "(", ")", func(key string) string { return key + "=" }
	if slices.ContainsFunc(feeds, func(f feed) bool { return !isPythonName(f.key) }) {
		open, end, spell = "(**{", "})", func(key string) string { return python.Quote(key) + ": " }
	}
	if out.WriteString("outputs = predict" + open); len(feeds) > 0 {
		out.line("")
	}
	for i, f := range feeds {
		value, remark := eagerValue(f, strs[i]), f.remark()
		if values := p.defaultOf(f, maxListedDefault); values != nil {
			value, remark = pythonConstant(f, values), "its default"
		}
		out.line("    %s%s,%s", spell(f.key), value, trailing("  # ", remark))
	}
	out.line("%s", end)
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
	feeds := p.sessionFeeds()
	strs := pythonStrings(out, feeds)
	p.notes(out, "#", python.Quote)
	if p.model.Format == core.GraphDef {
		out.line("# For converters: %s", plain.Text(onnxFlags(p)))
	}
	out.line("feeds = {")
	for i, f := range feeds {
		remark := f.remark()
		if p.signature.Key != "" {
			remark = python.Quote(f.key) + trailing(": ", remark)
		}
		out.line("    %s: %s,%s", python.Quote(f.tensor()), numpyValue(f, strs[i]), trailing("  # ", remark))
	}
	out.line("}\nfetches = {")
	for _, fetch := range p.fetches {
		out.line("    %s: %s,", python.Quote(fetch.key), python.Quote(fetch.tensor()))
	}
	if out.line("}\n"); p.hasSlots() {
		out.line("# A session, since tf.saved_model.load needs Keras 2 to restore this model's optimizer.")
	}
	config := ""
	if p.isPinned() {
		config = ", config=tf.ConfigProto(allow_soft_placement=True)"
	}
	out.line("with tf.Session(graph=tf.Graph()%s) as session:", config)
	writeSessionLoad(out, p)
	if fillers := p.tableFillers(); fillers != nil {
		out.line("    session.run([%s])  # %s", joined(fillers, python.Quote), tablesRemark)
	}
	if len(p.targets) > 0 {
		out.line("    outputs, _ = session.run([fetches, [%s]], feeds)", joined(p.targets, python.Quote))
	} else {
		out.line("    outputs = session.run(fetches, feeds)")
	}
	out.line("    for key, name in fetches.items():")
	out.line("        print(%s, session.graph.get_tensor_by_name(name).dtype.base_dtype.name, np.shape(outputs[key]))", p.printedKey())
}

func writeSessionLoad(out *source, p *plan) {
	file := python.Quote(p.path)
	switch {
	case p.model.Format == core.SavedModel:
		out.line("    tf.saved_model.load(session, [%s], %s)", joined(p.meta.Tags, python.Quote), file)
	case p.model.Format == core.GraphDef:
		if out.line("    with open(%s, \"rb\") as file:", file); p.model.IsText {
			out.line("        graph_def = text_format.Parse(file.read(), tf.GraphDef())")
		} else {
			out.line("        graph_def = tf.GraphDef.FromString(file.read())")
		}
		out.line("    tf.import_graph_def(graph_def, name=\"\")")
	case p.model.Checkpoint != nil:
		out.line("    saver = tf.train.import_meta_graph(%s, clear_devices=True)", file)
		out.line("    saver.restore(session, %s)", python.Quote(path.Join(path.Dir(p.path), path.Base(p.model.Checkpoint.Prefix))))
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
