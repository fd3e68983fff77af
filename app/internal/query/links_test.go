package query_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func TestEveryStopOfAWeightLeadsBackToItsKey(t *testing.T) {
	const keyStop = 4
	for model, stopsWanted := range map[string]int{"keras_cnn/model": 6, "tf114_rnn/model": 5} {
		s := viewtest.Open(t, "corpus/generated/"+model).Scope()
		read, err := s.VariablesOf(t.Context(), query.SignatureRef(s.Meta.PublicSignatures()[0].Key))
		if err != nil || len(read) == 0 {
			t.Fatal(model, read, err)
		}
		key := query.KeyRef(read[0].Key)
		stops, _ := query.Links.Answer(t.Context(), s, key)
		linked := slices.DeleteFunc(slices.Clone(stops), func(stop query.Stop) bool { return stop.Ref.IsZero() })
		if len(linked) != stopsWanted {
			t.Fatalf("%s: %+v", model, stops)
		}
		for _, stop := range linked[1:] {
			if back, err := query.Links.Answer(t.Context(), s, stop.Ref); err != nil || back[keyStop].Ref != key {
				t.Errorf("%s: from %s: %+v, %v", model, stop.Label, back, err)
			}
		}
	}
}

func TestARefKeepsBytesThatAreNotUTF8(t *testing.T) {
	sent, received := query.Ref{Kind: query.KindKey, Name: "a\xff&b=;", In: "%"}, query.Ref{}
	encoded, _ := json.Marshal(sent)
	if err := json.Unmarshal(encoded, &received); err != nil || received != sent {
		t.Errorf("got %q, %v", received, err)
	}
}

func TestANodeThatNoSignatureRunsLeadsToNoneThroughItsVariable(t *testing.T) {
	const signatureStop, variableStop = 0, 2
	s, checked := viewtest.Open(t, "corpus/generated/keras_mlp/model").Scope(), 0
	for _, function := range s.Meta.Graph.Functions {
		for _, node := range function.Nodes {
			if node.Op != "AssignVariableOp" {
				continue
			}
			stops, err := query.Links.Answer(t.Context(), s, query.NodeRef(function.Name, node.Name))
			if err != nil || !stops[signatureStop].Ref.IsZero() {
				t.Errorf("%s: %+v, %v", node.Name, stops, err)
			} else if !stops[variableStop].Ref.IsZero() {
				checked++
			}
		}
	}
	if checked == 0 {
		t.Error("no assignment leads to its variable")
	}
}
