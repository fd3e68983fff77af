package compare

import (
	"cmp"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/diff"
)

// selected describes the selection, if it is a line of the comparison that is on.
func selected(p *view.Page) (details query.Difference, ok bool) {
	s, ref := view.Local[state](p), p.Selection()
	if ref.Kind != query.KindDifference || s.stage.Pairing.Other == (query.Other{}) {
		return details, false
	}
	details = view.Ask(p, query.DifferenceDetails, query.DifferenceParams{DiffStage: s.stage, Ref: ref}).Value
	return details, details.Ref == ref
}

func heading(p *view.Page, ref query.Ref) view.Heading {
	heading := view.Heading{Label: "Comparison", Name: ref.Name}
	if line, ok := selected(p); ok {
		if ref.In == "step" || ref.In == "weight" { // whose names are only numbers and keys
			heading.Name = line.Name
		}
		heading.Under = g.Group{
			h.Div(change(line.Line)), g.If(line.Detail != "", h.P(view.Text(line.Detail))),
			g.If(line.Consequence != "", h.P(h.Class("muted"), view.Text(line.Consequence))),
			g.Iff(!line.Partner.IsZero(), func() g.Node { return h.Div(p.Link(line.Partner, checkpoint.ShortKey(line.Partner.Name))) }),
		}
	}
	return heading
}

// reading is the panel's own work on the selected tensor, which Cancel stops until Resume.
type reading struct{ stopped query.DifferenceParams }

func details(p *view.Page) g.Node {
	line, ok := selected(p)
	if !ok {
		return nil
	}
	params := query.DifferenceParams{DiffStage: query.DiffStage{Pairing: view.Local[state](p).stage.Pairing}, Ref: line.Ref}
	var changes, pending g.Node
	facts, isMapped := line.Facts, true
	if line.Differs {
		mapped, pending := read(p, query.MapChanges, params)
		changes, isMapped = view.Section("Where it changed", nil, pending, changeMap(p, mapped, line.Shapes[0])), pending == nil && mapped != nil
	}
	if line.HasValues && isMapped {
		var stats []query.SideBySide
		stats, pending = read(p, query.DifferenceStats, params)
		facts = append(facts[:len(facts):len(facts)], stats...)
	}
	rowsTitle := "Values that differ"
	if line.IsTable {
		rowsTitle = "What came, went or moved"
	}
	return g.Group{
		changes,
		view.Section("Side by side", nil, outlines(line.Shapes), sideBySide("", facts), pending),
		g.If(len(line.Rows) > 0, view.Section(rowsTitle, nil, sideBySide("", line.Rows), view.More(len(line.Rows)+line.More, len(line.Rows), "change"))),
		g.If(line.Remedy != "", view.Section("What to do", nil, h.P(view.Text(line.Remedy)))),
	}
}

// read asks for slow work on the selected tensor. Until the answer is in, it gives what to show instead.
func read[A any](p *view.Page, question *query.Query[query.DifferenceParams, A], params query.DifferenceParams) (answer A, instead g.Node) {
	r := view.Local[reading](p)
	if r.stopped == params {
		return answer, p.Button(func() { *r = reading{} }, g.Text("Read the values"))
	}
	switch result := view.Ask(p, question, params); {
	case result.Err != nil:
		instead = view.Failure(result.Err)
	case result.Fresh:
		answer = result.Value
	case result.Progress.Stage != "":
		instead = p.Progress(result.Progress, func() { r.stopped = params })
	}
	return answer, instead
}

func sideBySide(corner string, facts []query.SideBySide) g.Node {
	return h.Table(h.Class("side-by-side"),
		h.THead(h.Tr(h.Th(g.Text(corner)), h.Th(g.Text("A")), h.Th(g.Text("B")))),
		h.TBody(g.Map(facts, func(fact query.SideBySide) g.Node {
			return g.If(fact.Texts != [2]string{}, h.Tr(h.Th(g.Text(fact.Label)), g.Map(fact.Texts[:], func(text string) g.Node {
				return h.Td(g.If(text == "" || text == diff.Absent, h.Class("muted")), view.Mono(cmp.Or(text, "–")))
			})))
		})))
}
