package call

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/python"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func writeGRPC(out *source, p *plan) error {
	dense := slices.DeleteFunc(slices.Clone(p.signature.Outputs), isComposite)
	needed := p.signature.Inputs
	if len(dense) == 0 {
		needed = slices.Concat(needed, p.signature.Outputs)
	}
	if err := p.checkServable(needed); err != nil {
		return err
	}
	verb := p.verb()
	api := map[string]struct{ module, request, method string }{
		predict:  {"predict_pb2", "PredictRequest", "Predict"},
		classify: {"classification_pb2", "ClassificationRequest", "Classify"},
		regress:  {"regression_pb2", "RegressionRequest", "Regress"},
	}[verb]
	out.line("# pip install tensorflow-serving-api")
	p.serverNote(out, "#", "--port=8500")
	out.line("import grpc\nimport tensorflow as tf\nfrom tensorflow_serving.apis import %s, prediction_service_pb2_grpc\n", api.module)
	out.line("request = %s.%s()", api.module, api.request)
	out.line("request.model_spec.name = %s", python.Quote(p.servedName()))
	out.line("request.model_spec.signature_name = %s\n", python.Quote(p.signature.Key))
	strs := pythonStrings(out, p.feeds)
	switch {
	case verb == predict:
		p.notes(out, "#", python.Quote)
		for i, f := range p.feeds {
			out.line("request.inputs[%s].CopyFrom(tf.make_tensor_proto(%s))%s", python.Quote(f.key), eagerValue(f, strs[i]), trailing("  # ", f.remark()))
		}
	case p.feeds[0].IsExample():
		out.line("request.input.example_list.examples.append(example)")
	default:
		out.line("request.input.example_list.examples.add()  # no node was found that names its features")
	}
	if verb == predict && len(dense) < len(p.signature.Outputs) {
		out.line("# Serving cannot return the sparse and composite outputs.")
		out.line("request.output_filter.extend([%s])", joined(dense, func(port savedmodel.Port) string { return python.Quote(port.Key) }))
	}
	out.line("\nwith grpc.insecure_channel(\"localhost:8500\", [(\"grpc.max_receive_message_length\", -1)]) as channel:")
	out.line("    response = prediction_service_pb2_grpc.PredictionServiceStub(channel).%s(request, timeout=30)", api.method)
	if verb != predict {
		out.line("print(response.result)")
		return nil
	}
	out.line("for key, value in sorted(response.outputs.items()):")
	out.line("    print(%s, tf.as_dtype(value.dtype).name, tf.make_ndarray(value).shape)", p.printedKey())
	return nil
}
