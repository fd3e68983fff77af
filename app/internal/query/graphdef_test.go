package query_test

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
)

func TestFreezingReplacesWhatAnInputPipelineDelivers(t *testing.T) {
	const types = `attr { key: "output_types" value { list { type: [DT_FLOAT, DT_FLOAT] } } }
		attr { key: "output_shapes" value { list { shape { dim { size: 2 } } shape {} } } }`
	const graph = `node { name: "iterator" op: "IteratorV2" ` + types + ` }
		node { name: "next" op: "IteratorGetNext" input: "iterator" ` + types + ` }
		node { name: "output" op: "Relu" input: "next:1" attr { key: "T" value { type: DT_FLOAT } } }`
	p, err := headless.Open(t.Context(), fstest.MapFS{"graph.pbtxt": {Data: []byte(graph)}}, "graph.pbtxt")
	if err != nil {
		t.Fatal(err)
	}
	frozen, err := query.FrozenEnds.Answer(t.Context(), p.Scope(), query.GraphSource{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"next:1": "next:0"}, frozen.Inputs); diff != "" || frozen.Nodes != 2 {
		t.Errorf("%d nodes\n%s", frozen.Nodes, diff)
	}
}
