package query_test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

// Keras traces an LSTM's cell once outside the loop too, where nothing uses it.
func TestSearchFirstFindsTheNodeThatComputes(t *testing.T) {
	groups, err := query.Search.Answer(t.Context(), viewtest.Open(t, "corpus/generated/keras_lstm/model").Scope(), "lstm_cell_1/Sigmoid")
	if err != nil || len(groups) == 0 || !strings.Contains(groups[0].Hits[0].Ref.In, "while_body") {
		t.Errorf("got %+v, %v", groups, err)
	}
}
