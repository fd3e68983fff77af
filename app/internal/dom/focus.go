//go:build js && wasm

package dom

import "syscall/js"

type focusRequest struct {
	id     string
	holder js.Value // that has the focus until the element's list or graph arrives
}

// Focus moves the focus after the next render: to the element's list or graph if it has one.
func (d *Document) Focus(id string) { d.focus = focusRequest{id: id} }

func focused() js.Value { return document.Get("activeElement") }

func isFocusLost() bool { return focused().Equal(document.Get("body")) }

// keepFocus is called before a patch, and what it returns after. The focus stays in its part of the page if its element goes.
func (d *Document) keepFocus() func() {
	before := focused()
	part := closest(before, "#main, #details")
	return func() {
		if d.focus.id == "" && !part.IsNull() && isFocusLost() {
			d.Focus(part.Get("id").String())
		}
		d.moveFocus()
	}
}

func (d *Document) moveFocus() {
	if d.focus.id == "" || d.dirty { // another render is due, which may replace the element
		return
	}
	request, element := d.focus, byID(d.focus.id)
	d.focus = focusRequest{}
	hasMovedOn := request.holder.Truthy() && !isFocusLost() && !request.holder.Equal(focused())
	if element.IsNull() || hasMovedOn {
		return
	}
	if element.Get("tabIndex").Int() < 0 {
		inner := element.Call("querySelector", `[data-widget][tabindex="0"]`)
		if inner.IsNull() {
			if inner = element.Call("querySelector", `[tabindex="0"]`); inner.IsNull() {
				inner = element
			}
			if d.frame.Waiting {
				d.focus = focusRequest{request.id, inner}
			}
		}
		element = inner
	}
	element.Call("focus", map[string]any{"preventScroll": true})
}
