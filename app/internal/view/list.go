package view

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

// A List is a table or tree that draws only the rows in view, and is one tab stop.
// Ask for the rows of Page.Window, and give its columns their widths in the style sheet
// with "#ID { --columns: … }".
type List struct {
	ID, Label string
	Columns   []Column
	Order     *query.Order // that a click on a head changes; may be nil
	Tree      bool
	Nothing   string              // what to say if there are no rows
	Enter     func(ref query.Ref) // what Enter and a double click do; may be nil
}

// A Column is the head of a List's column.
type Column struct {
	Title  string
	SortBy string // "" if it does not sort
	Class  string // of its cells: "num" aligns right, "wide-only" hides it on narrow screens

	Fit string // names the CSS variable, "--Fit-width", that gets the width of its longest Exact cell

	LargestFirst bool // on the first click
}

// A Row is one row of a List.
type Row struct {
	Ref      query.Ref // that it selects; may be zero for a group
	Cells    []g.Node
	Depth    int // in a tree, from 0
	Expanded bool
	Toggle   func() // opens or closes it; nil for a leaf
}

// ListProps is what the dom package's "list" widget needs to place the rows.
type ListProps struct {
	Total, First int
	Top          int  // the row to put at the top when the element is new
	Cursor       int  // the row to keep in view when the list shrinks, or -1
	Reveal       *int // a row to scroll into view, which the widget sets to -1
	OnScroll     func(top, visible int)
}

type listState struct {
	top, visible int
	total        int
	cursor       int // the row that the keyboard is on, or -1
	selected     int // as of the last fresh answer
	selection    Target
	letters      map[string]int // by Column.Fit; it only grows, so that scrolling keeps the columns still
	reveal       int
	following    bool // the cursor has moved to a row that is not selected yet
	byKeyboard   bool // so was the last selection, which the next one replaces in the history
}

func (p *Page) list(id string) *listState {
	lists := Local[map[string]*listState](p)
	if *lists == nil {
		*lists = map[string]*listState{}
	}
	if (*lists)[id] == nil {
		(*lists)[id] = &listState{visible: 24, cursor: -1, selected: -1, reveal: -1, letters: map[string]int{}}
	}
	return (*lists)[id]
}

// Window is the rows that the List with this id needs. It moves in steps, so that a little
// scrolling asks for nothing.
func (p *Page) Window(id string) query.Window {
	const step = 8
	state := p.list(id)
	return query.Window{First: max(0, state.top/step-1) * step, Count: (state.visible/step + 4) * step}
}

// ScrollToTop shows a List's first row, as suits a new filter or order.
func (p *Page) ScrollToTop(id string) {
	state := p.list(id)
	state.top, state.reveal, state.cursor, state.selected = 0, 0, -1, -1
}

func (s *listState) move(rows int) {
	if s.total > 0 {
		s.cursor = max(0, min(s.cursor+rows, s.total-1))
		s.reveal, s.following = s.cursor, true
	}
}

// RenderList draws a List from the answer for its Window.
func RenderList[R any](p *Page, list List, answer query.Rows[R], fresh bool, row func(R) Row) g.Node {
	state := p.list(list.ID)
	rows := make([]Row, len(answer.Rows))
	for i := range rows {
		rows[i] = row(answer.Rows[i])
	}
	view := listView{list, p, state, answer.First, rows}
	state.total = answer.Total
	if fresh {
		view.follow(answer.Selected)
	}
	if answer.Total == 0 && fresh {
		return h.Div(h.Class("empty"), h.P(h.Class("muted"), Text(list.Nothing)))
	}
	return view.render()
}

type listView struct {
	List
	page  *Page
	state *listState
	first int
	rows  []Row
}

func (v listView) row(position int) *Row {
	if position < v.first || position >= v.first+len(v.rows) {
		return nil
	}
	return &v.rows[position-v.first]
}

// follow keeps the cursor and the selection together, whichever of them moved.
func (v listView) follow(selected int) {
	state, selection := v.state, v.page.Target()
	if row := v.row(state.cursor); state.following && row != nil {
		if state.following = false; !row.Ref.IsZero() {
			v.page.navigate(v.page.route.Select(row.Ref), state.byKeyboard)
			state.byKeyboard, state.selection = true, v.page.Target()
		}
		return
	}
	if state.following {
		return
	}
	if selection != state.selection {
		state.byKeyboard = false
	}
	// Opening a group above the selection moves it too, which must not scroll the list.
	if selected >= 0 && (selection != state.selection || state.selected < 0 && state.cursor < 0) {
		state.cursor, state.reveal = selected, selected
	}
	state.selected, state.selection = selected, selection
}

func (v listView) render() g.Node {
	p, state, role := v.page, v.state, "grid"
	if v.Tree {
		role = "treegrid"
	}
	props := ListProps{state.total, v.first, state.top, state.cursor, &state.reveal, func(top, visible int) {
		before := p.Window(v.ID)
		if state.top, state.visible = top, visible; p.Window(v.ID) != before {
			p.Refresh()
		}
	}}
	rows := make(g.Group, len(v.rows))
	for i := range rows {
		rows[i] = v.renderRow(v.first + i)
	}
	return h.Div(p.Widget("list", v.ID, props), h.Class("list"), h.Role(role), h.TabIndex("0"), Style(v.fittedWidths()),
		h.Aria("label", v.Label), h.Aria("rowcount", strconv.Itoa(state.total+1)),
		g.If(v.row(state.cursor) != nil, h.Aria("activedescendant", v.rowID(state.cursor))),
		p.On("keydown", v.onKey), p.On("click", v.onClick), p.On("dblclick", v.onDoubleClick),
		h.Div(h.Class("list-head"), h.Role("row"), h.Aria("rowindex", "1"), g.Map(v.Columns, v.renderHead)),
		h.Div(h.Class("list-body"), h.Div(h.Class("list-rows"), h.Role("rowgroup"), rows)))
}

