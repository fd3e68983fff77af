package compare

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const corpus, trouble = "corpus/generated/", "trouble/generated/"

func compared(t *testing.T, a, b string) *viewtest.Page {
	t.Helper()
	p := viewtest.Open(t, a).Visit("#tab=compare")
	p.Mount(query.OtherSlot, b)
	p.Markup("main")
	return p
}

func TestVerdictAndLines(t *testing.T) {
	p := compared(t, corpus+"diff_pair/v1", corpus+"diff_pair/v2")
	p.Expect("main", "The checkpoint of A will not restore into B", "head Reshaped float32 [16, 3] float32 [16, 5] Axis 1 grew from 3 to 5",
		"bias Values differ", "serving_default → embedding Moved")
	if markup := p.Markup("main"); !strings.Contains(markup, "[16, <mark>5</mark>]") || strings.Contains(markup, "kernel") {
		t.Errorf("the changed size is not lit, or what is the same is listed:\n%s", markup)
	}
	p.Send("main", "Everything", "click", view.Event{})
	p.Expect("main", "kernel Identical")
	p.Send("main", "Swap sides", "click", view.Event{})
	p.Expect("main", "A · v2", "Axis 1 shrank from 5 to 3")
}

func TestNextDifferenceAndItsDetails(t *testing.T) {
	p := compared(t, corpus+"diff_pair/v1", corpus+"diff_pair/v2")
	next := func() { p.Send("main", "Next difference", "click", view.Event{}) }
	next()
	p.Expect("panel", "A restore stops here with a shape mismatch", "Values 48 80", "the output logits changed with it", "Checkpoint head")
	next()
	p.Expect("panel", "Where it changed", "apart by up to 0.5", "Changed values A B [")
	next()
	p.Expect("panel", "Tensor StatefulPartitionedCall:1 StatefulPartitionedCall:2")
}

func TestASelectedKeyOpensItsGroup(t *testing.T) {
	p := compared(t, trouble+"renamed_scope/before", trouble+"renamed_scope/after")
	if text := p.Text("main"); !strings.Contains(text, "backbone/* → encoder/* Renamed 4 tensors") || strings.Contains(text, "dense_2") {
		t.Errorf("the scope is not one line:\n%s", text)
	}
	p.Visit("#tab=compare&kind=difference&in=key&name=backbone/dense_2/biases")
	p.Expect("main", "encoder/dense_2/biases Only in B")
	p.Expect("panel", "Same values as encoder/dense_2/biases", "var_list")
}

func TestFilterLooksInsideGroups(t *testing.T) {
	p := compared(t, trouble+"fine_tuning/momentum", trouble+"fine_tuning/adam")
	p.Send("main", "Filter names", "input", view.Event{Value: "dense_1 momentum"})
	if text := p.Text("main"); !strings.Contains(text, "backbone/dense_1/biases/Momentum Only in A") || strings.Contains(text, "logits") {
		t.Errorf("got %s", text)
	}
}

func TestABadDropKeepsTheComparison(t *testing.T) {
	p := compared(t, corpus+"diff_pair/v1", corpus+"diff_pair/v2")
	p.Mount(query.OtherSlot, trouble+"unreadable/blank.pb")
	p.Expect("main", "blank.pb is empty", "head Reshaped")
}

func TestAnotherStepOfTheSameFolder(t *testing.T) {
	p := viewtest.Open(t, corpus+"saver_steps/model").Visit("#tab=compare")
	p.Expect("main", "Drop a second model here", "model.ckpt-5")
	p.Send("main", `<button type="button" data-on-click`, "click", view.Event{})
	p.Expect("main", "The checkpoint of A restores into B", "global_step Values differ")
}
