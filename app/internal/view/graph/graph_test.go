package graph

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	_ "github.com/tfloupe/tfloupe/app/internal/view/nodes"
	"github.com/tfloupe/tfloupe/app/internal/view/viewtest"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
)

type page struct {
	*viewtest.Page
	t *testing.T
}

func open(t *testing.T, path string) page {
	return page{viewtest.Open(t, "corpus/generated/"+path).Visit("#tab=graph"), t}
}

func (p page) stage() StageProps {
	p.t.Helper()
	props, isShown := p.Props(stageID).(StageProps)
	if !isShown {
		p.t.Fatalf("no graph is shown: %s", p.Text("main"))
	}
	props.Viewer.Resize(1000, 700)
	return props
}

func (p page) viewer() *picture.Viewer { return p.stage().Viewer }

// words gives each box as its title, note and chips.
func (p page) words() (lines []string) {
	for _, box := range p.viewer().Picture.Boxes {
		words := []string{box.Title, box.Note}
		for _, chip := range box.Chips {
			words = append(words, chip.Text)
		}
		lines = append(lines, strings.Join(words, "|"))
	}
	return lines
}

func (p page) box(words string) int {
	p.t.Helper()
	index := slices.IndexFunc(p.words(), func(line string) bool { return strings.Contains(line, words) })
	if index < 0 {
		p.t.Fatalf("no box says %q: %q", words, p.words())
	}
	return index
}

func (p page) press(keys ...string) {
	for _, key := range keys {
		p.stage()
		p.Send("main", `id="stage"`, "keydown", view.Event{Key: key})
	}
}

func (p page) click(region, label string) { p.Send(region, label, "click", view.Event{}) }

func TestLayersAreShownFromInputToOutput(t *testing.T) {
	p := open(t, "keras_cnn/model")
	want := []string{
		"image|input", "stem_1|Conv2D|[3, 3, 3, 4] [4]", "batch_normalization_1|Normalization|4×[4]", "Relu|re_lu_1",
		"depthwise_conv2d_1|DepthwiseConv2dNative|[3, 3, 4, 1] [4]", "AddV2|add_1", "MaxPool|max_pooling2d_1",
		"flatten_1|4 nodes", "logits_1|MatMul|[256, 5] [5]", "output_0|output",
	}
	if diff := cmp.Diff(want, p.words()); diff != "" {
		t.Error(diff)
	}
	if labels := p.viewer().Picture.Boxes[p.box("MaxPool")].Labels; len(labels) != 1 || labels[0].Text != "[-1, 8, 8, 4]" {
		t.Errorf("the pool gives %v", labels)
	}
	p.Expect("main", "2 inlined calls", "functional_1")
}

func TestAScopeOpensWhereItIs(t *testing.T) {
	p := open(t, "keras_cnn/model")
	corner := func() [2]float64 {
		box := p.viewer().Picture.Boxes[p.box("batch_normalization_1")]
		x, y := p.viewer().ToScreen(box.X, box.Y)
		return [2]float64{x, y}
	}
	before := corner()
	p.stage().OnClick(p.box("batch_normalization_1"), picture.None, false)
	if p.box("Rsqrt"); corner() != before {
		t.Errorf("it moved from %v to %v", before, corner())
	}
	p.Expect("panel", "Scope", "16 parameters", "moving_mean", "Mul 3")
	p.stage().OnClick(p.box("gamma [4]"), 0, false)
	p.Expect("panel", "VarHandleOp", "batch_normalization/gamma")
	p.click("main", "Collapse all")
	if got := len(p.words()); got != 10 {
		t.Errorf("%d boxes are left", got)
	}
}

func TestWalkingAnnouncesEachBox(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.press("ArrowDown")
	p.Expect("main", "Input image, gives [-1, 16, 16, 3]. Fed by 0, feeds 1.")
	if want := (query.Ref{Kind: query.KindInput, Name: "image", In: "serving_default"}); p.Selection() != want {
		t.Errorf("selected %v", p.Selection())
	}
	p.press("End", "ArrowUp", "Enter", "ArrowDown")
	p.Expect("main", "MatMul functional_1/logits_1/MatMul, kernel [256, 5]")
	p.press("Backspace")
	p.Expect("main", "Closed scope logits_1")
}