// fittedWidths gives the columns of Exact cells their room, and adds it up in --fitted.
func (v listView) fittedWidths() (style string) {
	total := 0
	for i, column := range v.Columns {
		if column.Fit == "" {
			continue
		}
		letters := v.state.letters[column.Fit]
		for _, row := range v.rows {
			if cell, isExact := row.Cells[min(i, len(row.Cells)-1)].(exact); isExact {
				letters = max(letters, cell.letters)
			}
		}
		v.state.letters[column.Fit], total = letters, total+ExactWidth(letters)
		style += "--" + column.Fit + "-width:" + strconv.Itoa(ExactWidth(letters)) + "px;"
	}
	return style + "--fitted:" + strconv.Itoa(total) + "px"
}

func (v listView) rowID(position int) string { return v.ID + "-" + strconv.Itoa(position) }

func (v listView) renderHead(column Column) g.Node {
	head := g.Group{h.Role("columnheader"), h.Class(column.Class)}
	if column.SortBy == "" || v.Order == nil {
		return h.Div(head, h.Span(h.Class("stop-text"), h.Title(column.Title), g.Text(column.Title)))
	}
	var arrow g.Node
	first := query.Order{By: column.SortBy, Descending: column.LargestFirst}
	next := first
	if v.Order.By == column.SortBy {
		if next.Descending = !first.Descending; *v.Order != first {
			next = query.Order{}
		}
		direction, icon := "ascending", "up"
		if v.Order.Descending {
			direction, icon = "descending", "down"
		}
		head, arrow = append(head, h.Aria("sort", direction)), Icon(icon)
	}
	return h.Div(head, v.page.Button(func() { *v.Order = next; v.page.ScrollToTop(v.ID) }, h.Class("bare"), g.Text(column.Title), arrow))
}

func (v listView) renderRow(position int) g.Node {
	const maxIndent = 24
	row, item := v.row(position), strconv.Itoa(position)
	cells := make(g.Group, len(row.Cells))
	for i, cell := range row.Cells {
		if i == 0 && v.Tree {
			twisty := h.Span(h.Class("twisty"), Style("margin-left:"+strconv.Itoa(16*min(row.Depth, maxIndent))+"px"),
				g.If(row.Toggle != nil, h.Data("item", "toggle "+item)))
			cell = g.Group{twisty, cell}
		}
		cells[i] = h.Div(h.Role("gridcell"), g.If(v.Columns[i].Class != "", h.Class(v.Columns[i].Class)), cell)
	}
	isCursor := position == v.state.cursor
	isSelected := !row.Ref.IsZero() && row.Ref == v.page.Selection() || isCursor && position == v.state.selected
	return h.Div(h.ID(v.rowID(position)), h.Role("row"), h.Data("item", item), h.Aria("rowindex", strconv.Itoa(position+2)),
		Flag("selected", isSelected), g.If(isCursor, h.Class("cursor")),
		g.If(v.Tree, h.Aria("level", strconv.Itoa(row.Depth+1))), g.If(row.Toggle != nil, Flag("expanded", row.Expanded)), Whole(cells))
}

func (v listView) onClick(e Event) bool {
	item, onTwisty := strings.CutPrefix(e.Item, "toggle ")
	position, err := strconv.Atoi(item)
	row := v.row(position)
	if err != nil || row == nil {
		return false
	}
	v.state.cursor, v.state.following, v.state.byKeyboard = position, false, false
	if row.Toggle != nil && (onTwisty || row.Ref.IsZero()) {
		row.Toggle()
	} else if !row.Ref.IsZero() {
		v.page.Go(v.page.route.Select(row.Ref))
		v.state.selection = v.page.Target()
	}
	return true
}

func (v listView) onDoubleClick(e Event) bool {
	position, err := strconv.Atoi(e.Item)
	if row := v.row(position); err == nil && row != nil && !row.Ref.IsZero() {
		v.enter(row)
	}
	return true
}

func (v listView) enter(row *Row) {
	if row.Toggle != nil {
		row.Toggle()
	} else if v.Enter != nil {
		v.Enter(row.Ref)
	}
}

func (v listView) onKey(e Event) bool {
	state := v.state
	steps := map[string]int{"ArrowDown": 1, "ArrowUp": -1, "PageDown": state.visible - 1, "PageUp": 1 - state.visible, "End": state.total, "Home": -state.total}
	if step, found := steps[e.Key]; found {
		state.move(step)
		return true
	}
	row := v.row(state.cursor)
	switch {
	case row == nil:
		return false
	case e.Key == "Enter":
		v.enter(row)
	case !v.Tree || e.Key != "ArrowLeft" && e.Key != "ArrowRight":
		return false
	case row.Toggle != nil && row.Expanded == (e.Key == "ArrowLeft"):
		row.Toggle()
	case e.Key == "ArrowRight" && row.Toggle != nil:
		state.move(1)
	case e.Key == "ArrowLeft" && row.Depth > 0:
		// A parent above the rows that are known is reached by pressing again.
		parent := state.cursor
		for parent > v.first && v.row(parent).Depth >= row.Depth {
			parent--
		}
		state.move(parent - state.cursor)
	}
	return true
}
