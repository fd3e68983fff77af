package view

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/plain"
)

type searchState struct {
	typed   string
	open    bool
	active  int
	entered bool // Enter was pressed before the answer came
}

type searchOption struct {
	content g.Node
	choose  func()
}

func (p *Page) searchBox() g.Node {
	state := Local[searchState](p)
	var options []searchOption
	var popup g.Node
	if state.open {
		result := Ask(p, query.Search, state.typed)
		options, popup = p.searchResults(state, result)
		if state.entered && result.Fresh {
			state.entered = false
			p.chooseHit(state, options, state.active)
		}
	}
	onKey := func(e Event) bool {
		switch e.Key {
		case "ArrowDown", "ArrowUp":
			step := map[string]int{"ArrowDown": 1, "ArrowUp": len(options) - 1}[e.Key]
			state.open, state.active = true, (state.active+step)%max(1, len(options))
		case "Enter":
			state.open, state.entered = true, true
		case "Escape":
			*state = searchState{}
			p.Focus("main")
		default:
			return false
		}
		return true
	}
	onClick := func(e Event) bool {
		if i, err := strconv.Atoi(e.Item); err == nil {
			p.chooseHit(state, options, i)
		}
		return true
	}
	const label = "Search names, ops and keys"
	return h.Div(h.Class("search"), p.On("click", onClick),
		h.Label(h.Class("field"), Icon("search"), h.Input(
			h.ID("search"), h.Type("text"), h.Role("combobox"), h.Placeholder(label), h.Aria("label", label), h.Value(state.typed),
			h.AutoComplete("off"), g.Attr("spellcheck", "false"), Shortcut("Ctrl+k /"), Flag("expanded", len(options) > 0),
			g.If(len(options) > 0, g.Group{h.Aria("controls", "hits"), h.Aria("activedescendant", "hit-"+strconv.Itoa(state.active))}),
			p.On("input", func(e Event) bool { *state = searchState{typed: e.Value, open: true}; return true }),
			p.On("focusin", func(Event) bool { state.open = true; return true }),
			p.On("focusout", func(Event) bool { state.open = state.entered; return true }),
			p.On("keydown", onKey),
		), h.Kbd(h.Class("wide-only"), g.Text("Ctrl K"))), popup)
}

func (p *Page) chooseHit(state *searchState, options []searchOption, i int) {
	if i < len(options) {
		options[i].choose()
		state.open = false
		p.Focus("main")
		p.Refresh()
	}
}

func (p *Page) searchResults(state *searchState, result Result[[]query.HitGroup]) (options []searchOption, popup g.Node) {
	switch {
	case strings.TrimSpace(state.typed) == "":
		return nil, nil
	case len(result.Value) == 0 && result.Fresh && result.Err == nil:
		return nil, h.Div(h.Class("hits"), h.P(h.Class("muted"), h.Role("status"), g.Text("Nothing matches.")))
	case len(result.Value) == 0:
		pending := Pending(p, result)
		return nil, g.If(pending != nil, h.Div(h.Class("hits"), pending))
	}
	groups := g.Map(result.Value, func(group query.HitGroup) g.Node {
		listed := g.Group{h.Div(h.Class("hits-title"), h.Aria("hidden", "true"), g.Text(group.Title), Muted(plain.Number(group.Total)))}
		for _, option := range p.searchOptions(group, state.typed) {
			item := strconv.Itoa(len(options))
			listed = append(listed, h.Div(h.ID("hit-"+item), h.Role("option"), h.Data("item", item), Flag("selected", len(options) == state.active), option.content))
			options = append(options, option)
		}
		return h.Div(h.Role("group"), h.Aria("label", group.Title), listed)
	})
	state.active = min(state.active, len(options)-1)
	return options, h.Div(p.Widget("listbox", "hits", nil), h.Class("hits"), h.Role("listbox"), h.Aria("label", "Results"), groups)
}

func (p *Page) searchOptions(group query.HitGroup, typed string) []searchOption {
	var options []searchOption
	for _, hit := range group.Hits {
		content := g.Group{Found(hit.Name, typed), h.Span(h.Class("muted"), Found(hit.Detail, typed))}
		options = append(options, searchOption{content, func() { p.Reveal(p.To(hit.Ref)) }})
	}
	if tab := findTab(group.Tab); group.Total > len(group.Hits) && tab != nil && tab.Filter != nil {
		content := h.Span(h.Class("accent"), g.Text("List all "+plain.Number(group.Total)+" in "+tab.Title))
		options = append(options, searchOption{content, func() { p.ListIn(tab.ID, typed) }})
	}
	return options
}

// ListIn goes to a tab that has a Filter, with everything listed that a search found.
func (p *Page) ListIn(tab, typed string) {
	route := p.route.Tab(tab)
	for _, key := range findTab(tab).FilterKeys {
		route = route.With(key, "")
	}
	p.Go(route)
	findTab(tab).Filter(p, typed)
}
