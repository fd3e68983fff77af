package values

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A jump is the tensor whose first NaN or infinity another tab has asked to see.
type jump struct{ to query.Ref }

// ShowNonFinite selects a tensor, with the cursor on its first NaN or infinity.
func ShowNonFinite(p *view.Page, ref query.Ref) {
	view.Local[jump](p).to = ref
	p.Go(p.Route().Tab("checkpoint").Select(ref))
}

func (v *viewer) followJump(p *view.Page) {
	if wanted := view.Local[jump](p); wanted.to == v.info.Ref && v.nonFinite.Any() {
		*wanted = jump{}
		v.goToFirst()
		Focus(p)
	}
}

// RouteTo leads to a tab that shows the values of a key or a constant.
func RouteTo(p *view.Page, ref query.Ref) view.Route {
	if ref.Kind == query.KindNode && p.Model.HasKeys {
		return p.Route().Tab("nodes").Select(ref)
	}
	return p.Route().Tab("checkpoint").Select(ref)
}

// position is that of the cursor in the whole tensor.
func (v *viewer) position() int64 {
	position, _ := positionIn(tensor.Whole(v.info.Shape), v.index(v.cursor))
	return position
}

func (v *viewer) followStep(p *view.Page) {
	if v.stepping == nil {
		return
	}
	if next := view.Ask(p, query.StepNonFinite, *v.stepping); next.Fresh {
		if v.stepping, v.reached = nil, next.Value; v.reached.Number > 0 {
			v.goTo(v.reached.Position)
			p.Refresh()
		}
	}
}

func (v *viewer) nonFiniteNoun() string {
	switch {
	case v.nonFinite.Inf == 0:
		return "NaN"
	case v.nonFinite.NaN == 0:
		return "infinity"
	}
	return "NaN or infinity"
}

func (v *viewer) jumpButtons(p *view.Page) g.Node {
	total, noun := v.nonFinite.NaN+v.nonFinite.Inf, v.nonFiniteNoun()
	if total == 0 {
		return nil
	}
	first := p.Button(func() { v.goToFirst(); Focus(p) },
		h.Title("Go to "+tensor.Shape(tensor.Whole(v.info.Shape).Index(v.nonFinite.First)).String()), view.Icon("warning"), g.Text("First "+noun))
	if total == 1 {
		return first
	}
	step := func(icon, label, key string, backward bool) g.Node {
		return p.IconButton(icon, label+noun+" ("+strings.ToUpper(key)+")", func() {
			v.stepping = &query.StepParams{Ref: v.info.Ref, From: v.position(), Backward: backward}
		}, view.Shortcut(key))
	}
	tally := plain.Number(total) + " in all"
	if v.reached.Number > 0 && v.reached.Position == v.position() {
		tally = plain.Number(v.reached.Number) + " of " + plain.Number(total)
	}
	return h.Span(h.Class("values-jump"), first, step("left", "Previous ", "p", true), step("right", "Next ", "n", false), h.Span(h.Class("muted num"), h.Role("status"), g.Text(tally)))
}

func (v *viewer) goToFirst() {
	v.reached = query.NonFiniteValue{Position: v.nonFinite.First, Number: 1}
	v.goTo(v.nonFinite.First)
}

// nonFinitePlaces says which rows or channels hold them.
func (v *viewer) nonFinitePlaces(p *view.Page) g.Node {
	if v.nonFinite.NaN+v.nonFinite.Inf < 2 || !v.mayReadWhole() {
		return nil
	}
	axes := view.Ask(p, query.NonFiniteIndices, v.info.Ref)
	if !axes.Fresh || len(axes.Value) == 0 {
		return nil
	}
	facts := make(g.Group, len(axes.Value))
	for axis, indices := range axes.Value {
		facts[axis] = view.Fact(axisName(axis), view.Exact(indices))
	}
	return view.Section("Indices with "+v.nonFiniteNoun(), nil, view.Facts(facts))
}
