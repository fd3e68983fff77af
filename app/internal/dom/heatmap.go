//go:build js && wasm

package dom

import (
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/view/values"
)

func init() {
	widgetKinds["pad"] = newPad
	widgetKinds["pixels"] = newPixels
}

// A pad tells its props, a function, where it is pressed or dragged, from 0 to 1 on each axis.
func newPad(m *mounted) widget {
	var onPoint func(x, y float64)
	report := func(event js.Value) {
		box := m.element.Call("getBoundingClientRect")
		share := func(coordinate, start, size string) float64 {
			return max(0, min((event.Get(coordinate).Float()-box.Get(start).Float())/box.Get(size).Float(), 1))
		}
		onPoint(share("clientX", "left", "width"), share("clientY", "top", "height"))
	}
	m.listen("pointerdown", func(event js.Value) {
		m.element.Call("setPointerCapture", event.Get("pointerId"))
		report(event)
	})
	m.listen("pointermove", func(event js.Value) {
		if m.element.Call("hasPointerCapture", event.Get("pointerId")).Bool() {
			report(event)
		}
	})
	return updateFunc(func(props any) { onPoint = props.(func(x, y float64)) })
}

// A pixels widget is a canvas that shows a *values.Picture, or nothing for a nil one.
func newPixels(m *mounted) widget {
	var shown *values.Picture
	return updateFunc(func(props any) {
		picture := props.(*values.Picture)
		if picture == shown {
			return
		}
		if shown = picture; picture == nil {
			m.element.Set("width", 0)
			return
		}
		m.element.Set("width", picture.Width)
		m.element.Set("height", picture.Height)
		image := window.Get("ImageData").New(picture.Width, picture.Height)
		js.CopyBytesToJS(image.Get("data"), picture.Pixels)
		m.element.Call("getContext", "2d").Call("putImageData", image, 0, 0)
	})
}
