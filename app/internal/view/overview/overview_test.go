package overview_test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func TestEachFormatIsIntroduced(t *testing.T) {
	for model, phrases := range map[string][]string{
		"keras_cnn/model": {
			"TF2 SavedModel with 2 signatures", "Written by TensorFlow 2.19.1", "2, and 1 internal",
			"in image float32 [-1, 16, 16, 3] serving_default_image:0", "ReadVariableOp 10",
		},
		"frozen_graph/frozen.pb":   {"GraphDef with"},
		"manager_adam/model":       {"and no graph", "does not record which TensorFlow"},
		"missing_data_shard/model": {".data-00000-of-00001 is missing"},
	} {
		t.Run(model, func(t *testing.T) { viewtest.Open(t, "corpus/generated/"+model).Expect("main", phrases...) })
	}
}

func TestMarkupInNamesStaysText(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/odd_names/model")
	p.Expect("main", "<img src=x>", `line\nbreak`)
	p.Send("actions", `id="search"`, "input", view.Event{Value: "<img"})
	p.Expect("actions", "<img src=x>")
	if markup := p.Markup("main") + p.Markup("actions"); strings.Contains(markup, "<img") {
		t.Errorf("a name became markup: %s", markup)
	}
}
