package query_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
)

func TestARunOfNaNsMayWrapIntoTheNextRow(t *testing.T) {
	const graph = `node { name: "c" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
		tensor_shape { dim { size: 3 } dim { size: 5 } } float_val: [0, 0, 0, 0, nan, inf, nan, 0] } } } }`
	p, err := headless.Open(t.Context(), fstest.MapFS{"graph.pbtxt": {Data: []byte(graph)}}, "graph.pbtxt")
	if err != nil {
		t.Fatal(err)
	}
	axes, err := query.NonFiniteIndices.Answer(t.Context(), p.Scope(), query.NodeRef("", "c"))
	if got := strings.Join(axes, "; "); err != nil || got != "0–1 (2 of 3); 0–1, 4 (3 of 5)" {
		t.Errorf("%s, %v", got, err)
	}
}
