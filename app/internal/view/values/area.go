// Package values shows the tensor that is selected, be it a checkpoint key or a Const node: its
// grid and heat map under a list, and its statistics and storage in the details panel.
package values

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/app/internal/view/datacheck"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A viewer is the state of looking at one tensor.
type viewer struct {
	info query.TensorInfo
	plane
	typed   string // the slice
	mistake error  // in it
	corner  point  // the first cell in view
	cursor  point  // along down and across
	reveal  bool   // scroll to the cursor, once the grid's size is known

	readWhole bool // the user asked for the statistics of a large tensor
	stopped   bool // or cancelled them
	nonFinite tensor.NonFinite
	stepping  *query.StepParams // while the next of them is being looked for
	reached   query.NonFiniteValue

	// These outlast the selection.
	room            Room
	inHex, inStored bool
}

// current returns the viewer of the selection, or nil if that has no values. Until the worker
// has answered it stays with the last tensor, so that the page does not flicker.
func current(p *view.Page) *viewer {
	v, ref := view.Local[viewer](p), p.Selection()
	if ref.Kind != query.KindKey && ref.Kind != query.KindNode {
		v.info = query.TensorInfo{}
		return nil
	}
	info := view.Ask(p, query.Tensor, tensorParams(p))
	if info.Fresh {
		if info.Value.Ref != v.info.Ref || !info.Value.Shape.Equal(v.info.Shape) {
			*v = viewer{room: v.room, inHex: v.inHex, inStored: v.inStored, info: info.Value}
			v.show(tensor.Whole(info.Value.Shape))
		}
		v.info = info.Value
		v.learn(v.info.Check.NonFinite)
		v.followJump(p)
		v.followStep(p)
	}
	if v.info.Ref.IsZero() {
		return nil
	}
	return v
}

func tensorParams(p *view.Page) query.TensorParams {
	return query.TensorParams{Ref: p.Selection(), Swept: datacheck.Of(p).Version()}
}

func (v *viewer) learn(found tensor.NonFinite) {
	if found.Any() {
		v.nonFinite = found
	}
}

func (v *viewer) show(slice tensor.Slice) {
	v.plane, v.typed, v.mistake = newPlane(slice), slice.Format(v.info.Shape), nil
	v.corner, v.cursor = point{}, point{}
}

func (v *viewer) count() int64 {
	count, _ := v.info.Shape.Elements()
	return count
}

// goTo puts the cursor on an element of the whole tensor.
func (v *viewer) goTo(position int64) {
	v.show(tensor.Whole(v.info.Shape))
	v.held = v.slice.Index(position)
	if v.down != none {
		v.cursor.row = v.held[v.down]
	}
	if v.across != none {
		v.cursor.column = v.held[v.across]
	}
	v.reveal = true
}

// Focus moves the keyboard into the grid.
func Focus(p *view.Page) { p.Focus(gridID) }

// Area shows the values of the selection, if it has any. It belongs under a tab's list.
func Area(p *view.Page) g.Node {
	v := current(p)
	if v == nil {
		return nil
	}
	controls, body := v.content(p)
	return h.Div(h.ID("values"), h.Role("region"), h.Aria("label", "Values"), p.Resizer("values-height", "top", "Height of the values"),
		view.Toolbar(h.H2(g.Text("Values")), view.Name(v.info.Name), controls), h.Div(h.Class("values-body"), body))
}

func (v *viewer) content(p *view.Page) (controls, body g.Node) {
	_, isKnown := v.info.Shape.Elements()
	switch sliced, _ := v.slice.Shape().Elements(); {
	case v.info.Problem != nil:
		return nil, view.Failure(v.info.Problem)
	case v.info.DType.Class() == tensor.ClassOpaque || !isKnown:
		return nil, h.P(view.Muted("A " + v.info.DType.String() + " tensor has no values that can be shown."))
	case v.count() == 0:
		return nil, h.P(view.Muted("The tensor is empty: its shape is " + v.info.Shape.String() + "."))
	case sliced == 0:
		return v.sliceField(p), g.Group{h.P(view.Muted("The slice is empty.")), g.Iff(v.mistake != nil, v.mistakeNote)}
	}
	grid := v.layOut(p)
	legend, heatMap := v.heatMap(p, grid)
	// The legend comes late, and must not move the buttons from under the pointer.
	controls = g.Group{v.sliceField(p), v.axisControls(p), v.stringControls(p), v.quantizationControls(p), v.jumpButtons(p), view.Spacer(), legend}
	return controls, g.Group{heatMap, grid.render(), grid.footer()}
}

