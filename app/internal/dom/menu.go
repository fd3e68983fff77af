//go:build js && wasm

package dom

import "syscall/js"

// closeMenu hands the focus back to the menu's button, if it was inside.
func closeMenu(menu js.Value) {
	if menu.Call("contains", focused()).Bool() {
		menu.Get("firstElementChild").Call("focus")
	}
	menu.Set("open", false)
}

// steerMenu reports whether a key is one for an open menu.
func steerMenu(menu js.Value, key string) bool {
	items := window.Get("Array").Call("from", menu.Call("querySelectorAll", "summary, button:enabled"))
	step, isStep := map[string]int{"ArrowDown": 1, "ArrowUp": items.Length() - 1}[key]
	switch at := items.Call("indexOf", focused()).Int(); {
	case key == "Escape":
		items.Index(0).Call("focus")
		closeMenu(menu)
	case isStep && at >= 0:
		items.Index((at + step) % items.Length()).Call("focus")
	default:
		return false
	}
	return true
}
