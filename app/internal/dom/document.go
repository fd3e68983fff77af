//go:build js && wasm

// Package dom is the only code that touches the DOM. It brings the document in line with each
// frame that the views render, and hands events back to them.
package dom

import (
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/view"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

// A Document shows a view.Page. Apart from OpenPath, it is the page's view.Host.
type Document struct {
	page    *view.Page
	frame   *view.Frame
	markup  map[string]string // of each region, as it is on screen
	widgets map[string]*mounted
	focus   focusRequest

	rendering, dirty, scheduled bool
}

// Attach starts showing the page, and following the user.
func (d *Document) Attach(page *view.Page) {
	d.page, d.markup, d.widgets = page, map[string]string{}, map[string]*mounted{}
	follow := func(js.Value) {
		page.SetRoute(view.ParseRoute(window.Get("location").Get("hash").String()))
		d.Flush()
	}
	Listen(window, "popstate", follow)
	d.listenForEvents()
	follow(js.Undefined())
}

// Refresh renders soon, and at most once for each paint. It does so in a task of its own, since
// the browser's layout and paint would otherwise hold the thread on top of it.
func (d *Document) Refresh() {
	if d.dirty = true; !d.scheduled {
		d.scheduled = true
		browser.NextTask(d.flushIfDirty)
	}
}

func (d *Document) flushIfDirty() {
	if d.scheduled = d.dirty; d.dirty {
		d.Flush()
		browser.AfterPaint(d.flushIfDirty)
	}
}

// Flush renders now, so that the views' questions leave at once.
func (d *Document) Flush() {
	if d.rendering { // patching can move the focus, which is an event
		d.Refresh()
		return
	}
	d.rendering, d.dirty = true, false
	defer func() { d.rendering = false }()
	d.frame = d.page.Render()
	defer d.keepFocus()()
	for _, region := range d.frame.Regions {
		if known, seen := d.markup[region.ID]; !seen || known != region.Markup {
			d.markup[region.ID] = region.Markup
			patch(byID(region.ID), region.Markup)
		}
	}
	body := document.Get("body")
	if body.Call("getAttribute", "data-state").String() != d.frame.State {
		body.Call("setAttribute", "data-state", d.frame.State)
	}
	body.Call("toggleAttribute", "data-model", d.frame.HasModel)
	body.Call("toggleAttribute", "data-waiting", d.frame.Waiting)
	if document.Get("title").String() != d.frame.Title {
		document.Set("title", d.frame.Title)
	}
	d.updateWidgets()
}

func byID(id string) js.Value { return document.Call("getElementById", id) }

// SetFragment changes the URL without an event.
func (d *Document) SetFragment(fragment string, replace bool) {
	// Safari throws if a held key changes the history too often; the page itself needs no URL.
	defer func() { _ = recover() }()
	method := "pushState"
	if replace {
		method = "replaceState"
	}
	window.Get("history").Call(method, nil, "", fragment)
}

// Step moves in the history.
func (d *Document) Step(entries int) { window.Get("history").Call("go", entries) }

// Copy puts text on the clipboard. Unlike navigator.clipboard, this works on plain HTTP hosts too.
func (d *Document) Copy(text string) {
	stop := Listen(document, "copy", func(event js.Value) {
		event.Get("clipboardData").Call("setData", "text/plain", text)
		event.Call("preventDefault")
	})
	defer stop()
	document.Call("execCommand", "copy")
}

// Preference returns what SetPreference stored in this browser, or "".
func (d *Document) Preference(name string) string { return preference(name) }

// SetPreference remembers a choice in this browser. It must hold nothing from a model.
func (d *Document) SetPreference(name, value string) { setPreference(name, value) }

// preferences also serves where the user has blocked storage, which then throws.
var preferences = map[string]string{}

func preference(name string) string {
	if _, known := preferences[name]; !known {
		preferences[name] = ""
		defer func() { _ = recover() }()
		if stored := window.Get("Reflect").Call("get", window, "localStorage").Call("getItem", "tfloupe."+name); !stored.IsNull() {
			preferences[name] = stored.String()
		}
	}
	return preferences[name]
}

func setPreference(name, value string) {
	preferences[name] = value
	defer func() { _ = recover() }()
	window.Get("Reflect").Call("get", window, "localStorage").Call("setItem", "tfloupe."+name, value)
}