func (v *viewer) sliceField(p *view.Page) g.Node {
	if len(v.info.Shape) == 0 {
		return nil
	}
	commit := func(typed string) {
		slice, err := tensor.ParseSlice(typed, v.info.Shape)
		switch v.mistake = err; {
		case err != nil:
		case slices.Equal(slice, v.slice): // which keeps the cursor
			v.typed = slice.Format(v.info.Shape)
		default:
			v.show(slice)
		}
	}
	// A browser sends no change for text that is as it was on entering the field, so the keys and the focus count too.
	return h.Label(h.ID("values-slice"), h.Class("values-slice"), view.Muted("Slice"), h.Input(
		h.Type("text"), h.Aria("label", "Slice"), g.Attr("spellcheck", "false"), h.AutoComplete("off"), h.Value(v.typed),
		view.Flag("invalid", v.mistake != nil), h.Title("As in NumPy: 0:2, : or 5, ::2. Enter applies it, and Esc takes it back"),
		p.On("input", func(e view.Event) bool { v.typed, v.mistake = e.Value, nil; return true }), p.OnChange(commit),
		p.On("focusout", func(view.Event) bool { commit(v.typed); return true }),
		p.On("keydown", func(e view.Event) bool {
			switch e.Key {
			case "Enter":
				commit(e.Value)
			case "Escape":
				commit(v.slice.Format(v.info.Shape))
			default:
				return false
			}
			return true
		})))
}

func (v *viewer) mistakeNote() g.Node {
	return h.Span(h.Class("slice-mistake"), h.Role("alert"), view.Text(v.mistake.Error()))
}

func axisName(axis int) string { return "axis " + strconv.Itoa(axis) }

func (v *viewer) axisControls(p *view.Page) g.Node {
	const maxAxes = 16 // a damaged shape can have any rank
	axes := freeAxes(v.slice)
	if v.isWrapped() || len(axes) > maxAxes {
		return nil
	}
	var choices []view.Choice
	var steppers g.Group
	for _, axis := range axes {
		choices = append(choices, view.Choice{Value: strconv.Itoa(axis), Label: axisName(axis)})
		if axis != v.down && axis != v.across && v.slice[axis].Count > 1 {
			steppers = append(steppers, v.stepper(p, axis))
		}
	}
	picker := func(label string, chosen, other *int) g.Node {
		return p.Select(label, strconv.Itoa(*chosen), choices, func(value string) {
			v.turn(func() {
				axis, _ := strconv.Atoi(value)
				if axis == *other {
					*other = *chosen
				}
				*chosen = axis
			})
		})
	}
	swap := p.Button(func() { v.turn(func() { v.down, v.across = v.across, v.down }) }, h.Aria("label", "Swap the axes"), h.Title("Swap the axes"), g.Text("⇄"))
	return g.Group{picker("Down", &v.down, &v.across), swap, picker("Across", &v.across, &v.down), steppers}
}

// turn changes the plane's axes, and keeps the cursor on its element.
func (v *viewer) turn(change func()) {
	v.held[v.down], v.held[v.across] = v.cursor.row, v.cursor.column
	change()
	v.cursor, v.corner, v.reveal = point{v.held[v.down], v.held[v.across]}, point{}, true
}

func (v *viewer) stepper(p *view.Page, axis int) g.Node {
	r := v.slice[axis]
	ends := []int64{r.Start, r.At(r.Count - 1)}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	return h.Label(h.Class("values-stepper"), view.Muted(axisName(axis)), h.Input(
		h.Type("number"), h.Aria("label", "Index on "+axisName(axis)), h.Value(number(r.At(v.held[axis]))),
		h.Min(number(slices.Min(ends))), h.Max(number(slices.Max(ends))), h.Step(number(max(r.Step, -r.Step))),
		p.On("input", func(e view.Event) bool {
			if index, err := strconv.ParseInt(e.Value, 10, 64); err == nil {
				v.held[axis] = max(0, min((index-r.Start)/r.Step, r.Count-1))
			}
			return true
		})))
}

func (v *viewer) stringControls(p *view.Page) g.Node {
	if v.info.DType.Class() != tensor.ClassString {
		return nil
	}
	return p.Segments("Show strings as", strconv.FormatBool(v.inHex), []view.Choice{{Value: "false", Label: "Text"}, {Value: "true", Label: "Hex"}},
		func(inHex string) { v.inHex = inHex == "true" })
}

func countOf(shown, all int64) string {
	if shown == all {
		return plain.Count(all, "value")
	}
	return plain.Number(shown) + " of " + plain.Count(all, "value")
}
