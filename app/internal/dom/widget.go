//go:build js && wasm

package dom

import "syscall/js"

// A widget is behaviour that markup cannot express, such as a canvas or a dragged edge.
// It is made when a view first renders Page.Widget, and gets that call's props after each render.
type widget interface{ update(props any) }

// widgetKinds is filled by the init function of each kind's file.
var widgetKinds = map[string]func(*mounted) widget{}

// A mounted is a widget's element. What it listens to is released when the element goes.
type mounted struct {
	element js.Value
	widget  widget
	cleanUp []func()
}

func (m *mounted) listen(event string, handle func(event js.Value)) {
	m.cleanUp = append(m.cleanUp, Listen(m.element, event, handle))
}

// onResize calls resized now and whenever the element's size changes.
func (m *mounted) onResize(resized func()) {
	callback := js.FuncOf(func(js.Value, []js.Value) any { resized(); return nil })
	observer := window.Get("ResizeObserver").New(callback)
	observer.Call("observe", m.element)
	m.cleanUp = append(m.cleanUp, func() { observer.Call("disconnect"); callback.Release() })
}

func (d *Document) updateWidgets() {
	for id, m := range d.widgets {
		if _, wanted := d.frame.Props[id]; !wanted || !m.element.Get("isConnected").Bool() {
			for _, cleanUp := range m.cleanUp {
				cleanUp()
			}
			delete(d.widgets, id)
		}
	}
	for id, props := range d.frame.Props {
		m := d.widgets[id]
		if m == nil {
			if m = (&mounted{element: byID(id)}); m.element.IsNull() {
				continue
			}
			m.widget = widgetKinds[m.element.Call("getAttribute", "data-widget").String()](m)
			d.widgets[id] = m
		}
		m.widget.update(props)
	}
}

// updateFunc is a widget that needs no type of its own.
type updateFunc func(props any)

func (f updateFunc) update(props any) { f(props) }

func init() {
	// A dialog is modal. Its props are the function that closes it.
	widgetKinds["dialog"] = func(m *mounted) widget {
		opener := document.Get("activeElement")
		var onClose func()
		m.element.Call("showModal")
		m.listen("close", func(js.Value) { onClose() })
		m.cleanUp = append(m.cleanUp, func() { opener.Call("focus") })
		return updateFunc(func(props any) { onClose = props.(func()) })
	}
	// A scroller goes back to its top when its props change.
	widgetKinds["scroller"] = func(m *mounted) widget {
		var last any
		return updateFunc(func(props any) {
			if last != nil && props != last {
				m.element.Set("scrollTop", 0)
			}
			last = props
		})
	}
	// A listbox leaves the focus in its field, and keeps the active option in view.
	widgetKinds["listbox"] = func(m *mounted) widget {
		m.listen("mousedown", func(event js.Value) { event.Call("preventDefault") })
		last := js.Null()
		return updateFunc(func(any) {
			active := m.element.Call("querySelector", "[aria-selected=true]")
			if !active.IsNull() && !last.IsNull() && !active.Equal(last) { // a new list is at its top already
				active.Call("scrollIntoView", map[string]any{"block": "nearest"})
			}
			last = active
		})
	}
}
