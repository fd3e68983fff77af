package view

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

var commonKeys = []Key{
	{"1–9", "Tabs"},
	{"/", "Search"},
	{"C", "Copy name"},
	{"Ctrl+K", "Search, from a field too"},
	{"Ctrl+F", "Find in this tab"},
	{"Enter Shift+Enter", "Next or previous match"},
	{"↑ ↓", "Move in a list"},
	{"← →", "Fold or unfold"},
	{"Esc", "Clear the selection"},
	{"Alt+← Alt+→", "Back or forward a selection"},
	{"D", "Show or hide the details"},
	{"Ctrl+O", "Open a folder"},
}

type helpState struct{ open bool }

func keyCaps(key Key) g.Node {
	return g.Map(strings.Fields(key.Keys), func(keys string) g.Node {
		if len(keys) > 1 {
			keys = strings.ReplaceAll(keys, "+", " ")
		}
		return h.Kbd(g.Text(keys))
	})
}

func keyHint(key Key) g.Node { return h.Span(h.Class("key-hint"), keyCaps(key), g.Text(key.Does)) }

func (p *Page) helpButton() g.Node {
	return p.Button(func() { Local[helpState](p).open = true }, h.Class("bare key-hint"), Shortcut("?"), h.Kbd(g.Text("?")), g.Text("All keys"))
}

func (p *Page) help() g.Node {
	state := Local[helpState](p)
	if !state.open {
		return nil
	}
	list := func(title string, keys []Key) g.Node {
		return g.If(len(keys) > 0, Section(title, nil, Facts(g.Map(keys, func(key Key) g.Node {
			return g.Group{h.Dt(keyCaps(key)), h.Dd(g.Text(key.Does))}
		}))))
	}
	closeHelp := func() { state.open = false; p.Refresh() }
	return h.Dialog(p.Widget("dialog", "keys", closeHelp), h.Aria("label", "Keys"), p.IconButton("close", "Close", closeHelp),
		list("Everywhere", commonKeys), g.Map(tabs, func(tab Tab) g.Node { return list(tab.Title, tab.Keys) }))
}
