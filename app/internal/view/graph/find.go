package graph

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
	"github.com/tfloupe/tfloupe/core/plain"
)

// finderWidth is how far the list of matches reaches into the stage, as in the stylesheet.
const finderWidth = 304

type findState struct {
	typed   string
	from    paneKey // the graph whose matches come first
	active  int
	stepped bool // the user has gone to a match
	wanted  bool // the active match has yet to be selected
}

// step moves to another match. The first step goes to the first one.
func (f *findState) step(by int) {
	if f.stepped || by < 0 {
		f.active += by
	}
	f.stepped, f.wanted = true, true
}

// finder is the search within the graph. Typing highlights the matches, and Enter goes to them.
func (t *tab) finder() g.Node {
	f := &t.find
	here := paneKey{t.MetaIndex(), t.source}
	if (paneKey{f.from.meta, f.from.source.Outermost()}) != t.outermost() {
		*f = findState{typed: f.typed, from: here}
	}
	var tally, list g.Node
	if t.Covered = 0; strings.TrimSpace(f.typed) != "" {
		if t.Width > 2*finderWidth {
			t.Covered = finderWidth
		}
		tally, list = t.matches()
	}
	const label = "Find in the graph"
	onKey := func(e view.Event) bool {
		by, isStep := map[string]int{"Enter": 1, "ArrowDown": 1, "Shift+Enter": -1, "ArrowUp": -1}[e.Key]
		if isStep {
			f.step(by)
		} else if e.Key == "Escape" {
			t.endFind()
		}
		return isStep || e.Key == "Escape"
	}
	return h.Div(h.ID("finder"), h.Class("finder"), h.Role("search"), h.Aria("label", label),
		h.Div(h.Class("field"), view.Icon("search"), h.Input(
			h.Type("text"), h.Placeholder("Find"), h.Aria("label", label), h.Value(f.typed), h.AutoComplete("off"), g.Attr("spellcheck", "false"),
			view.Shortcut("Ctrl+f"), t.On("keydown", onKey),
			t.On("input", func(e view.Event) bool { *f = findState{typed: e.Value, from: here}; return true }),
		), tally), list)
}

func (t *tab) endFind() {
	t.find = findState{}
	t.Focus(stageID)
}

func (t *tab) matches() (tally, list g.Node) {
	f := &t.find
	params := query.MatchParams{Source: f.from.source, Typed: f.typed}
	elsewhere := func() int { return view.Ask(t.Page, query.MatchesElsewhere, params).Value }
	result := view.Ask(t.Page, query.Matches, query.MatchParams{Source: f.from.source, Typed: f.typed, Active: f.active})
	rows := result.Value
	if result.Fresh && f.wanted && rows.Total > 0 {
		f.wanted = false
		match := rows.Rows[rows.Selected-rows.First]
		t.reveal(match.Spot)
		t.Replace(t.routeSelecting(match.ID, match.Ref))
	}
	count := plain.Number(rows.Total)
	if f.stepped && rows.Total > 0 {
		count = plain.Number(rows.Selected+1) + " of " + count
	}
	tally = g.Group{
		h.Span(h.Class("num"), h.Role("status"), g.If(result.Ready, g.Text(count)), h.Span(h.Class("unseen"), g.Text(" found"))),
		t.IconButton("up", "Previous match", func() { f.step(-1) }), t.IconButton("down", "Next match", func() { f.step(1) }),
		t.IconButton("close", "Clear the search", t.endFind),
	}
	items := make(g.Group, len(rows.Rows))
	for i, match := range rows.Rows {
		position := rows.First + i
		items[i] = h.Li(t.Button(func() { f.active, f.stepped, f.wanted = position, true, true },
			h.Data("match", strconv.Itoa(position)), view.Flag("current", f.stepped && position == rows.Selected),
			view.Found(match.Name, f.typed), h.Span(h.Class("muted"), view.Found(match.Detail, f.typed))))
	}
	if more := elsewhere(); more > 0 {
		items = append(items, h.Li(h.Class("elsewhere"),
			t.Button(func() { t.ListIn("nodes", f.typed) }, h.Class("link"), g.Text(plain.Count(more, "stored node")+" outside this graph"))))
	}
	return tally, h.Ul(items)
}
