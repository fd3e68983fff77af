package call

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// The requests of TensorFlow Serving.
const (
	predict  = "predict"
	classify = "classify"
	regress  = "regress"
)

// verb chooses the request. Classify and regress send tf.Examples to the input called "inputs";
// predict takes a signature of any method.
func (p *plan) verb() string {
	method := strings.TrimPrefix(p.signature.Method, "tensorflow/serving/")
	takesExamples := len(p.signature.Inputs) == 1 && len(p.feeds) == 1 &&
		p.feeds[0].key == "inputs" && p.feeds[0].dtype == tensor.String && !p.feeds[0].sequence
	if takesExamples && (method == classify || method == regress) {
		return method
	}
	return predict
}

// servedName is a name for the model that needs no quoting in a URL or a shell.
func (p *plan) servedName() string {
	name, _, _ := strings.Cut(p.model.Name, "/") // without the version of "ranker/10"
	words := strings.FieldsFunc(name, func(r rune) bool { return !isWordCharacter(r) && r != '-' })
	return cmp.Or(strings.Join(words, "_"), "model")
}

// serverNote writes the comment that says how to start the server.
func (p *plan) serverNote(out *source, comment, portFlag string) {
	tags := ""
	if !p.meta.HasTags([]string{"serve"}) {
		tags = " --saved_model_tags=" + shellQuote(strings.Join(p.meta.Tags, ","))
	}
	out.line("%s Copy the model to a numbered folder such as /models/%s/1, and serve it with", comment, p.servedName())
	out.line("%s   tensorflow_model_server %s --model_name=%s --model_base_path=/models/%[3]s%s", comment, portFlag, p.servedName(), tags)
}

func isComposite(port savedmodel.Port) bool { return port.Encoding != savedmodel.Dense }

// checkServable refuses what Serving cannot do, since it finds a port only by its one tensor name.
func (p *plan) checkServable(ports []savedmodel.Port) error {
	if p.signature.Key == "" {
		return fmt.Errorf("%s has no signature, and TensorFlow Serving needs one", p.model.Name)
	}
	if at := slices.IndexFunc(ports, isComposite); at >= 0 {
		return fmt.Errorf("%q of %s is a %s tensor, which TensorFlow Serving cannot pass; export its components as dense tensors, or use Python, C, Go or Java",
			ports[at].Key, p.model.Name, ports[at].Encoding)
	}
	return nil
}
