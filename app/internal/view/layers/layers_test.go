package layers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
	_ "github.com/tfloupe/tfloupe/app/internal/view/layers"
	_ "github.com/tfloupe/tfloupe/app/internal/view/overview"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

func TestTypedSizesAreCountedAndKeptInTheAddress(t *testing.T) {
	p := viewtest.Open(t, "cost/vision/saved_model").Visit("#tab=layers")
	p.Expect("main", "Parameters 492", "Multiply-adds ≥ 10", "Type the sizes of x", "6 nodes are not counted")
	p.Send("main", "Sizes of x", "input", view.Event{Value: "2, 21, 18, 4"})
	p.Expect("main", "[2, 21, 18, 4] does not fit [-1, -1, -1, 3]", "Multiply-adds ≥ 10")
	p.Send("main", "Sizes of x", "input", view.Event{Value: "2x21x18x3"})
	p.Expect("main", "Multiply-adds 58,628", "stem_1 Conv2D [2, 11, 9, 4] 76 14,256 3.1 KiB")
	viewtest.Open(t, "cost/vision/saved_model").Visit(p.Route().Tab("overview").String()).Expect("main", "Multiply-adds 58,628 for [2, 21, 18, 3]")
}

func TestTheTreeFoldsSortsAndFilters(t *testing.T) {
	p := viewtest.Open(t, "cost/recurrent/model.keras").Visit("#tab=layers")
	p.Expect("main", "inner/ 2 rows [2, 2] 32 222 40 B simple_rnn SimpleRNN")
	p.Send("main", "Collapse all", "click", view.Event{})
	p.Send("main", "Parameters", "click", view.Event{})
	p.Expect("main", "bidirectional Bidirectional [2, 5, 4] 96 720 160 B memory LSTM [2, 5, 3] 84 720 120 B inner/ 2 rows [2, 2] 32 222 40 B time_distributed")
	p.Send("main", "Filter layers", "input", view.Event{Value: "DENSE"})
	if text := p.Text("main"); !strings.Contains(text, "inner/dense_1 Dense") || strings.Contains(text, "memory") {
		t.Error(text)
	}
}

func TestARowLeadsToItsWeights(t *testing.T) {
	p := viewtest.Open(t, "cost/recurrent/saved_model").Visit("#tab=layers")
	p.Send("main", `role="treegrid"`, "keydown", view.Event{Key: "Home"})
	p.Expect("panel", "Layer memory_1", "Multiply-adds 720 40.4%", "memory/lstm_cell/recurrent_kernel float32 [3, 12]")
	if !strings.Contains(p.Markup("panel"), "kind=key") {
		t.Error("no weight leads to its key")
	}
}

func boxNamed(t *testing.T, p *viewtest.Page, ending string) picture.Box {
	p.Markup("main")
	boxes := p.Props("stage").(graph.StageProps).Viewer.Picture.Boxes
	at := slices.IndexFunc(boxes, func(box picture.Box) bool { return strings.HasSuffix(box.Name, ending) })
	if at < 0 {
		t.Fatalf("there is no box %s", ending)
	}
	return boxes[at]
}

func TestTheGraphShowsTheTypedShapesAndIsShaded(t *testing.T) {
	p := viewtest.Open(t, "cost/vision/model.keras").Visit("#tab=graph&shape.x=2,21,18,3&shade=macs")
	stem, head, pooling := boxNamed(t, p, "stem"), boxNamed(t, p, "head"), boxNamed(t, p, "max_pooling2d")
	if stem.Labels[0].Text != "[2, 11, 9, 4]" || stem.Figure != "14,256" || stem.Shade <= head.Shade || head.Shade <= pooling.Shade || pooling.Figure != "" {
		t.Errorf("got %+v, %+v and %+v", stem, head, pooling)
	}
	p.Send("main", "Type the sizes", "click", view.Event{})
	if stem = boxNamed(t, p, "stem"); stem.Labels[0].Text != "[-1, -1, -1, 4]" || stem.Shade != 0 {
		t.Errorf("with the controls put away, got %+v", stem)
	}
}

func TestTheSizesHoldInsideALoop(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_lstm/model").Visit("#tab=layers&shape.tokens=3,11&shade=macs")
	p.Send("main", `role="treegrid"`, "keydown", view.Event{Key: "Home"})
	p.Send("main", `role="treegrid"`, "keydown", view.Event{Key: "ArrowDown"})
	p.Send("main", `role="treegrid"`, "keydown", view.Event{Key: "Enter"})
	if product := boxNamed(t, p, p.Selection().Name); p.Selection().Kind != query.KindNode || product.Labels[0].Text != "[3, 24]" || product.Figure != "432" {
		t.Errorf("got %+v", product)
	}
}