func TestBodiesOpenAndLeadBack(t *testing.T) {
	p := open(t, "keras_lstm/model")
	p.stage().OnClick(p.box("lstm_1|While"), picture.None, false)
	loop := p.box("body ›")
	p.stage().OnClick(loop, picture.None, false)
	p.click("panel", "Open body")
	p.Expect("main", "while body")
	p.box("lstm_cell")
	p.press("Backspace")
	if p.viewer().Selected() != loop || !strings.HasSuffix(p.Selection().Name, "/while") {
		t.Errorf("back at %v", p.Selection())
	}
}

func TestFindLightsAndSteps(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.stage()
	p.Send("main", "Ctrl+f", "input", view.Event{Value: "KERNEL"})
	p.Expect("main", "3 found", "depthwise_conv2d/kernel", "outside this graph")
	if boxes := p.viewer().Picture.Boxes; !boxes[p.box("stem_1")].Chips[0].Hit || boxes[p.box("batch_norm")].Chips[0].Hit {
		t.Error("the wrong chips are lit")
	}
	for _, key := range []string{"Enter", "Shift+Enter"} {
		p.Send("main", "Ctrl+f", "keydown", view.Event{Key: key})
	}
	p.Expect("main", "3 of 3")
	if p.viewer().Selected() != p.box("kernel [256, 5]") {
		t.Errorf("selected %v", p.Selection())
	}
}

func TestTrace(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.stage().OnClick(p.box("MaxPool"), picture.None, false)
	p.click("panel", "Trace down")
	p.Expect("main", "7 nodes downstream")
	for i, box := range p.viewer().Picture.Boxes {
		if box.Traced != (i >= p.box("MaxPool")) {
			t.Errorf("%s is lit: %v", box.Name, box.Traced)
		}
	}
}

func TestModesKeepTheSelection(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.stage().OnClick(p.box("MaxPool"), picture.None, false)
	for _, mode := range []string{"As stored", "Computation"} {
		p.click("main", mode)
		if p.viewer().Selected() != p.box("MaxPool") || (p.Route()["function"] != "") != (mode == "As stored") {
			t.Errorf("%s shows %v", mode, p.Route())
		}
	}
}

// reopen saves a GraphDef, and returns it with the outputs that the page would guess for it.
func (p page) reopen(choice, file string) (*graph.Graph, []string) {
	p.t.Helper()
	p.click("main", choice)
	p.Markup("main")
	model, err := core.Open(fstest.MapFS{file: {Data: p.Saved[file]}}, file)
	if err != nil {
		p.t.Fatal(err, p.Text("notice"))
	}
	guesses, _ := flow.GuessEnds(p.t.Context(), model.Main())
	return model.Main().Graph, guesses.LikelyOutputs()
}

func TestAMarkedNodeIsTheOutputOfEachSavedGraph(t *testing.T) {
	for _, c := range []struct{ path, stem, node, function string }{
		{"saver_steps/model", "model.ckpt-10", "matmul", ""},
		{"keras_mlp/model", "model", "mlp_1/hidden_1/Relu", "__inference___call___106"},
	} {
		p := open(t, c.path)
		p.Visit(p.Route().Select(query.NodeRef(c.function, c.node)).String()).Markup("main")
		p.click("panel", "Mark as output")
		p.Expect("panel", "Unmark as output")
		for choice, ending := range map[string]string{"Frozen GraphDef": "-frozen.pb", "and folded": "-folded.pb", "Pruned GraphDef": "-pruned.pb"} {
			saved, outputs := p.reopen(choice, view.SafeFileName(p.Model.Name+ending))
			if !slices.Equal(outputs, []string{c.node}) || len(saved.Nodes) > 12 {
				t.Errorf("%s of %s has %d nodes, and the outputs %q", choice, c.path, len(saved.Nodes), outputs)
			}
		}
	}
}

func TestPlainFreezingSuggestsFolding(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.click("main", "Frozen GraphDef")
	p.Expect("main", "export the folded GraphDef")
}

// inLoop selects a MatMul in the body of the LSTM's loop, as the search would.
func inLoop(t *testing.T) page {
	p := open(t, "keras_lstm/model")
	p.stage()
	p.Send("main", "Ctrl+f", "input", view.Event{Value: "lstm_cell matmul"})
	if !p.viewer().Picture.Boxes[p.box("lstm_1|")].Hit {
		t.Error("the loop does not show that its body has a match")
	}
	for range 4 {
		if p.Route()["body"] == "" {
			p.Send("main", "Ctrl+f", "keydown", view.Event{Key: "Enter"})
			p.stage()
		}
	}
	if p.Route()["body"] == "" || p.selectedOp() != "MatMul" {
		t.Fatalf("Find leads to %v", p.Route())
	}
	return p
}

