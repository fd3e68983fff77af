package view

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/core/plain"
)

// Offers is what the browser has announced.
type Offers struct {
	Offline bool   // the whole site is stored
	Install func() // nil unless the page can be installed
	Update  func() // switches to a newer build; nil unless one is waiting
}

// Render turns the state into markup, and sends the questions that the views asked.
func (p *Page) Render() *Frame {
	p.frame = &Frame{State: p.state(), Title: "tfloupe", HasModel: p.Model != nil, Handlers: map[string]Handler{}, Props: map[string]any{}}
	p.renderRegion("notice", p.notice)
	if p.Model == nil {
		p.renderRegion("actions", p.landingActions)
	} else {
		p.frame.Title = plain.Text(p.Model.Name) + " – tfloupe"
		// The tab comes first, so that its questions do.
		p.renderRegion("main", p.tabPanel)
		p.renderRegion("panel", p.panel)
		p.renderRegion("title", p.title)
		p.renderRegion("actions", p.modelActions)
		p.renderRegion("tabs", p.tabList)
	}
	p.renderRegion("status", p.statusLine)
	p.renderRegion("help", p.help)
	p.frame.Waiting = p.sendAsks()
	return p.frame
}

func (p *Page) renderRegion(id string, render func() g.Node) {
	p.region, p.counter = id, 0
	markup := markupOf(render())
	p.frame.Regions = append(p.frame.Regions, Region{id, markup})
}

func markupOf(node g.Node) string {
	var markup strings.Builder
	if node != nil {
		_ = node.Render(&markup) // a Builder cannot fail
	}
	return markup.String()
}

func (p *Page) state() string {
	switch {
	case p.Opening.Cancel != nil:
		return "loading"
	case p.Opening.Failure != nil:
		return "error"
	case p.Model != nil:
		return "ready"
	}
	return "empty"
}

func (p *Page) tabPanel() g.Node {
	tab := p.Tab()
	// The id changes with the model too, so that no widget or scroll position outlives it.
	return h.Div(h.ID("view-"+tab.ID+"-"+strconv.Itoa(p.serial)), h.Class("view view-"+tab.ID), h.Role("tabpanel"), h.Aria("label", p.titleOf(tab)), tab.Render(p))
}

func (p *Page) tabList() g.Node {
	tabs := p.shownTabs()
	step := func(e Event) bool {
		by, found := map[string]int{"ArrowRight": 1, "ArrowLeft": len(tabs) - 1}[e.Key]
		for i := range tabs {
			if next := &tabs[(i+by)%len(tabs)]; found && tabs[i].ID == p.Tab().ID {
				p.Go(p.carriedTo(next))
				p.Focus("tab-" + next.ID)
				break
			}
		}
		return found
	}
	return h.Div(h.Role("tablist"), h.Aria("label", "Views"), p.On("keydown", step), g.Map(tabs, func(tab Tab) g.Node {
		isCurrent, number := tab.ID == p.Tab().ID, strconv.Itoa(tab.Number)
		var badge g.Node
		if tab.Badge != nil {
			badge = tab.Badge(p)
		}
		return p.Button(func() { p.Go(p.carriedTo(&tab)) }, h.ID("tab-"+tab.ID), h.Role("tab"), h.Aria("label", tab.Title),
			Flag("selected", isCurrent), g.If(!isCurrent, h.TabIndex("-1")), Shortcut(number), g.Text(tab.Title), badge)
	}))
}

func (p *Page) statusLine() g.Node {
	if p.Model == nil {
		return g.Group{
			g.If(p.Offers.Offline, h.Span(Icon("ok"), g.Text("Ready offline"))), Spacer(),
			keyHint(Key{"Ctrl+O", "Open folder"}), p.helpButton(),
		}
	}
	tab, status := p.Tab(), plain.Count(p.Model.FileCount, "file")+", "+plain.Bytes(p.Model.Size)
	if tab.Status != nil {
		status = tab.Status(p)
	}
	keys := tab.Keys[:min(len(tab.Keys), 4)]
	if len(keys) == 0 {
		keys = commonKeys[:3]
	}
	return g.Group{
		h.Span(Icon("lock"), g.Text("Read on this machine")), h.Span(h.Class("status-text"), Text(status)),
		p.Parts(StatusLine), Spacer(), g.Map(keys, keyHint), p.helpButton(),
	}
}
