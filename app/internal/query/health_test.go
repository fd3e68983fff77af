package query_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/datacheck"
	"github.com/tfloupe/tfloupe/app/internal/view/headless"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
)

func TestSavingTheFindingsFirstReadsTheConstants(t *testing.T) {
	const graph = `node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
		attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [1, nan] } } } }`
	p, err := headless.Open(t.Context(), fstest.MapFS{"graph.pbtxt": {Data: []byte(graph)}}, "graph.pbtxt")
	if err != nil {
		t.Fatal(err)
	}
	p.Model.Size = datacheck.Small + 1 // so that nothing is read unasked
	if before, err := query.Health.Answer(t.Context(), p.Scope(), query.HealthParams{}); err != nil || before.Complete {
		t.Fatalf("got %+v, %v", before, err)
	}
	view.Save(p.Page, "health.json", 0, query.HealthJSON, "")
	if _, err := p.Settle(t.Context()); err != nil {
		t.Fatal(err)
	}
	if saved := string(p.Saved["health.json"]); !strings.Contains(saved, "1 NaN among its 2 values") {
		t.Errorf("saved %s", saved)
	}
}
