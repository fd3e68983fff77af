package extras_test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/extras"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func TestKerasLayersLeadToTheirConfiguration(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/tf28_keras_trained/model")
	p.Expect("main", "Keras layers 5", "features InputLayer batch_input_shape=(None, 4)", `hidden Dense units=8, activation="relu"`)
	p.SetRoute(p.Route().Select(query.ObjectRef(2)))
	p.Expect("panel", "Keras configuration Dense", "kernel_initializer GlorotUniform(seed=None)", "use_bias True")
}

func TestAssetsAndFingerprint(t *testing.T) {
	viewtest.Open(t, "corpus/generated/assets_lookup/model").Expect("main", "vocabulary.txt 16 B apple pear plum", "Singleprint")
	viewtest.Open(t, "trouble/generated/lost_asset/model").Expect("main", "not in assets/")
	if text := viewtest.Open(t, "corpus/generated/tf11_saved_model/model").Text("main"); strings.Contains(text, "Fingerprint") || strings.Contains(text, "Assets") {
		t.Errorf("a model without extras shows some: %s", text)
	}
}

func TestANodeShowsItsAuthorsLine(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/debug_info/model")
	p.SetRoute(p.Route().Select(query.NodeRef("__inference_signature_wrapper_<lambda>_3175", "StatefulPartitionedCall")))
	p.Expect("panel", "Source All 7 calls generate.py:38 in serve")
	p.Send("panel", "All 7 calls", "click", view.Event{})
	p.Expect("panel", "signature_serialization.py:168 in signature_wrapper", "generate.py:657")
}