// selectedOp is the title of the box at the cursor, if that is on screen.
func (p page) selectedOp() string {
	v := p.viewer()
	if at := v.Selected(); at != picture.None && v.Area().Contains(v.Picture.Boxes[at].Rect) {
		return v.Picture.Boxes[at].Title
	}
	return ""
}

func TestANodeInABodySurvivesAChangeOfViewAndLeadsToItsLoop(t *testing.T) {
	p := inLoop(t)
	for _, mode := range []string{"As stored", "Computation"} {
		if p.click("main", mode); p.selectedOp() != "MatMul" {
			t.Errorf("%s shows %v", mode, p.Route())
		}
	}
	p.Send("main", "outermost graph", "click", view.Event{})
	if p.selectedOp() != "While" {
		t.Errorf("leaving shows %v", p.Route())
	}
}

func TestATraceLeavesAndEntersBodies(t *testing.T) {
	p := inLoop(t)
	isTraced := func(words string) bool { return p.viewer().Picture.Boxes[p.box(words)].Traced }
	p.click("panel", "Trace up")
	p.Send("main", "outermost graph", "click", view.Event{})
	if !isTraced("tokens|input") || isTraced("|output") {
		t.Error("the trace does not go on above the loop, and only there")
	}
	p.press("End", "[")
	p.stage().OnClick(p.box("body ›"), 0, false)
	if p.stage(); p.Route()["body"] == "" || !isTraced("MatMul") {
		t.Error("the trace does not enter the loop")
	}
}

func TestAskingForTheSelectionAgainBringsItBack(t *testing.T) {
	p := open(t, "keras_cnn/model")
	p.stage().OnClick(p.box("MaxPool"), picture.None, false)
	p.viewer().Pan(5000, 0)
	if p.Reveal(p.Route()); p.selectedOp() != "MaxPool" {
		t.Error("it stays out of view")
	}
}

func TestAStaleAddressSaysWhatIsWrong(t *testing.T) {
	p := open(t, "keras_mlp/model")
	for fragment, want := range map[string]string{
		"view=stored&function=gone": `no function "gone"`, "outputs=gone": `no top-level node "gone"`,
		"body=/99.0": "does not have", "body=/-1.x&kind=node&name=x": "does not have",
	} {
		p.Visit("#tab=graph&"+fragment).Expect("main", want, "Show the default graph")
	}
}

func TestAModelWithoutSignaturesIsShownAsStored(t *testing.T) {
	p := open(t, "no_signatures/model")
	p.box("traced_save")
	p.Expect("main", "Choose a function")
}

func TestASelectedSignatureOrPortIsShown(t *testing.T) {
	p := open(t, "module_signatures/model")
	key := p.Meta().Signatures[1]
	p.Visit(p.Route().Select(query.SignatureRef(key)).String()).Markup("main")
	if p.Route()["signature"] != key {
		t.Errorf("the route is %v", p.Route())
	}
	port := p.Scope().Meta.Signature(key).Outputs[0].Key
	p.Visit(view.Route{"tab": tabID}.Select(query.Ref{Kind: query.KindOutput, Name: port, In: key}).String())
	if p.viewer().Selected() != p.box(port+"|output") || p.Route()["signature"] != key {
		t.Errorf("the route is %v", p.Route())
	}
}

func TestTheFirstPictureIsReadyBeforeItsTabIsOpened(t *testing.T) {
	p := viewtest.Open(t, "corpus/generated/keras_cnn/model").Visit("#tab=nodes")
	p.Markup("main")
	p.Visit("#tab=graph")
	if stage, isShown := p.Render().Props[stageID].(StageProps); !isShown || stage.Viewer.Picture == nil {
		t.Error("the first render has no picture")
	}
}

func TestFreezingNamesTheNewTensors(t *testing.T) {
	p := open(t, "keras_mlp/model")
	p.click("main", "Frozen GraphDef")
	p.Expect("main", "The saved graph has these tensors", "1 output output_0:0")
}
