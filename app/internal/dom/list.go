//go:build js && wasm

package dom

import (
	"strconv"
	"syscall/js"

	"github.com/tfloupe/tfloupe/app/internal/view"
)

// maxHeight is below where any browser stops an element from growing. A longer list scales its scroll position.
const maxHeight = 15_000_000

func init() {
	widgetKinds["list"] = func(m *mounted) widget {
		l := &list{element: m.element}
		m.listen("scroll", func(js.Value) { l.place() })
		m.onResize(l.resize)
		return l
	}
}

// A list places the few rows that a view.List has drawn within the height of all of them.
type list struct {
	element               js.Value
	props                 view.ListProps
	rowHeight, viewHeight float64
}

func pixels(length float64) string { return strconv.FormatFloat(length, 'f', 2, 64) + "px" }

func (l *list) update(props any) {
	last, isNew := l.props, l.props.OnScroll == nil
	l.props = props.(view.ListProps)
	if isNew || last.Total != l.props.Total {
		l.measure()
	}
	if isNew {
		l.scrollTo(float64(l.props.Top) * l.rowHeight)
	}
	if row := *l.props.Reveal; row >= 0 {
		*l.props.Reveal = -1
		l.reveal(row)
	} else if !isNew && last.First == l.props.First && last.Total == l.props.Total {
		return
	}
	l.place()
}

func (l *list) resize() {
	fromTop := float64(l.props.Cursor)*l.rowHeight - l.element.Get("scrollTop").Float()*l.scale()
	wasInView := fromTop >= 0 && fromTop < l.viewHeight
	if l.measure(); wasInView {
		l.reveal(l.props.Cursor)
	}
	l.place()
}

func (l *list) measure() {
	l.rowHeight = max(1, l.element.Get("firstElementChild").Get("offsetHeight").Float()) // the head is as tall as a row
	l.viewHeight = l.element.Get("clientHeight").Float() - l.rowHeight
	l.element.Get("lastElementChild").Get("style").Set("height", pixels(min(l.fullHeight(), maxHeight)))
}

func (l *list) fullHeight() float64 { return float64(l.props.Total) * l.rowHeight }

// scale is how many pixels of the full list one pixel of scrolling stands for.
func (l *list) scale() float64 {
	return max(1, (l.fullHeight()-l.viewHeight)/(maxHeight-l.viewHeight))
}

func (l *list) scrollTo(fullTop float64) { l.element.Set("scrollTop", fullTop/l.scale()) }

// reveal scrolls as little as it can to a row nearby, and centers one that is far away.
func (l *list) reveal(row int) {
	top, rowTop := l.element.Get("scrollTop").Float()*l.scale(), float64(row)*l.rowHeight
	above, below := top-rowTop, rowTop+l.rowHeight-top-l.viewHeight
	switch {
	case max(above, below) > 2*l.rowHeight:
		l.scrollTo(rowTop - l.viewHeight/2)
	case above > 0:
		l.scrollTo(rowTop)
	case below > 0:
		l.scrollTo(top + below)
	}
}

func (l *list) place() {
	scrolled := l.element.Get("scrollTop").Float()
	top := scrolled * l.scale()
	rows := l.element.Get("lastElementChild").Get("firstElementChild")
	rows.Get("style").Set("transform", "translateY("+pixels(scrolled-top+float64(l.props.First)*l.rowHeight)+")")
	l.props.OnScroll(int(top/l.rowHeight), max(1, int(l.viewHeight/l.rowHeight)))
}
