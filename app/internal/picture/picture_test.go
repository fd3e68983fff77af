package picture

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
)

// column is a chain of ops, 60 pixels apart.
func column(count int) *Picture {
	p := &Picture{Width: 200, Height: 60 * count}
	for i := range count {
		p.Boxes = append(p.Boxes, Box{
			Rect: Rect{0, 60 * i, 200, 40}, ID: i, Parent: None, Title: "title",
			Chips: []Chip{{X: 10, Y: 20, Width: 50, Text: "chip"}}, Labels: []Label{{100, "label"}},
		})
		if i > 0 {
			p.Edges = append(p.Edges, Edge{From: i - 1, To: i, Points: []int{100, 60*i - 20, 100, 60 * i}})
		}
	}
	return p
}

func texts(t *testing.T, svg string) []string {
	var parsed struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal([]byte(svg), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Texts
}

func TestOnlyWhatIsInViewIsDrawn(t *testing.T) {
	svg := column(1000).SVG(Shot{Area: Rect{0, 6000, 200, 120}, Zoom: 1, Selected: None})
	if strings.Count(svg, "data-box") != 2 || !strings.Contains(svg, `data-box="101"`) || len(svg) > 3000 {
		t.Error(svg)
	}
}

func TestZoomingOutDropsShapesThenChips(t *testing.T) {
	p := column(1)
	for zoom, want := range map[float64][]string{1: {"title", "chip", "label"}, 0.5: {"title", "chip"}, 0.3: {"title"}, 0.1: nil} {
		if got := texts(t, p.SVG(Shot{Area: p.Bounds(), Zoom: zoom})); !slices.Equal(got, want) {
			t.Errorf("at %v: %q", zoom, got)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	p := column(1)
	p.Boxes[0].Title = Shorten("</text><a href='x'>&\x00\xff", 40)
	if got := texts(t, p.SVG(Shot{Area: p.Bounds(), Zoom: 1}))[0]; got != "</text><a href='x'>&\\x00\\xff" {
		t.Errorf("got %q", got)
	}
}

func TestShortenKeepsBothEnds(t *testing.T) {
	if got := Shorten("äbcdefghijklmnö", 7); got != "äbc…mnö" {
		t.Errorf("got %q", got)
	}
}

func TestAtFindsBoxesAndChips(t *testing.T) {
	for point, want := range map[[2]int][2]int{{20, 85}: {1, 0}, {150, 85}: {1, None}, {20, 50}: {None, None}} {
		if box, chip := column(3).At(point[0], point[1]); [2]int{box, chip} != want {
			t.Errorf("at %v: box %d, chip %d", point, box, chip)
		}
	}
}

func TestCameraBeginsReadable(t *testing.T) {
	c := Camera{Width: 800, Height: 600}
	small, long := column(5), column(500)
	if c.Begin(small); c.Zoom != 1 || !c.Area().Contains(small.Bounds()) {
		t.Errorf("a small picture: %+v", c)
	}
	if c.Begin(long); c.Zoom != 1 || !c.Area().Contains(long.Boxes[0].Rect) {
		t.Errorf("a long picture: %+v", c)
	}
}

func TestZoomKeepsThePointerStill(t *testing.T) {
	c := Camera{X: 30, Y: 500, Zoom: 1, Width: 800, Height: 600}
	c.ZoomTo(column(500), 100, 200, 100)
	if x, y := c.ToScreen(230, 600); c.Zoom != maxZoom || math.Hypot(x-200, y-100) > 1e-6 {
		t.Errorf("the point is at %v, %v with %+v", x, y, c)
	}
}

func TestShowMovesOnlyWhenItMust(t *testing.T) {
	p, start := column(500), Camera{X: -300, Zoom: 1, Width: 800, Height: 600}
	for box, stays := range map[int]bool{3: true, 10: false, 400: false} {
		c := start
		if c.Show(p.Boxes[box].Rect); !c.Area().Contains(p.Boxes[box].Rect) || (c == start) != stays {
			t.Errorf("box %d: %+v", box, c)
		}
	}
}

func TestShowKeepsClearOfWhatCoversTheScreen(t *testing.T) {
	c := Camera{Zoom: 1, Width: 800, Height: 600, Covered: 300}
	c.Show(Rect{220, 100, 200, 40})
	if x, y := c.ToScreen(220, 100); x < c.Covered || y != 100 {
		t.Errorf("the box is at %v, %v", x, y)
	}
}

func TestBoxesComeOutFromUnderTheOverlays(t *testing.T) {
	start := Camera{Zoom: 1, Width: 800, Height: 600, Overlays: Overlays{{16, 12, 96, 26}, {16, 500, 220, 84}, {616, 384, 168, 200}}}
	expectClear := func(c Camera, what string, box Rect) {
		t.Helper()
		x, y := c.ToScreen(box.X, box.Y)
		shown := Rect{int(x), int(y), int(float64(box.Width) * c.Zoom), int(float64(box.Height) * c.Zoom)}
		if !c.screen().Contains(shown) || slices.ContainsFunc(c.Overlays[:], shown.Overlaps) {
			t.Errorf("%s: a box is at %v", what, shown)
		}
	}
	p := &Picture{Width: 760, Height: 560}
	for _, corner := range [][2]int{{0, 0}, {660, 0}, {0, 530}, {660, 530}} {
		p.Boxes = append(p.Boxes, Box{Rect: Rect{corner[0], corner[1], 100, 30}, Parent: None})
	}
	for _, box := range p.Boxes {
		shown, fitted, begun := start, start, start
		shown.Show(box.Rect)
		fitted.Fit(p, p.Bounds())
		begun.Begin(p)
		expectClear(shown, "Show", box.Rect)
		expectClear(fitted, "Fit", box.Rect)
		if box.Y == 0 {
			expectClear(begun, "Begin", box.Rect)
		}
	}
}

func TestWhatWasOpenedOrClosedStaysInView(t *testing.T) {
	closed := &Picture{Width: 240, Height: 28, Boxes: []Box{
		{ID: 9, Kind: Closed, Parent: None, Rect: Rect{Width: 240, Height: 28}},
	}}
	wide := &Picture{Width: 9000, Height: 9000, Boxes: []Box{
		{ID: 9, Kind: Open, Parent: None, Rect: Rect{Width: 9000, Height: 9000}},
		{ID: 1, Rect: Rect{X: 8000, Y: 40, Width: 180, Height: 28}},
	}}
	v := NewViewer()
	v.Resize(900, 600)
	v.SetPicture(closed)
	v.Hold(9)
	if v.SetPicture(wide); !v.Area().Contains(wide.Boxes[1].Rect) {
		t.Errorf("opening shows %v", v.Area())
	}
	if v.SetPicture(closed); !v.Area().Contains(closed.Boxes[0].Rect) {
		t.Errorf("collapsing shows %v", v.Area())
	}
}
