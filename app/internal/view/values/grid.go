package values

import (
	"fmt"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	gridID = "value-grid"
	// RowHeight is in pixels, as in the style sheet.
	RowHeight = 24
	// letterWidth is that of the type for names, rounded up.
	letterWidth = 7.4
)

// Room is the size of the grid's element in pixels.
type Room struct{ Width, Height float64 }

// GridProps is what the dom package's "value grid" widget needs to scroll a grid by whole cells.
type GridProps struct {
	Row, Column         int64 // the first in view
	LastRow, LastColumn int64 // that can be the first in view
	ColumnWidth         float64
	OnScroll            func(row, column int64)
	OnResize            func(Room)
}

// A grid is the cells of a viewer that are in view.
type grid struct {
	*viewer
	page        *view.Page
	visible     point
	labelWidth  float64
	columnWidth float64
	cells       view.Result[query.Cells]
}

// cellLetters is the most that a value of the type takes, or for strings a fair share.
func cellLetters(dtype tensor.DType) int {
	switch dtype.Class() {
	case tensor.ClassString:
		return 24
	case tensor.ClassComplex:
		return 22
	case tensor.ClassFloat:
		return 10
	}
	return max(6, dtype.Size()*5/2+1)
}

func (v *viewer) layOut(p *view.Page) *grid {
	room := v.room
	if room == (Room{}) {
		room = Room{1000, 6 * RowHeight} // until it is measured
	}
	longest := int64(0)
	for _, size := range v.info.Shape {
		longest = max(longest, size)
	}
	labelLetters := len(strconv.FormatInt(longest, 10))
	gr := &grid{viewer: v, page: p, labelWidth: letterWidth*float64(labelLetters) + 16}
	gr.columnWidth = letterWidth*float64(max(cellLetters(v.shownType()), labelLetters)) + 8
	fit := point{max(1, int64(room.Height/RowHeight)-1), max(1, int64((room.Width-gr.labelWidth)/gr.columnWidth))}
	v.wrap = roundColumns(fit.column)
	if v.info.DType.Class() == tensor.ClassString {
		v.wrap = 1
	}
	size := v.size()
	gr.visible = point{min(fit.row, size.row), min(fit.column, size.column)}
	if v.reveal {
		gr.center(v.cellAt(v.cursor))
		v.reveal = v.room == Room{}
	}
	gr.scrollTo(v.corner)
	first, count := v.covered(v.corner, gr.visible)
	gr.cells = view.Ask(p, query.Values, query.Piece{Ref: v.info.Ref, Slice: v.cut(first, count, point{1, 1}), Hex: v.inHex, IsReal: v.reading().IsReal})
	return gr
}

// roundColumns wraps a vector where its indices are easy to add up.
func roundColumns(fit int64) int64 {
	if fit < 5 {
		return fit
	} else if fit < 10 {
		return 5
	}
	return fit / 10 * 10
}

func (gr *grid) lastCorner() point {
	size := gr.size()
	return point{size.row - gr.visible.row, size.column - gr.visible.column}
}

func (gr *grid) scrollTo(corner point) {
	last := gr.lastCorner()
	gr.corner = point{max(0, min(corner.row, last.row)), max(0, min(corner.column, last.column))}
}

func (gr *grid) center(cell point) {
	gr.scrollTo(point{cell.row - gr.visible.row/2, cell.column - gr.visible.column/2})
}

// moveTo puts the cursor on a cell, or the nearest that exists, and scrolls as little as it can.
func (gr *grid) moveTo(cell point) {
	size := gr.size()
	gr.cursor, _ = gr.unwrap(point{max(0, min(cell.row, size.row-1)), max(0, min(cell.column, size.column-1))})
	gr.cursor.column = min(gr.cursor.column, gr.length(gr.across)-1)
	cell = gr.cellAt(gr.cursor)
	gr.scrollTo(point{
		min(cell.row, max(gr.corner.row, cell.row-gr.visible.row+1)),
		min(cell.column, max(gr.corner.column, cell.column-gr.visible.column+1)),
	})
}

func (gr *grid) onKey(e view.Event) bool {
	at, size := gr.cellAt(gr.cursor), gr.size()
	target, found := map[string]point{
		"ArrowUp": {at.row - 1, at.column}, "ArrowDown": {at.row + 1, at.column},
		"ArrowLeft": {at.row, at.column - 1}, "ArrowRight": {at.row, at.column + 1},
		"PageUp": {at.row - gr.visible.row, at.column}, "PageDown": {at.row + gr.visible.row, at.column},
		"Shift+PageUp": {at.row, at.column - gr.visible.column}, "Shift+PageDown": {at.row, at.column + gr.visible.column},
		"Home": {at.row, 0}, "End": {at.row, size.column}, "Ctrl+Home": {}, "Ctrl+End": size,
	}[e.Key]
	switch {
	case found:
		gr.moveTo(target)
	case e.Key == "Escape":
		gr.page.Focus("main")
	default:
		return false
	}
	return true
}

func (gr *grid) onClick(e view.Event) bool {
	var cell point
	_, err := fmt.Sscanf(e.Item, "%d,%d", &cell.row, &cell.column)
	if err == nil {
		gr.moveTo(cell)
	}
	return err == nil
}

