package values

import (
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Picture has four bytes for each pixel, row by row: red, green, blue and opacity.
type Picture struct {
	Width, Height int
	Pixels        []byte
}

// heatState keeps the picture of the last answer.
type heatState struct {
	levels     *byte
	transposed bool
	picture    *Picture
}

var cold, neutral, hot = [3]float64{0x2c, 0x68, 0xc8}, [3]float64{0xf4, 0xf4, 0xf4}, [3]float64{0xcc, 0x68, 0x1e}

// paint leaves NaNs and infinities clear, and the style sheet's crosses show through.
func paint(levels []byte, size point, transposed bool) *Picture {
	picture := &Picture{int(size.column), int(size.row), make([]byte, 4*len(levels))}
	for i, level := range levels {
		if level == query.HeatNonFinite {
			continue
		}
		if transposed {
			i = i%picture.Height*picture.Width + i/picture.Height
		}
		strength, end := float64(level)/query.HeatZero-1, hot
		if strength < 0 {
			strength, end = -strength, cold
		}
		for channel := range end {
			picture.Pixels[4*i+channel] = byte(neutral[channel] + strength*(end[channel]-neutral[channel]))
		}
		picture.Pixels[4*i+3] = 0xff
	}
	return picture
}

func (v *viewer) heatMap(p *view.Page, gr *grid) (legend, heatMap g.Node) {
	all := point{v.length(v.down), v.length(v.across)}
	if v.info.DType.Class() == tensor.ClassString || all == (point{1, 1}) {
		return nil, nil
	}
	samples, step := v.sample(v.info.Shape, v.info.DType.Size())
	piece := query.Piece{Ref: v.info.Ref, Slice: v.cut(point{}, samples, step), IsReal: v.reading().IsReal}
	heat, state := view.Ask(p, query.HeatMap, piece).Value, view.Local[heatState](p)
	if transposed := v.down > v.across; heat.Ref != piece.Ref {
		*state = heatState{}
	} else if slices.Equal(heat.Slice, piece.Slice) && (state.levels != &heat.Levels[0] || state.transposed != transposed) {
		*state = heatState{&heat.Levels[0], transposed, paint(heat.Levels, samples, transposed)}
	}
	onPoint := func(x, y float64) {
		v.cursor = point{min(int64(y*float64(all.row)), all.row-1), min(int64(x*float64(all.column)), all.column-1)}
		gr.center(v.cellAt(v.cursor))
		p.Refresh()
	}
	description := "Heat map; drag the frame to move"
	if samples != all {
		description = fmt.Sprintf("Heat map of %d × %d evenly spaced values; drag the frame to move", samples.row, samples.column)
	}
	geometry := fmt.Sprintf("--heat-rows:%d;--heat-columns:%d", samples.row, samples.column)
	heatMap = h.Div(h.Class("heat"), view.Style(geometry), v.ticks(all.column),
		h.Div(p.Widget("pad", "heat-map", onPoint), h.Role("img"), h.Aria("label", description), h.Title(description),
			g.If(state.picture != nil, h.Class("painted")), h.Canvas(p.Widget("pixels", "heat-pixels", state.picture)), gr.frame(all)))
	if state.picture == nil {
		return nil, heatMap
	}
	limit := strconv.FormatFloat(heat.Limit, 'g', 3, 64)
	scale := g.Group{view.Muted("-" + limit), h.Span(h.Class("heat-scale")), view.Muted(limit)}
	return h.Span(h.Class("heat-legend"), g.If(samples != all, view.Tag("sampled")), g.If(heat.Limit > 0, scale)), heatMap
}

// frame marks the cells that the grid shows.
func (gr *grid) frame(all point) g.Node {
	first, count := gr.covered(gr.corner, gr.visible)
	if count == all {
		return nil
	}
	percent := func(part, whole int64) float64 { return 100 * float64(part) / float64(whole) }
	return h.Span(h.Class("heat-frame"), view.Style(fmt.Sprintf("left:%.3f%%;top:%.3f%%;width:%.3f%%;height:%.3f%%",
		percent(first.column, all.column), percent(first.row, all.row), percent(count.column, all.column), percent(count.row, all.row))))
}

// ticks labels the heat map's columns at a power of two apart.
func (v *viewer) ticks(columns int64) g.Node {
	const most = 8
	spacing := int64(1)
	for spacing <= (columns-1)/most {
		spacing *= 2
	}
	var ticks g.Group
	for tick := range (columns-1)/spacing + 1 {
		left := fmt.Sprintf("left:%.2f%%", 100*float64(tick*spacing)/float64(columns))
		ticks = append(ticks, h.Span(view.Style(left), g.Text(strconv.FormatInt(v.slice[v.across].At(tick*spacing), 10))))
	}
	return h.Div(h.Class("heat-ticks"), h.Aria("hidden", "true"), ticks)
}
