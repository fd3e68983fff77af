//go:build js && wasm

package dom

import "syscall/js"

const elementNode = 1

// patch makes a region's children match the markup. Elements that stay keep their focus, caret and scroll.
func patch(region js.Value, markup string) {
	template := document.Call("createElement", "template")
	template.Set("innerHTML", markup)
	patchChildren(region, template.Get("content"))
	// A style attribute is forbidden, but setting the same through the object model is not.
	styled := region.Call("querySelectorAll", "[data-style]:not([style])")
	for i := range styled.Length() {
		element := styled.Index(i)
		element.Get("style").Set("cssText", element.Call("getAttribute", "data-style"))
	}
}

func patchChildren(parent, wanted js.Value) {
	have := parent.Get("firstChild")
	for want := wanted.Get("firstChild"); !want.IsNull(); {
		nextWant := want.Get("nextSibling")
		if have.IsNull() {
			parent.Call("appendChild", want)
		} else {
			have = patchChild(parent, have, want)
		}
		want = nextWant
	}
	removeUpTo(have, js.Null())
}

func removeUpTo(from, end js.Value) {
	for !from.Equal(end) {
		next := from.Get("nextSibling")
		from.Call("remove")
		from = next
	}
}

// patchChild puts want in the place of have, and returns the next child to compare.
func patchChild(parent, have, want js.Value) js.Value {
	if have.Call("isEqualNode", want).Bool() {
		return have.Get("nextSibling")
	}
	wantKey, haveKey := keyOf(want), keyOf(have)
	if wantKey != haveKey {
		// An element with an id is found again when others come or go before it.
		if later := findLater(have, wantKey); !later.IsNull() {
			removeUpTo(have, later)
			have = later
		} else {
			parent.Call("insertBefore", want, have)
			if haveKey.id != "" {
				return have
			}
			next := have.Get("nextSibling")
			have.Call("remove")
			return next
		}
	}
	next := have.Get("nextSibling")
	if want.Get("nodeType").Int() == elementNode {
		patchElement(have, want, wantKey.tag)
	} else {
		have.Set("nodeValue", want.Get("nodeValue"))
	}
	return next
}

type key struct{ tag, id string }

func keyOf(node js.Value) key {
	if id := node.Get("id"); id.Truthy() {
		return key{node.Get("nodeName").String(), id.String()}
	}
	return key{tag: node.Get("nodeName").String()}
}

func findLater(have js.Value, wanted key) js.Value {
	const follows = 4 // Node.DOCUMENT_POSITION_FOLLOWING
	if wanted.id == "" {
		return js.Null()
	}
	found := byID(wanted.id)
	if found.IsNull() || !found.Get("parentNode").Equal(have.Get("parentNode")) ||
		have.Call("compareDocumentPosition", found).Int()&follows == 0 || keyOf(found) != wanted {
		return js.Null()
	}
	return found
}

func patchElement(have, want js.Value, tag string) {
	whole := want.Call("getAttribute", "data-whole") // a hash of the content
	if !whole.IsNull() && !whole.Equal(have.Call("getAttribute", "data-whole")) {
		have.Call("replaceWith", want)
		return
	}
	isWidget := whole.IsNull() && want.Call("hasAttribute", "data-widget").Bool()
	if !have.Call("cloneNode").Call("isEqualNode", want.Call("cloneNode")).Bool() {
		patchAttributes(have, want, tag, isWidget)
	}
	switch {
	case isWidget && want.Get("firstChild").IsNull(): // the widget owns its content
	case !whole.IsNull():
	case tag == "SELECT":
		chosen := want.Get("selectedIndex")
		patchChildren(have, want)
		have.Set("selectedIndex", chosen)
	default:
		patchChildren(have, want)
	}
}

func patchAttributes(have, want js.Value, tag string, isWidget bool) {
	old := have.Call("getAttributeNames")
	for i := range old.Length() {
		// A widget may set attributes of its own, and the user opens a menu.
		name := old.Index(i).String()
		isOurs := name != "style" && name != "open" && (!isWidget || name == "aria-activedescendant")
		if isOurs && !want.Call("hasAttribute", name).Bool() {
			have.Call("removeAttribute", name)
			if name == "data-style" {
				have.Call("removeAttribute", "style")
			}
		}
	}
	names := want.Call("getAttributeNames")
	for i := range names.Length() {
		name := names.Index(i).String()
		value := want.Call("getAttribute", name)
		if have.Call("getAttribute", name).Equal(value) {
			continue
		}
		have.Call("setAttribute", name, value)
		if name == "data-style" {
			have.Get("style").Set("cssText", value)
		} else if name == "value" && tag == "INPUT" && !have.Get("value").Equal(value) {
			have.Set("value", value)
		}
	}
	if tag == "INPUT" {
		have.Set("checked", want.Get("checked"))
	}
}
