package nodes_test

import (
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/nodes"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
)

const cnn = "corpus/generated/keras_cnn/model"

func TestFilterAndKeysSelectANodeInsideAFunction(t *testing.T) {
	p := viewtest.Open(t, cnn).Visit("#tab=nodes")
	p.Send("main", "Filter names", "input", view.Event{Value: "NATIVE depthwise"})
	p.Expect("status", "1 of 293 nodes")
	p.Send("main", `role="grid"`, "keydown", view.Event{Key: "End"})
	p.Expect("panel", "DepthwiseConv2dNative", "filter", "float32 [3, 3, 4, 1]", `padding "SAME"`, `data_format "NHWC" default`,
		"Signature serving_default", "Variable depthwise_conv2d/kernel", "36 values")
	if selected := p.Selection(); !strings.HasSuffix(selected.Name, "/depthwise") || selected.In == "" {
		t.Errorf("selected %v", selected)
	}
}

func TestTheListShowsASelectionFarDown(t *testing.T) {
	p := viewtest.Open(t, cnn)
	rows, err := query.Nodes.Answer(t.Context(), p.Scope(), query.NodesParams{
		Filter: query.NodeFilter{Order: query.Order{By: "op", Descending: true}}, Window: query.Window{First: 1000, Count: 2},
		Selected: query.NodeRef("", "serving_default_image"),
	})
	if err != nil || rows.First != 291 || rows.Rows[1].Op != "AddV2" || rows.Selected < 0 {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestConstantsShowTheirValues(t *testing.T) {
	p := viewtest.Open(t, cnn).Visit("#tab=nodes&op=Const")
	p.Send("main", "Filter names", "input", view.Event{Value: "flatten shape/1"})
	p.Send("main", "Filter names", "keydown", view.Event{Key: "Enter"})
	p.Expect("panel", "value int32 [] 256")
}

func TestAFunctionListsItsCallers(t *testing.T) {
	p := viewtest.Open(t, cnn)
	wrapper := p.Scope().Meta.Graph.Node("StatefulPartitionedCall_1").Attr("f").Func().Name
	p.SetRoute(p.To(query.FunctionRef(wrapper)))
	p.Expect("panel", "Called by 1 node StatefulPartitionedCall_1 in the top level", "Arguments image", "Results identity")
}

func TestASelectionFromAnotherModelIsExplained(t *testing.T) {
	viewtest.Open(t, cnn).Visit("#tab=nodes&kind=node&name=gone").Expect("panel", `has no node "gone"`)
}
