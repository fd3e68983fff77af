package test

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/tfloupe/tfloupe/test/harness"
)

type screenBox struct{ X, Y, Width float64 }

func openGraph(t *testing.T, model string) *harness.Page {
	p := harness.Open(t, harness.Model(model))
	p.Click("tab", "Graph")
	p.WaitMark("tfloupe:graph")
	return p
}

const textInGraph = `[...document.querySelectorAll("#stage text")].find(text => text.textContent == %s)`

// placeOf is where a text of the graph is on screen.
func placeOf(p *harness.Page, text string) screenBox {
	p.Wait(textInGraph, text)
	return harness.Eval[screenBox](p, textInGraph+".getBoundingClientRect().toJSON()", text)
}

func TestAScopeOpensInPlace(t *testing.T) {
	p := openGraph(t, "keras_cnn")
	before := placeOf(p, "depthwise_conv2d_1")
	p.ClickText("depthwise_conv2d_1")
	p.WaitText("#stage", "kernel [3, 3, 4, 1]")
	if after := placeOf(p, "depthwise_conv2d_1"); math.Hypot(after.X-before.X, after.Y-before.Y) > 1 {
		t.Errorf("its title moved from %v to %v", before, after)
	}
	p.ClickText("kernel [3, 3, 4, 1]")
	p.WaitText("#panel .panel-name", "depthwise_conv2d/kernel")
}

func TestTheGraphCanBeWalkedAndSearchedByKeyboard(t *testing.T) {
	p := openGraph(t, "keras_lstm")
	p.Press("ArrowDown", "ArrowDown")
	p.WaitText("#stage-voice", "Closed scope embedding_1")
	p.Press("Ctrl+f")
	p.Type("while")
	p.Press("Enter")
	p.WaitText("#stage", "body ›")
	p.Press("Escape", "[")
	p.WaitText("[role=tabpanel]", "upstream of")

	p.Press("Ctrl+k")
	p.Type("while/lstm_cell_1/sigmoid_2")
	p.Press("Enter")
	p.WaitText(".crumbs", "while body")
	p.WaitText("#stage-voice", "Sigmoid_2")
}

func TestDragWheelAndPinchMoveTheGraph(t *testing.T) {
	p := openGraph(t, "keras_cnn")
	mouse := func(kind input.DispatchMouseEventType, x, y float64) {
		event := input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1}
		harness.Call(p, input.DispatchMouseEvent, event)
	}
	start := placeOf(p, "Relu")
	mouse("mousePressed", start.X, start.Y)
	mouse("mouseMoved", start.X+50, start.Y-30)
	mouse("mouseReleased", start.X+50, start.Y-30)
	if at := placeOf(p, "Relu"); math.Hypot(at.X-start.X-50, at.Y-start.Y+30) > 1 || p.Text("#stage-voice") != "" {
		t.Errorf("a drag moved %v to %v, and selected %q", start, at, p.Text("#stage-voice"))
	}
	// The driver cannot send a wheel event whose deltaX is 0.
	p.Run(`document.getElementById("stage").dispatchEvent(new WheelEvent("wheel", {deltaY: 400, clientX: 500, clientY: 400}))`)
	p.WaitText(".zoom", "45%")
	p.Wait(`!document.querySelector("#stage").textContent.includes("[-1, 256]")`)

	touch := func(kind input.DispatchTouchEventType, xs ...float64) {
		points := []*input.TouchPoint{}
		for i, x := range xs {
			points = append(points, &input.TouchPoint{X: x, Y: 400, ID: new(float64(i))})
		}
		harness.Call(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
	}
	touch("touchStart", 450, 550)
	touch("touchMove", 400, 600)
	touch("touchEnd")
	p.WaitText(".zoom", "90%")
	p.Press("0")
	p.WaitText(".zoom", "100%")
}

func TestTheGraphIsExportedAsImages(t *testing.T) {
	p := openGraph(t, "keras_cnn")
	export := func(label string) []byte {
		_, content := p.Download(func() { p.ClickText("Export"); p.Click("button", label) })
		return content
	}
	var svg struct {
		Width float64  `xml:"width,attr"`
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(export("SVG image"), &svg); err != nil || !slices.Contains(svg.Texts, "logits_1") {
		t.Errorf("the SVG says %q: %v", svg.Texts, err)
	}
	image, err := png.Decode(bytes.NewReader(export("PNG image")))
	if err != nil {
		t.Fatal(err)
	}
	inked, size := 0, image.Bounds().Size()
	for y := range size.Y {
		if red, _, _, alpha := image.At(size.X/2, y).RGBA(); red < alpha/2 {
			inked++
		}
	}
	if float64(size.X) != 2*svg.Width || inked == 0 {
		t.Errorf("the PNG measures %v, with %d dark pixels down its middle", size, inked)
	}
}
