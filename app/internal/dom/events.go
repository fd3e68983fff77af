//go:build js && wasm

package dom

import (
	"slices"
	"strings"
	"syscall/js"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/app/internal/view"
)

// Listen adds an event listener until stop is called. The handler must not block.
func Listen(target js.Value, event string, handle func(event js.Value)) (stop func()) {
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, listener, map[string]any{"passive": false})
	return func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	}
}

func (d *Document) listenForEvents() {
	for _, name := range []string{"dblclick", "input", "change", "focusin", "focusout"} {
		Listen(document, name, func(event js.Value) { d.dispatch(name, event) })
	}
	Listen(document, "click", d.onClick)
	Listen(document, "keydown", d.onKey)
}

// KeyName spells a keyboard event as view.Event.Key does.
func KeyName(event js.Value) string {
	if !event.Get("key").Truthy() { // a browser's autofill sends none
		return ""
	}
	name := event.Get("key").String()
	// A character has Shift in it already, and AltGr, which Windows reports as Ctrl and Alt.
	if utf8.RuneCountInString(name) == 1 {
		if name = strings.ToLower(name); event.Call("getModifierState", "AltGraph").Bool() {
			return name
		}
	} else if event.Get("shiftKey").Bool() {
		name = "Shift+" + name
	}
	if event.Get("altKey").Bool() {
		name = "Alt+" + name
	}
	if event.Get("ctrlKey").Bool() || event.Get("metaKey").Bool() {
		name = "Ctrl+" + name
	}
	return name
}

func closest(node js.Value, selector string) js.Value {
	if !node.Truthy() || !node.Get("closest").Truthy() {
		return js.Null()
	}
	return node.Call("closest", selector)
}

// dispatch offers an event to the handlers around its target, the innermost first.
func (d *Document) dispatch(name string, event js.Value) (handled bool) {
	target, attribute := event.Get("target"), "data-on-"+name
	element := closest(target, "["+attribute+"]")
	if element.IsNull() {
		return false
	}
	var e view.Event
	if name == "keydown" {
		e.Key = KeyName(event)
	}
	if value := target.Get("value"); value.Type() == js.TypeString {
		e.Value = value.String()
	}
	if item := closest(target, "[data-item]"); !item.IsNull() {
		e.Item = item.Call("getAttribute", "data-item").String()
	}
	for ; !element.IsNull(); element = closest(element.Get("parentElement"), "["+attribute+"]") {
		if handler := d.frame.Handlers[element.Call("getAttribute", attribute).String()]; handler != nil && handler(e) {
			d.Flush()
			if name == "change" {
				showRenderedChoice(target)
			}
			return true
		}
	}
	return false
}

// showRenderedChoice takes back what the user chose in a drop-down list, unless the page has followed.
// A version that is still opening, or fails to, must not be named over the one that is shown.
func showRenderedChoice(list js.Value) {
	if option := list.Call("querySelector", "option[selected]"); !option.IsNull() {
		option.Set("selected", true)
	}
}

func (d *Document) onClick(event js.Value) {
	target := event.Get("target")
	if menu := document.Call("querySelector", ".menu[open]"); !menu.IsNull() && !closest(target, "summary").Equal(menu.Get("firstElementChild")) {
		closeMenu(menu)
	}
	if link := closest(target, "a[href]"); !link.IsNull() {
		// The model lives in this tab alone, so a link to a part of it never opens another.
		if href := link.Call("getAttribute", "href").String(); strings.HasPrefix(href, "#") {
			event.Call("preventDefault")
			d.page.Reveal(view.ParseRoute(href))
			d.Flush()
		}
		return
	}
	copier := closest(target, "[data-copies]")
	if d.dispatch("click", event) && !copier.IsNull() {
		copier.Call("animate", []any{map[string]any{"--copied": 1}, map[string]any{"--copied": 1}}, 1200)
		byID("announcement").Set("textContent", "Copied")
	}
}

func (d *Document) onKey(event js.Value) {
	if event.Get("defaultPrevented").Bool() || event.Get("isComposing").Truthy() || !document.Call("querySelector", "dialog[open]").IsNull() {
		return
	}
	key, target := KeyName(event), event.Get("target")
	if menu := document.Call("querySelector", ".menu[open]"); !menu.IsNull() && steerMenu(menu, key) {
		event.Call("preventDefault")
		return
	}
	if (key == "Enter" || key == " ") && !closest(target, "button, a, summary").IsNull() {
		return // they click
	}
	inField := !closest(target, "input, select, textarea").IsNull()
	if d.dispatch("keydown", event) || (!inField || strings.HasPrefix(key, "Ctrl+")) && d.pressShortcut(key) {
		event.Call("preventDefault")
	}
}

func (d *Document) pressShortcut(key string) bool {
	candidates := document.Call("querySelectorAll", "[data-key]:not(:disabled)")
	for i := range candidates.Length() {
		element := candidates.Index(i)
		if !slices.Contains(strings.Fields(element.Call("getAttribute", "data-key").String()), key) {
			continue
		}
		if element.Call("matches", "input:not([type=file], [type=checkbox])").Bool() {
			element.Call("focus")
			element.Call("select")
			return true
		}
		if element.Call("matches", "[role=tab]").Bool() {
			d.Focus("main") // so that the arrow keys work there at once
		}
		element.Call("click")
		return true
	}
	return false
}
