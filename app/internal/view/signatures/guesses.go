package signatures

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func init() { view.Add(view.OverviewCards, 10, likelyEnds) }

var guessColumns = []view.Column{
	{Title: "Rank", Class: "side muted"}, {Title: "Op name · converters, C, Go, Java", Class: "key"}, {Title: "Op", Class: "wide-only"},
	{Title: "Why", Class: "tensor muted"}, dtypeColumn, shapeColumn,
}

func guessed(p *view.Page, s *state) g.Node {
	result := view.Ask(p, query.Guesses, query.None{})
	if !result.Fresh || result.Err != nil {
		return view.Pending(p, result)
	}
	guesses := result.Value
	choices := []view.Choice{{Label: "The likely ones"}}
	for _, guess := range guesses.Outputs {
		choices = append(choices, view.Choice{Value: guess.Node, Label: guess.Node})
	}
	chooser := g.If(len(choices) > 2, p.Select("Output", s.output, choices, func(node string) { s.output = node }))
	return view.Reading(
		note("info", h.Strong(g.Text("The file declares no signature, so these are guesses.")),
			g.Text(" They are ranked by how the nodes are wired and named. A node's first tensor is its name followed by "), view.Mono(":0"), g.Text(".")),
		guessList(p, "Inputs", "No node is a placeholder.", guesses.Inputs),
		guessList(p, "Outputs", "No node looks like a result.", guesses.Outputs),
		g.Iff(len(guesses.Outputs) > 0, func() g.Node { return callingCode(p, s, chooser) }))
}

func guessList(p *view.Page, title, nothing string, guesses []flow.Guess) g.Node {
	list := view.List{ID: "guessed-" + title, Label: title, Columns: guessColumns, Nothing: nothing, Enter: showInGraph(p)}
	selected := slices.IndexFunc(guesses, func(guess flow.Guess) bool { return query.NodeRef("", guess.Node) == p.Selection() })
	positions := query.RowsIn(p.Window(list.ID), len(guesses), selected, func(position int) int { return position })
	return view.Section(title, view.Muted("guessed, the most likely first"), table(p, "guesses", list, positions, true, func(position int) view.Row {
		guess := guesses[position]
		return view.Row{Ref: query.NodeRef("", guess.Node), Cells: []g.Node{
			g.Text(strconv.Itoa(position + 1)), g.Group{copyable(p, "the op name", guess.Node, ""), g.If(guess.Likely, view.Tag("likely"))}, view.Name(guess.Op),
			h.Span(h.Class("stop-text"), h.Title(guess.Reason), view.Text(guess.Reason)), view.Exact(guessedType(guess)), view.Exact(guess.Shape.String()),
		}}
	}))
}

func guessedType(guess flow.Guess) string {
	if guess.DType == tensor.Invalid {
		return "unknown"
	}
	return guess.DType.String()
}

// likelyEnds stands in the Overview where the signatures would.
func likelyEnds(p *view.Page) g.Node {
	const maxEach = 6
	if meta := p.Meta(); meta == nil || meta.HasObjects || len(meta.Signatures) > 0 {
		return nil
	}
	result := view.Ask(p, query.Guesses, query.None{})
	var rows g.Group
	add := func(side string, guesses []flow.Guess) {
		for i, guess := range guesses[:min(len(guesses), maxEach)] {
			if guess.Likely || i == 0 && side == "out" {
				rows = append(rows, h.Li(h.Span(h.Class("side muted"), g.Text(side)),
					h.Span(h.Class("grow copyable"), p.Link(query.NodeRef("", guess.Node), guess.Node), p.CopyButton("the op name", guess.Node)),
					view.Exact(guessedType(guess)+" "+guess.Shape.String())))
			}
		}
	}
	add("in", result.Value.Inputs)
	add("out", result.Value.Outputs)
	if result.Fresh && result.Err == nil && len(rows) == 0 {
		return nil
	}
	beside := g.Group{view.Tag("guesses"), view.Spacer(), h.A(p.Route().Tab(tabID).Href(), g.Text("All guesses, and calling code"))}
	return view.Section("Likely inputs and outputs", beside, h.Class("wide likely-ends"), view.Pending(p, result), h.Ul(h.Class("rows"), rows))
}
