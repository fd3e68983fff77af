package call

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
)

func writeConverters(out *source, p *plan) error {
	if err := p.needBinary(); err != nil {
		return err
	}
	file := shellQuote(p.path)
	if strings.HasPrefix(p.path, "-") {
		file = shellQuote("./" + p.path)
	}
	if p.model.Format == core.SavedModel {
		if err := p.checkServable(nil); err != nil {
			return err
		}
		tags, key := shellQuote(strings.Join(p.meta.Tags, ",")), shellQuote(p.signature.Key)
		out.line("# ONNX\npython -m tf2onnx.convert --saved-model %s --output model.onnx \\\n  --tag=%s --signature_def=%s\n", file, tags, key)
		out.line("# TensorFlow Lite\ntflite_convert --saved_model_dir=%s --output_file=model.tflite \\\n  --saved_model_tag_set=%s --saved_model_signature_key=%s\n", file, tags, key)
		out.line("# TensorFlow.js\ntensorflowjs_converter --input_format=tf_saved_model \\\n  --saved_model_tags=%s --signature_name=%s %s web_model", tags, key, file)
		return nil
	}
	p.notes(out, "#", shellQuote)
	out.line("# ONNX\npython -m tf2onnx.convert --graphdef %s --output model.onnx \\\n  %s\n", file, onnxFlags(p))
	out.line("# TensorFlow Lite\ntflite_convert --enable_v1_converter --graph_def_file=%s --output_file=model.tflite \\", file)
	shapes := ""
	if !slices.ContainsFunc(p.feeds, func(f feed) bool { return f.shape == nil }) {
		shapes = " --input_shapes=" + flagList(p.feeds, ":", func(f feed) string { return strings.ReplaceAll(numbers(f.size), " ", "") })
	}
	out.line("  --input_arrays=%s%s --output_arrays=%s\n", flagList(p.feeds, ",", feed.array), shapes, flagList(p.fetches, ",", end.array))
	nodes := flagList(p.fetches, ",", func(e end) string { return e.op })
	out.line("# TensorFlow.js\ntensorflowjs_converter --input_format=tf_frozen_model \\\n  --output_node_names=%s %s web_model", nodes, file)
	return nil
}

func onnxFlags(p *plan) string {
	return "--inputs " + flagList(p.feeds, ",", feed.tensor) + " --outputs " + flagList(p.fetches, ",", end.tensor)
}

// array is TensorFlow Lite's name for a tensor, which has no ":0".
func (e end) array() string { return strings.TrimSuffix(e.tensor(), ":0") }

func flagList[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return shellQuote(strings.Join(texts, separator))
}
