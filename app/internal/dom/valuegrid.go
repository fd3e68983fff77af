//go:build js && wasm

package dom

import (
	"math"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/view/values"
)

func init() {
	widgetKinds["value grid"] = func(m *mounted) widget {
		v := &valueGrid{
			element: m.element,
			down:    scrollAxis{element: m.element, property: "scrollTop", spare: "--spare-height"},
			across:  scrollAxis{element: m.element, property: "scrollLeft", spare: "--spare-width"},
		}
		m.listen("scroll", func(js.Value) {
			if rowMoved, columnMoved := v.down.read(), v.across.read(); rowMoved || columnMoved {
				v.props.OnScroll(v.down.first, v.across.first)
			}
		})
		m.onResize(v.measure)
		return v
	}
}

// A valueGrid scrolls by whole cells. Its few cells stay in place while their extent moves under them.
type valueGrid struct {
	element      js.Value
	props        values.GridProps
	down, across scrollAxis
}

func (v *valueGrid) update(props any) {
	v.props = props.(values.GridProps)
	v.down.set(v.props.Row, v.props.LastRow, values.RowHeight)
	v.across.set(v.props.Column, v.props.LastColumn, v.props.ColumnWidth)
}

func (v *valueGrid) measure() {
	room := values.Room{Width: v.element.Get("clientWidth").Float(), Height: v.element.Get("clientHeight").Float()}
	v.element.Get("style").Call("setProperty", "--room-width", pixels(room.Width))
	v.props.OnResize(room)
}

// A scrollAxis maps a scroll position to the first row or column in view.
type scrollAxis struct {
	element         js.Value
	property, spare string

	first, last int64
	length      float64 // in pixels, over which it scrolls
	position    float64
}

func (a *scrollAxis) set(first, last int64, cellSize float64) {
	length := min(float64(last)*cellSize, maxHeight)
	if first == a.first && last == a.last && length == a.length {
		return
	}
	a.first, a.last, a.length = first, last, length
	a.element.Get("style").Call("setProperty", a.spare, pixels(length))
	a.element.Set(a.property, length*float64(first)/float64(max(1, last)))
	a.position = a.element.Get(a.property).Float()
}

// read ignores the scrolling that set caused, since a pixel can stand for many cells.
func (a *scrollAxis) read() (moved bool) {
	position, before := a.element.Get(a.property).Float(), a.first
	if position != a.position && a.length > 0 {
		a.position, a.first = position, int64(math.Round(position/a.length*float64(a.last)))
		if position >= a.length-1 {
			a.first = a.last
		}
	}
	return a.first != before
}
