package compare

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/values"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// mapState keeps the picture of the last map, and the cell that the user pointed at.
type mapState struct {
	of      *query.ChangeMap
	picture *values.Picture
	cell    int // or -1
}

// paint leaves the cells without a change clear. Even the least change shows.
func paint(m *query.ChangeMap) *values.Picture {
	const faintest = 0.25
	picture, largest := &values.Picture{Width: m.Columns, Height: m.Rows}, slices.Max(m.Gaps)
	for i, count := range m.Counts {
		pixel := []byte{0xcc, 0x68, 0x1e, 0xff}
		switch {
		case count == 0:
			pixel[3] = 0
		case m.NonFinite[i] > 0:
			pixel = []byte{0x2c, 0x68, 0xc8, 0xff}
		case largest > 0:
			pixel[3] = byte(0xff * (faintest + (1-faintest)*(m.Gaps[i]/largest)))
		}
		picture.Pixels = append(picture.Pixels, pixel...)
	}
	return picture
}

// plane lays a shape out as a diff.Map does: the last axis across, and the others down.
func plane(shape tensor.Shape) (rows, columns int64) {
	if len(shape) == 0 {
		return 1, 1
	}
	rows, _ = shape[:len(shape)-1].Elements()
	return rows, shape[len(shape)-1]
}

func changeMap(p *view.Page, m *query.ChangeMap, shape tensor.Shape) g.Node {
	if m == nil {
		return nil
	}
	title := "Changed values"
	if !m.IsComplete && slices.Max(m.Gaps) > 0 {
		title = "Large changes"
	} else if !m.IsComplete {
		title = "First changes"
	}
	if len(m.Counts) == 1 {
		return sideBySide(title, m.Samples)
	}
	s := view.Local[mapState](p)
	if s.of != m {
		*s = mapState{m, paint(m), -1}
	}
	onPoint := func(x, y float64) {
		s.cell = min(int(y*float64(m.Rows)), m.Rows-1)*m.Columns + min(int(x*float64(m.Columns)), m.Columns-1)
		p.Refresh()
	}
	return g.Group{
		h.Div(p.Widget("pad", "change-map", onPoint), h.Role("img"), h.Aria("label", "Map of the changes"),
			view.Style(fmt.Sprintf("--rows:%d;--columns:%d", m.Rows, m.Columns)), h.Canvas(p.Widget("pixels", "change-pixels", s.picture)),
			g.If(s.cell >= 0, h.Span(view.Style(fmt.Sprintf("--row:%d;--column:%d", s.cell/m.Columns, s.cell%m.Columns))))),
		legend(m), h.P(h.Class("muted change-caption"), g.Text(caption(m, shape, s.cell))), sideBySide(title, m.Samples),
	}
}

func legend(m *query.ChangeMap) g.Node {
	return h.Div(h.Class("change-legend muted"),
		g.If(slices.Max(m.Gaps) > 0, g.Group{h.Span(h.Class("change-scale")), g.Text("apart by up to " + gapText(slices.Max(m.Gaps)))}),
		g.If(slices.Max(m.NonFinite) > 0, g.Group{h.Span(h.Class("change-non-finite")), g.Text("NaN or infinity")}))
}

func gapText(gap float64) string { return strconv.FormatFloat(gap, 'g', 4, 64) }

func caption(m *query.ChangeMap, shape tensor.Shape, cell int) string {
	rows, columns := plane(shape)
	if cell < 0 {
		text := map[int]string{1: "The values run across.", 2: "Axis 0 runs down and axis 1 across."}[len(shape)]
		if text == "" {
			text = "The last axis runs across and the others down."
		}
		if m.CellRows*m.CellColumns > 1 {
			text += " A cell holds " + plain.Number(m.CellRows) + " × " + plain.Number(m.CellColumns) + " values."
		}
		return text + " Click a cell to see its numbers."
	}
	span := func(noun string, index int, each, all int64) string {
		first := int64(index) * each
		if last := min(first+each, all) - 1; last > first {
			return noun + "s " + plain.Number(first) + "–" + plain.Number(last)
		}
		return noun + " " + plain.Number(first)
	}
	text := span("Row", cell/m.Columns, m.CellRows, rows) + ", " + span("column", cell%m.Columns, m.CellColumns, columns) + ": " + plain.Count(m.Counts[cell], "value") + " changed"
	if m.Gaps[cell] > 0 {
		text += ", by at most " + gapText(m.Gaps[cell])
	}
	return text + "."
}

// outlines draws two shapes to one scale, with what the other side lacks lit.
func outlines(shapes [2]tensor.Shape) g.Node {
	_, knownA := shapes[0].Elements()
	_, knownB := shapes[1].Elements()
	if !knownA || !knownB || shapes[0].Equal(shapes[1]) {
		return nil
	}
	var rows, columns [2]int64
	for side, shape := range shapes {
		rows[side], columns[side] = plane(shape)
	}
	share := func(part, whole int64) float64 { return math.Round(1000*float64(part)/float64(max(1, whole))) / 10 }
	box := func(width, height float64) g.Node {
		return view.Style(fmt.Sprintf("width:%g%%;height:%g%%", width, height))
	}
	allRows, allColumns := max(rows[0], rows[1]), max(columns[0], columns[1])
	return h.Div(h.Class("outlines"), h.Aria("hidden", "true"), view.Style(fmt.Sprintf("--rows:%d", min(allRows, 8))), g.Map([]int{0, 1}, func(side int) g.Node {
		return h.Div(h.Div(h.Class("muted"), view.Name(letters[side]+" "+shapes[side].String())),
			h.Div(h.Class("outline"), h.Div(box(share(columns[side], allColumns), share(rows[side], allRows)),
				h.Div(box(share(min(columns[0], columns[1]), columns[side]), share(min(rows[0], rows[1]), rows[side]))))))
	}))
}
