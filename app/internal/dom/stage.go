//go:build js && wasm

package dom

import (
	"math"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/view/graph"
)

func init() { widgetKinds["stage"] = newStage }

// A stage paints a graph. It draws a little more than is in view onto a layer, which the browser
// moves and scales by itself, and draws again when the view leaves that or comes to rest.
type stage struct {
	graph.StageProps
	element, layer js.Value
	minimap        *minimap
	gestures       gestures
	palette        picture.Palette

	drawn     drawn
	isMoving  bool
	restTimer js.Value
	onRest    js.Func
}

// drawn is what is on the layer.
type drawn struct {
	picture  *picture.Picture
	selected int
	area     picture.Rect
	zoom     float64
}

func newStage(m *mounted) widget {
	s := &stage{element: m.element, layer: addChild(m.element, "stage-layer"), palette: readPalette()}
	s.minimap = newMinimap(m, s)
	s.onRest = js.FuncOf(func(js.Value, []js.Value) any {
		s.isMoving = false
		s.OnMoved()
		return nil
	})
	theme := window.Call("matchMedia", "(prefers-color-scheme: dark)")
	m.cleanUp = append(m.cleanUp, Listen(theme, "change", func(js.Value) {
		s.palette, s.drawn, s.minimap.drawn = readPalette(), drawn{}, drawn{}
		s.paint()
	}), func() { window.Call("clearTimeout", s.restTimer); s.onRest.Release() })
	m.onResize(func() { s.measure(); s.paint() })
	s.listenToPointers(m)
	// A tab chosen with the mouse or a number key is ready for the arrow keys.
	if !document.Get("activeElement").Call("matches", "input, select, [role=tab]:focus-visible").Bool() {
		m.element.Call("focus", map[string]any{"preventScroll": true, "focusVisible": false})
	}
	return s
}

func addChild(parent js.Value, class string) js.Value {
	child := document.Call("createElement", "div")
	child.Set("className", class)
	child.Set("ariaHidden", "true")
	return parent.Call("appendChild", child)
}

func readPalette() picture.Palette {
	style, palette := window.Call("getComputedStyle", document.Get("documentElement")), picture.Palette{}
	for _, name := range picture.Colors {
		palette[name] = strings.TrimSpace(style.Call("getPropertyValue", "--"+name).String())
	}
	return palette
}

func (s *stage) update(props any) {
	last := s.Viewer
	if s.StageProps = props.(graph.StageProps); s.Viewer != last {
		s.measure()
	}
	s.paint()
	if s.Export != "" {
		s.export()
	}
}

func (s *stage) measure() {
	stage := s.element.Call("getBoundingClientRect")
	for i, selector := range [len(s.Viewer.Overlays)]string{".finder .field", ".stage-legend", ".minimap"} {
		overlay := s.element.Get("parentElement").Call("querySelector", selector)
		if overlay.IsNull() { // a comparison has no finder or legend
			continue
		}
		bounds := overlay.Call("getBoundingClientRect")
		offset := func(side string) int { return bounds.Get(side).Int() - stage.Get(side).Int() }
		s.Viewer.Overlays[i] = picture.Rect{X: offset("left"), Y: offset("top"), Width: bounds.Get("width").Int(), Height: bounds.Get("height").Int()}
	}
	s.Viewer.Resize(s.element.Get("clientWidth").Float(), s.element.Get("clientHeight").Float())
}

// isShowing says whether there is a picture on screen.
func (s *stage) isShowing() bool { return s.Viewer.Zoom > 0 }

// moved paints after a step of a gesture.
func (s *stage) moved() {
	const restMilliseconds = 120
	s.isMoving = true
	window.Call("clearTimeout", s.restTimer)
	s.restTimer = window.Call("setTimeout", s.onRest, restMilliseconds)
	s.paint()
}

func (s *stage) paint() {
	s.element.Call("toggleAttribute", "data-shown", s.isShowing())
	if !s.isShowing() {
		s.layer.Set("innerHTML", "")
		s.drawn = drawn{}
		return
	}
	v := s.Viewer
	v.Confine(v.Picture)
	if s.isStale() {
		s.draw()
	}
	// Whole device pixels keep the text sharp.
	ratio := window.Get("devicePixelRatio").Float()
	x, y := v.ToScreen(s.drawn.area.X, s.drawn.area.Y)
	s.layer.Get("style").Set("transform", "translate("+pixels(math.Round(x*ratio)/ratio)+","+pixels(math.Round(y*ratio)/ratio)+
		") scale("+strconv.FormatFloat(v.Zoom/s.drawn.zoom, 'f', 4, 64)+")")
	s.minimap.paint()
}

func (s *stage) isStale() bool {
	const maxStretch = 2
	v := s.Viewer
	return s.drawn.picture != v.Picture || s.drawn.selected != v.Selected() || v.Zoom > maxStretch*s.drawn.zoom ||
		v.Zoom != s.drawn.zoom && !s.isMoving || !s.drawn.area.Contains(v.Area().Within(v.Picture.Extent()))
}

func (s *stage) draw() {
	v, last := s.Viewer, s.drawn
	reserve := 240.0 // on screen, on each side
	if last.picture != v.Picture {
		reserve /= 2 // the user is waiting for it
	}
	s.drawn = drawn{v.Picture, v.Selected(), v.Area().Grow(int(reserve / v.Zoom)).Within(v.Picture.Extent()), v.Zoom}
	s.layer.Set("innerHTML", v.Picture.SVG(picture.Shot{Area: s.drawn.area, Zoom: v.Zoom, Selected: s.drawn.selected, Palette: s.palette}))
	if last.picture == v.Picture {
		return
	}
	browser.Mark("tfloupe:graph")
	if last.zoom != v.Zoom {
		s.OnMoved() // the toolbar shows the zoom, which the first picture sets
	}
}
