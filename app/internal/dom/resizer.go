//go:build js && wasm

package dom

import (
	"strconv"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/view"
)

func init() { widgetKinds["resizer"] = newResizer }

// A resizer sets the size of its parent, by dragging or with the arrow keys.
type resizer struct {
	element js.Value
	props   view.ResizerProps
}

func newResizer(m *mounted) widget {
	r := &resizer{element: m.element}
	m.onResize(r.announce) // at once, it would force a layout
	m.listen("pointerdown", func(event js.Value) {
		event.Call("preventDefault")
		m.element.Call("setPointerCapture", event.Get("pointerId"))
	})
	m.listen("pointermove", func(event js.Value) {
		if m.element.Call("hasPointerCapture", event.Get("pointerId")).Bool() {
			r.resize(r.pane().Get(r.either("right", "bottom")).Float() - event.Get(r.either("clientX", "clientY")).Float())
		}
	})
	m.listen("keydown", func(event js.Value) {
		steps := map[string]float64{"ArrowLeft": 24, "ArrowUp": 24, "ArrowRight": -24, "ArrowDown": -24}
		if step, found := steps[KeyName(event)]; found {
			event.Call("preventDefault")
			r.resize(r.size() + step)
		}
	})
	return r
}

func (r *resizer) either(left, top string) string {
	if r.props.OnTop {
		return top
	}
	return left
}

func (r *resizer) pane() js.Value {
	return r.element.Get("parentElement").Call("getBoundingClientRect")
}

func (r *resizer) size() float64 { return r.pane().Get(r.either("width", "height")).Float() }

func (r *resizer) room() float64 { return window.Get(r.either("innerWidth", "innerHeight")).Float() }

func (r *resizer) update(props any) {
	if r.props == props {
		return
	}
	r.props = props.(view.ResizerProps)
	if size, err := strconv.ParseFloat(preference(r.props.Variable), 64); err == nil {
		r.resize(size)
	}
}

func (r *resizer) resize(size float64) {
	size = max(160, min(size, 0.7*r.room()))
	document.Get("documentElement").Get("style").Call("setProperty", "--"+r.props.Variable, pixels(size))
	setPreference(r.props.Variable, strconv.Itoa(int(size)))
	r.announce()
}

func (r *resizer) announce() {
	r.element.Call("setAttribute", "aria-valuenow", int(100*r.size()/max(1, r.room())))
}
