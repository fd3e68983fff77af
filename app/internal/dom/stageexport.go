//go:build js && wasm

package dom

import (
	"math"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/browser"
	"github.com/tfloupe/tfloupe/app/internal/picture"
)

// export saves the whole picture as it is opened and lit, in the colors of the theme.
func (s *stage) export() {
	p, name, failed := s.Viewer.Picture, s.FileName+"."+s.Export, s.OnFailed
	svg := p.SVG(picture.Shot{Area: p.Extent(), Zoom: 1, Selected: picture.None, Palette: s.palette, Opaque: true})
	file := window.Get("Blob").New([]any{svg}, map[string]any{"type": "image/svg+xml"})
	if s.Export == "svg" {
		browser.Download(name, file)
		return
	}
	rasterize(file, p.Extent(), func(png js.Value) {
		if png.Truthy() {
			browser.Download(name, png)
		} else {
			failed("The graph is too large for a PNG image. Close some scopes, or export it as SVG.")
		}
	})
}

// rasterize turns an SVG file into a PNG one, at twice its size if a canvas can hold that.
// It gives null if the text would be too small to read, or the browser refuses.
func rasterize(svg js.Value, size picture.Rect, done func(png js.Value)) {
	const maxSide, maxArea, leastScale = 32_000, 64e6, 0.5
	width, height := float64(size.Width), float64(size.Height)
	scale := min(2, maxSide/max(width, height), math.Sqrt(maxArea/(width*height)))
	if scale < leastScale {
		done(js.Null())
		return
	}
	image, url := window.Get("Image").New(), window.Get("URL").Call("createObjectURL", svg)
	var loaded, finish js.Func
	finish = js.FuncOf(func(_ js.Value, args []js.Value) any {
		window.Get("URL").Call("revokeObjectURL", url)
		loaded.Release()
		finish.Release()
		if args[0].InstanceOf(window.Get("Blob")) {
			done(args[0])
		} else {
			done(js.Null())
		}
		return nil
	})
	loaded = js.FuncOf(func(js.Value, []js.Value) any {
		canvas := document.Call("createElement", "canvas")
		canvas.Set("width", int(width*scale))
		canvas.Set("height", int(height*scale))
		canvas.Call("getContext", "2d").Call("drawImage", image, 0, 0, canvas.Get("width"), canvas.Get("height"))
		canvas.Call("toBlob", finish, "image/png")
		return nil
	})
	image.Set("onload", loaded)
	image.Set("onerror", finish)
	image.Set("src", url)
}
