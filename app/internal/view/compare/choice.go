package compare

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/app/internal/view"
)

// A choice is the second model. One that is wanted takes its place only once it has opened.
type choice struct {
	pairing query.Pairing
	other   *query.Summary // nil until there is one
	wanted  query.Other    // zero unless one is being opened, or has failed to
	drops   int
}

// follow opens what the user chose, and returns its progress or failure.
func (c *choice) follow(p *view.Page) g.Node {
	if dropped := p.Mounted(query.OtherSlot); dropped.Serial != c.drops {
		c.drops, c.wanted = dropped.Serial, query.Other{Path: dropped.Path, Drop: dropped.Serial}
	}
	if c.wanted == (query.Other{}) {
		return nil
	}
	giveUp := func() { c.wanted = query.Other{} }
	switch opened := view.Ask(p, query.OpenOther, c.wanted); {
	case opened.Err != nil && len(opened.Err.Choices) > 0:
		return h.Div(h.Class("banner"), view.Icon("info"), h.Span(view.Text(opened.Err.Headline()+". Choose one:")),
			c.buttons(p, opened.Err.Choices, c.wanted.Drop, ""), view.Spacer(), p.IconButton("close", "Dismiss", giveUp))
	case opened.Err != nil:
		return h.Div(h.Class("banner"), view.Icon("error"), h.Span(h.Role("alert"), view.Text(opened.Err.Error())),
			view.Spacer(), p.IconButton("close", "Dismiss", giveUp))
	case opened.Fresh:
		c.pairing.Other, c.other = c.wanted, &opened.Value
		giveUp()
	case opened.Progress.Stage != "":
		return h.Div(h.Class("banner"), p.Progress(opened.Progress, giveUp))
	}
	return nil
}

const maxChoices = 200

func (c *choice) buttons(p *view.Page, paths []string, drop int, except string) g.Node {
	return h.Div(h.Class("choices"), h.Role("group"), h.Aria("label", "Models to compare with"),
		g.Map(view.PathChoices(paths[:min(len(paths), maxChoices)]), func(choice view.Choice) g.Node {
			return g.Iff(choice.Value != except, func() g.Node {
				return p.Button(func() { c.wanted = query.Other{Path: choice.Value, Drop: drop} }, view.Mono(choice.Label))
			})
		}), view.More(len(paths), maxChoices, "model"))
}

func invitation(p *view.Page, s *state, notice g.Node) g.Node {
	return g.Group{notice, view.Reading(
		h.Div(h.Class("drop-target"), view.Icon("folder"),
			h.Div(h.H2(g.Text("Drop a second model here")),
				h.P(h.Class("muted"), g.Text("See whether it computes the same as "), view.Mono(p.Model.Name), g.Text(", and if not, why. It may be another export, another step, or a converted model."))),
			h.P(h.Class("buttons"), chooserButtons())),
		g.Iff(len(p.Model.Alternatives) > 1, func() g.Node {
			return view.Section("Or choose from the same folder", nil, s.buttons(p, p.Model.Alternatives, 0, p.Model.Path))
		}))}
}

func chooserButtons() g.Node {
	return g.Group{
		h.Button(h.Type("button"), h.Data("choose", "compare-folder"), g.Text("Choose a folder")),
		h.Button(h.Type("button"), h.Data("choose", "compare-files"), g.Text("Choose files")),
	}
}

func fileInputs() g.Node {
	return g.Group{
		h.Input(h.ID("compare-folder"), h.Type("file"), g.Attr("webkitdirectory"), g.Attr("hidden")),
		h.Input(h.ID("compare-files"), h.Type("file"), h.Multiple(), g.Attr("hidden")),
	}
}

var letters = [2]string{"A", "B"}

func (c *choice) otherSide() int {
	if c.pairing.Swapped {
		return 0
	}
	return 1
}

// names calls A and B by their names, or by their paths if the names do not tell them apart.
func (c *choice) names(p *view.Page) [2]string {
	names := [2]string{p.Model.Name, c.other.Name}
	if names[0] == names[1] {
		paths := view.PathChoices([]string{p.Model.Path, c.other.Path})
		names = [2]string{paths[0].Label, paths[1].Label}
	}
	if c.pairing.Swapped {
		slices.Reverse(names[:])
	}
	return names
}

func (c *choice) otherPicker(p *view.Page, name string) g.Node {
	paths, drop := c.other.Alternatives, c.pairing.Other.Drop
	if drop == 0 {
		paths = p.Model.Alternatives
	}
	current := c.pairing.Other.Path
	if !slices.Contains(paths, current) {
		current = c.other.Path
	}
	if len(paths) < 2 {
		return sideLabel(c.otherSide(), name, "Drop another model on this tab to replace it")
	}
	return p.Select(letters[c.otherSide()], current, view.PathChoices(paths), func(path string) { c.wanted = query.Other{Path: path, Drop: drop} })
}

func sideLabel(side int, name, hint string) g.Node {
	return h.Span(h.Class("compare-side"), h.Title(hint), view.Muted(letters[side]), view.Name(name))
}