// value looks an element up in the last answer, which may be for a window a little further back.
func (gr *grid) value(along point) (query.Cell, bool) {
	known := gr.cells.Value
	position, found := positionIn(known.Slice, gr.index(along))
	if !found || known.Ref != gr.info.Ref || known.IsReal != gr.reading().IsReal || position >= int64(len(known.Cells)) {
		return query.Cell{}, false
	}
	return known.Cells[position], true
}

// eachRow visits the rows in view, with the positions of their cells.
func (gr *grid) eachRow(visit func(row int64, cells []point)) {
	for row := gr.corner.row; row < gr.corner.row+gr.visible.row; row++ {
		var cells []point
		for column := range gr.visible.column {
			if along, ok := gr.unwrap(point{row, gr.corner.column + column}); ok {
				cells = append(cells, along)
			}
		}
		visit(row, cells)
	}
}

func (gr *grid) label(axis int, position int64) string {
	if axis == none {
		return ""
	}
	return strconv.FormatInt(gr.slice[axis].At(position), 10)
}

func (gr *grid) head() g.Node {
	cells := g.Group{h.Div(h.Role("columnheader"), h.Aria("label", "Index"))}
	for column := range gr.visible.column {
		label := gr.label(gr.across, gr.corner.column+column)
		if gr.isWrapped() {
			if label = "value"; gr.visible.column > 1 {
				label = fmt.Sprintf("%+d", column*gr.slice[gr.across].Step)
			}
		}
		cells = append(cells, h.Div(h.Role("columnheader"), g.Text(label)))
	}
	return h.Div(h.Role("row"), cells)
}

func (gr *grid) render() g.Node {
	if gr.cells.Err != nil {
		return view.Failure(gr.cells.Err)
	}
	const cursorID = gridID + "-cursor"
	rows, hasCursor := g.Group{gr.head()}, false
	gr.eachRow(func(row int64, cells []point) {
		label := gr.label(gr.down, row)
		if gr.isWrapped() {
			label = gr.label(gr.across, cells[0].column)
		}
		line := g.Group{h.Div(h.Role("rowheader"), g.Text(label))}
		for i, along := range cells {
			value, _ := gr.value(along)
			item := strconv.FormatInt(row, 10) + "," + strconv.FormatInt(gr.corner.column+int64(i), 10)
			hasCursor = hasCursor || along == gr.cursor
			line = append(line, h.Div(h.Role("gridcell"), h.Data("item", item), g.If(value.NonFinite, h.Class("non-finite")),
				g.If(along == gr.cursor, g.Group{h.ID(cursorID), h.Aria("selected", "true")}), g.Text(value.Short)))
		}
		rows = append(rows, h.Div(h.Role("row"), line))
	})
	p, last, class := gr.page, gr.lastCorner(), "value-cells"
	widest := fmt.Sprintf("%.0fpx", 1.5*gr.columnWidth)
	if gr.info.DType.Class() == tensor.ClassString {
		class, widest = class+" strings", "1fr"
	}
	props := GridProps{
		Row: gr.corner.row, Column: gr.corner.column, LastRow: last.row, LastColumn: last.column, ColumnWidth: gr.columnWidth,
		OnScroll: func(row, column int64) { gr.corner = point{row, column}; p.Refresh() },
		OnResize: func(room Room) { gr.room = room; p.Refresh() },
	}
	return h.Div(p.Widget("value grid", gridID, props), h.Role("grid"), h.TabIndex("0"), h.Aria("label", "Values"),
		g.If(hasCursor, h.Aria("activedescendant", cursorID)), p.On("keydown", gr.onKey), p.On("click", gr.onClick),
		h.Div(h.Class("value-extent"), h.Div(h.Class(class), h.Role("rowgroup"),
			view.Style(fmt.Sprintf("--columns:%.0fpx repeat(%d,minmax(0,%s))", gr.labelWidth, gr.visible.column, widest)), view.Whole(rows))))
}

func (gr *grid) footer() g.Node {
	p := gr.page
	var reading g.Node
	if value, ok := gr.value(gr.cursor); ok {
		reading = h.Span(h.Class("mono"), h.Title(value.Exact), view.Text(tensor.Shape(gr.index(gr.cursor)).String()+" = "+value.Exact))
	}
	if gr.mistake != nil {
		reading = gr.mistakeNote()
	}
	_, shown := gr.covered(gr.corner, gr.visible)
	return h.Div(h.Class("values-foot"), h.Span(h.Class("values-reading"), h.Aria("live", "polite"), reading),
		view.Muted(countOf(shown.row*shown.column, gr.count())),
		p.IconButton("copy", "Copy the values in view", func() { p.Copy(gr.text()) }, h.Data("copies", "")))
}

// text is the values in view, with tabs between them.
func (gr *grid) text() string {
	var lines []string
	gr.eachRow(func(_ int64, cells []point) {
		words := make([]string, len(cells))
		for i, along := range cells {
			value, _ := gr.value(along)
			words[i] = value.Exact
		}
		lines = append(lines, strings.Join(words, "\t"))
	})
	return strings.Join(lines, "\n")
}
