package checkpoint

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/drift"
	"github.com/tfloupe/tfloupe/core/plain"
)

// A measure is nil where a point lacks it.
type measure func(*drift.Point) *float64

func normOf(p *drift.Point) *float64   { return &p.Norm }
func changeOf(p *drift.Point) *float64 { return p.Change }

func (m measure) at(p *drift.Point) (value float64, ok bool) {
	if p == nil || p.NonFinite > 0 || m(p) == nil {
		return 0, false
	}
	return *m(p), true
}

func (m measure) extent(points []*drift.Point) (least, most float64) {
	least = math.Inf(1)
	for _, point := range points {
		if value, ok := m.at(point); ok {
			least, most = min(least, value), max(most, value)
		}
	}
	return min(least, most), most
}

func figure(value float64) string { return strconv.FormatFloat(value, 'g', 4, 64) }

// plot draws a line from the least value to the largest, and a bar where values are not finite. With the steps, each has a dot and a hint.
func plot(points []*drift.Point, m measure, steps []drift.Step) g.Node {
	least, most := m.extent(points)
	var line, dots, faults strings.Builder
	var hints g.Group
	command, width := "M", 100/float64(max(1, len(points)-1))
	for i, point := range points {
		value, ok := m.at(point)
		x, y, hint := width*float64(i), 50.0, figure(value)
		if most > least {
			y = 100 * (most - value) / (most - least)
		}
		switch {
		case ok:
			fmt.Fprintf(&line, "%s%.1f %.1f", command, x, y)
			fmt.Fprintf(&dots, "M%.1f %.1fh0", x, y)
			command = "L"
		case point != nil && point.NonFinite > 0:
			fmt.Fprintf(&faults, "M%.1f 0V100", x)
			command, hint = "M", plain.Count(point.NonFinite, "value")+" not finite"
		default:
			command, hint = "M", "no value"
		}
		if steps != nil {
			hints = append(hints, g.El("path", g.Attr("class", "hint"), g.Attr("d", fmt.Sprintf("M%.1f 0H%.1fV100H%.1fz", max(0, x-width/2), min(100, x+width/2), max(0, x-width/2))),
				g.El("title", view.Text(steps[i].Name+": "+hint))))
		}
	}
	path := func(class string, d *strings.Builder) g.Node {
		return g.El("path", g.Attr("class", class), g.Attr("d", d.String()))
	}
	return g.El("svg", g.Attr("class", "plot"), g.Attr("viewBox", "0 0 100 100"), g.Attr("preserveAspectRatio", "none"), h.Role("img"),
		h.Aria("label", "Between "+figure(least)+" and "+figure(most)),
		hints, path("line", &line), g.If(steps != nil, path("dots", &dots)), path("faults", &faults))
}

func charts(w *query.DriftRow, steps []drift.Step) g.Node {
	chart := func(title string, m measure) g.Node {
		least, most := m.extent(w.Points)
		return h.Figure(h.FigCaption(h.Span(g.Text(title)), view.Name(w.Name)),
			h.Div(h.Class("chart-axis muted"), h.Span(g.Text(figure(most))), h.Span(g.Text(figure(least)))), plot(w.Points, m, steps),
			h.Div(h.Class("chart-steps muted"), view.Name(steps[0].Name), view.Name(steps[len(steps)-1].Name)))
	}
	return h.Div(h.Class("drift-charts"), chart("Norm", normOf), chart("Change from the step before", changeOf))
}
