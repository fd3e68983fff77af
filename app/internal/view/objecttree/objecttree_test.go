package objecttree

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const corpus, trouble = "corpus/generated/", "trouble/generated/"

// choose selects the best hit of the search among the objects.
func choose(t *testing.T, p *viewtest.Page, typed string) {
	t.Helper()
	groups, err := query.Search.Answer(t.Context(), p.Scope(), typed)
	for _, group := range groups {
		if group.Title == "Objects" {
			p.Go(p.To(group.Hits[0].Ref))
			return
		}
	}
	t.Fatalf("the search finds no object %q: %v", typed, err)
}

func TestObjectsOfEveryKind(t *testing.T) {
	tests := []struct{ model, search, row, details string }{
		{corpus + "module_signatures/model", "shortcut", "stack list 2 items 0 variable same as shortcut", "Also reached as 1 encoder.stack.0"},
		{corpus + "manager_adam/model", "kernel/Adam_1", "v of net.kernel slot float32 [3, 2] kernel/Adam_1", "Object optimizer.v of net.kernel Checkpoint net/kernel/.OPTIMIZER_SLOT/optimizer/v"},
		{corpus + "manager_adam/model", "net.bias", "save_counter variable int64 [] = 10", "Slots 2 optimizer.m optimizer.v"},
		{corpus + "assets_lookup/model", "prices", "prices table int64 → float32", "Graph node MutableHashTable Variable None found Object prices Checkpoint prices/.ATTRIBUTES/table-keys"},
		{corpus + "assets_lookup/model", "vocabulary", "_filename asset vocabulary.txt", "File vocabulary.txt"},
		{corpus + "tf28_module/model", "embed", "object 11 constant int64 [] = 0", "Tensor arguments word string [-1]"},
		{corpus + "tf28_keras_trained/model", "__call__", "layer_with_weights-0 Dense hidden", "Captures 4 objects layer_with_weights-0.kernel [4, 8]"},
		{corpus + "outputs_dict/model", "serving_default", "serving_default concrete function (x: float32 [", "Result: dict ['"},
		{trouble + "python_traces/model", "scale", "scale function (x, training), 2 traces", "a call must pass exactly these values x -1.0 training False"},
		{trouble + "untraced/model", "apply", "apply function", "it has no trace"},
	}
	for _, test := range tests {
		t.Run(test.search, func(t *testing.T) {
			p := viewtest.Open(t, test.model)
			choose(t, p, test.search)
			p.Expect("main", test.row)
			p.Expect("panel", test.details)
		})
	}
}

func selectedRow(p *viewtest.Page) string {
	_, rest, _ := strings.Cut(p.Markup("main"), `aria-selected="true"`)
	row, _, _ := strings.Cut(rest, `role="row"`)
	return row
}

func TestASelectionIsRevealedThroughFoldsAndFilters(t *testing.T) {
	p := viewtest.Open(t, corpus+"tf28_keras_trained/model").Visit("#tab=objects")
	p.Send("main", "Filter paths", "input", view.Event{Value: "optimizer beta_1"})
	if text := p.Text("main"); !strings.HasSuffix(text, "root Functional mlp optimizer optimizer 5 items, 8 slots beta_1 variable float32 [] = 0.9 Adam/beta_1") {
		t.Errorf("the filter shows %s", text)
	}
	choose(t, p, "scores/bias")
	if row := selectedRow(p); !strings.Contains(row, "scores/bias") {
		t.Errorf("the selected row is %q in %s", row, p.Text("main"))
	}
	p.Send("main", "Collapse all", "click", view.Event{})
	if row := selectedRow(p); row != "" {
		t.Errorf("Collapse all leaves %q", row)
	}
	p.Go(p.Route().Select(query.KeyRef("layer_with_weights-0/kernel/.ATTRIBUTES/VARIABLE_VALUE")))
	if row := selectedRow(p); !strings.Contains(row, "hidden/kernel") {
		t.Errorf("a key selects %q", row)
	}
}

func TestWithoutAnObjectGraph(t *testing.T) {
	viewtest.Open(t, corpus+"tf114_rnn/model").Visit("#tab=objects").Expect("main", "This model has no object graph")
	viewtest.Open(t, corpus+"keras_mlp/model").Visit("#tab=objects&kind=object&name=9999").Expect("panel", `has no object "9999"`)
}
