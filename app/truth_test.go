package app

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func TestEveryProductLeadsToItsWeights(t *testing.T) {
	for _, model := range []string{"corpus/generated/frozen_graph/frozen.pb", "corpus/generated/keras_lstm/model", "corpus/generated/tf114_rnn/model", "flow/generated/bodies_tf2"} {
		p, checked := viewtest.Open(t, model), 0
		for body := range p.Scope().Meta.Graph.Bodies() {
			for _, node := range body.Nodes {
				if node.Op != "MatMul" || strings.Contains(node.Name, "gradients") {
					continue
				}
				checked++
				p.Visit(view.Route{"tab": "nodes"}.Select(query.NodeRef(body.FunctionName(), node.Name)).String())
				if text := p.Text("panel"); !strings.Contains(text, "No signature runs it") && !strings.Contains(text, " Weights ") {
					t.Errorf("%s: %s", model, text)
				}
			}
		}
		if checked == 0 {
			t.Errorf("%s has no product", model)
		}
	}
}

func TestAConvolutionListsItsKernelAndBias(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_cnn/model").Visit("#tab=graph")
	for body := range p.Scope().Meta.Graph.Bodies() {
		if node := body.Node("functional_1/stem_1/convolution"); node != nil {
			p.Go(p.Route().Select(query.NodeRef(body.FunctionName(), node.Name)))
		}
	}
	p.Expect("panel", "Variable stem/kernel", "Weights stem/kernel float32 [3, 3, 3, 4] stem/bias float32 [4] , added by the next op")
}

func TestTheCallingCodeSaysWhatStandsInItsWay(t *testing.T) {
	for model, want := range map[string]string{"corpus/generated/missing_data_shard/model": "shard-missing", "trouble/generated/text_op/model": "unknown-op"} {
		p := viewtest.Open(t, model).Visit("#tab=signatures")
		if p.Expect("main", "This code may not run as it is"); !strings.Contains(p.Markup("main"), "in="+want) {
			t.Errorf("%s has no link to its finding", model)
		}
	}
	if text := viewtest.Open(t, mlp).Visit("#tab=signatures").Text("main"); strings.Contains(text, "may not run") {
		t.Error(text)
	}
}

func TestAPointerInPlaceOfAShardIsCalledOne(t *testing.T) {
	for _, tab := range []string{"overview", "signatures", "checkpoint"} {
		viewtest.Open(t, "trouble/generated/pointer_shard/model").Visit("#tab="+tab).Expect("main", "is a Git LFS pointer")
	}
}

func TestWrongChecksumsDoNotRestore(t *testing.T) {
	p := viewtest.Open(t, "trouble/generated/mixed_steps/model").Visit("#tab=compare")
	p.Mount(query.OtherSlot, "corpus/generated/saver_steps/model")
	p.Expect("main", "will not restore", "wrong checksums in A")
}

func TestATableIsLinkedToTheSignatureThatUsesIt(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/assets_lookup/model")
	all, checked := p.Scope().Meta.Objects, 0
	for id := range all.Objects {
		if text := p.Visit(view.Route{}.Select(query.ObjectRef(id)).String()).Text("panel"); strings.Contains(text, "Captured by") && strings.Contains(text, " table ") {
			checked++
			p.Expect("panel", "Signature serv")
		}
	}
	if checked == 0 {
		t.Error("the model has no table")
	}
}
