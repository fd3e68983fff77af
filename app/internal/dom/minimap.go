//go:build js && wasm

package dom

import "syscall/js"

// A minimap shows all of a stage's picture, and the part that is in view. Dragging on it pans.
type minimap struct {
	stage                    *stage
	element, picture, window js.Value
	width, height            int
	drawn                    drawn
}

func newMinimap(m *mounted, s *stage) *minimap {
	mini := &minimap{stage: s, element: addChild(m.element, "minimap")}
	mini.picture, mini.window = addChild(mini.element, "minimap-picture"), addChild(mini.element, "minimap-window")
	follow := func(event js.Value) {
		if mini.element.Call("hasPointerCapture", event.Get("pointerId")).Bool() {
			at := placeIn(mini.element, event)
			s.Viewer.Center(s.Viewer.Picture.MapTo(mini.width, mini.height).ToPicture(at.x, at.y))
			s.moved()
		}
	}
	m.onResize(func() {
		mini.width, mini.height, mini.drawn = mini.element.Get("clientWidth").Int(), mini.element.Get("clientHeight").Int(), drawn{}
	})
	m.cleanUp = append(m.cleanUp, Listen(mini.element, "pointermove", follow), Listen(mini.element, "pointerdown", func(event js.Value) {
		mini.element.Call("setPointerCapture", event.Get("pointerId"))
		follow(event)
	}))
	return mini
}

func (m *minimap) paint() {
	const leastSide = 6
	v := m.stage.Viewer
	if m.width == 0 {
		return
	}
	if now := (drawn{picture: v.Picture, selected: m.stage.drawn.selected}); now != m.drawn {
		m.drawn = now
		m.picture.Set("innerHTML", v.Picture.Minimap(m.width, m.height, now.selected, m.stage.palette))
	}
	mapping := v.Picture.MapTo(m.width, m.height)
	left, top := mapping.ToMap(v.X, v.Y)
	right, bottom := mapping.ToMap(v.X+v.Width/v.Zoom, v.Y+v.Height/v.Zoom)
	left, top, right, bottom = max(left, 1), max(top, 1), min(right, float64(m.width-1)), min(bottom, float64(m.height-1))
	m.window.Get("style").Set("cssText", "transform:translate("+pixels(left)+","+pixels(top)+
		");width:"+pixels(max(right-left, leastSide))+";height:"+pixels(max(bottom-top, leastSide)))
}
