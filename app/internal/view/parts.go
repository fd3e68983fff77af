package view

import (
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Icon is a symbol of index.html, such as "copy", "download", "ok", "info", "warning" or "error".
func Icon(name string) g.Node {
	return g.El("svg", h.Class("icon icon-"+name), h.Aria("hidden", "true"), g.El("use", h.Href("#icon-"+name)))
}

// Button runs an action. The class "primary" fills it, and "link" makes it look like a link.
func (p *Page) Button(action func(), content ...g.Node) g.Node {
	return h.Button(h.Type("button"), p.OnClick(action), g.Group(content))
}

// IconButton is a Button with only an icon on it.
func (p *Page) IconButton(icon, label string, action func(), attributes ...g.Node) g.Node {
	return p.Button(action, h.Class("bare"), h.Aria("label", label), h.Title(label), g.Group(attributes), Icon(icon))
}

// CopyButton copies text, and shows a tick for a moment.
func (p *Page) CopyButton(label, text string, attributes ...g.Node) g.Node {
	return p.IconButton("copy", "Copy "+label, func() { p.Copy(text) }, h.Data("copies", ""), g.Group(attributes))
}

// Copyable is a Name with a CopyButton.
func (p *Page) Copyable(label, name string) g.Node {
	return h.Span(h.Class("copyable"), Name(name), p.CopyButton(label, name))
}

// A Choice is one value of a Segments or a Select.
type Choice struct{ Value, Label string }

// Segments is a row of buttons of which one is pressed.
func (p *Page) Segments(label, current string, choices []Choice, choose func(value string)) g.Node {
	return h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", label), g.Map(choices, func(choice Choice) g.Node {
		return p.Button(func() { choose(choice.Value) }, Flag("pressed", choice.Value == current), Text(choice.Label))
	}))
}

// Select is a drop-down list with its label inside.
func (p *Page) Select(label, current string, choices []Choice, choose func(value string)) g.Node {
	options := make(g.Group, len(choices))
	for i, choice := range choices {
		options[i] = h.Option(h.Value(strconv.Itoa(i)), g.If(choice.Value == current, h.Selected()), Text(choice.Label))
	}
	return h.Label(h.Class("select"), Muted(label), h.Select(h.Aria("label", label), options, p.OnChange(func(position string) {
		if i, err := strconv.Atoi(position); err == nil && i < len(choices) {
			choose(choices[i].Value)
		}
	})), Icon("down"))
}

// Menu is a button that opens a list of buttons.
func Menu(title g.Node, items ...g.Node) g.Node {
	return h.Details(h.Class("menu"), h.Summary(h.Class("button"), title, Icon("down")), h.Div(h.Class("menu-items"), g.Group(items)))
}

// Filter is a view's search field, which Ctrl+F leads to. Enter and the arrow down go on to the list with that id.
func (p *Page) Filter(label string, typed *string, listID string) g.Node {
	return h.Label(h.Class("field"), Icon("search"), h.Input(
		h.Type("search"), h.Placeholder(label), h.Aria("label", label), g.Attr("spellcheck", "false"), h.AutoComplete("off"),
		Shortcut("Ctrl+f"), p.Bind(typed), p.On("keydown", func(e Event) bool {
			switch e.Key {
			case "Enter", "ArrowDown":
				p.list(listID).move(1)
			case "Shift+Enter", "ArrowUp":
				p.list(listID).move(-1)
			default:
				return false
			}
			if e.Key == "ArrowDown" {
				p.Focus(listID)
			}
			return true
		})))
}

// Toolbar is the row of controls at the top of a tab.
func Toolbar(content ...g.Node) g.Node { return h.Div(h.Class("toolbar"), g.Group(content)) }

// Spacer pushes what follows it in a row to the far end.
func Spacer() g.Node { return h.Span(h.Class("spacer")) }

// Reading is a tab, or the rest of one, that scrolls as a page.
func Reading(content ...g.Node) g.Node {
	return h.Div(h.Class("reading"), h.TabIndex("0"), h.Role("region"), h.Aria("label", "Content"), g.Group(content))
}

// Section has a title with a remark or controls beside it, which may be nil.
func Section(title string, beside g.Node, content ...g.Node) g.Node {
	return h.Section(h.Div(h.Class("section-head"), h.H2(g.Text(title)), beside), g.Group(content))
}

// Facts is a two-column list of Fact.
func Facts(facts ...g.Node) g.Node { return h.Dl(h.Class("facts"), g.Group(facts)) }

// Fact is a labelled value.
func Fact(label string, value ...g.Node) g.Node {
	return g.Group{h.Dt(Text(label)), h.Dd(g.Group(value))}
}

// Figure is a key figure of the Overview. The remark may be empty.
func Figure(label, value, remark string) g.Node {
	return h.Div(h.Dt(g.Text(label)), h.Dd(h.Strong(Text(value)), g.If(remark != "", Muted(" "+remark))))
}

// Bar is a bar that fills that share of its container.
func Bar(share float64) g.Node {
	return h.Span(h.Class("bar"), Style(fmt.Sprintf("width:%.1f%%", 100*share)))
}

// OpMark is the colored mark of an op's category.
func OpMark(category ops.Category) g.Node { return h.Span(h.Class("op-mark op-" + category.String())) }

// Empty says why a tab has nothing to show, and what to do.
func Empty(why, advice string) g.Node {
	return h.Div(h.Class("empty"), h.H2(Text(why)), h.P(h.Class("muted"), Text(advice)))
}

// Failure shows an error in place.
func Failure(failure *fault.Error) g.Node {
	return h.P(h.Class("note"), Icon("error"), h.Span(Text(failure.Error())))
}

// Progress shows how far some work is. Without a cancel function it has no button.
func (p *Page) Progress(update progress.Update, cancel func()) g.Node {
	var meter g.Node
	amount := ""
	if update.Total > 0 {
		percent := strconv.FormatInt(min(100, int64(100*float64(update.Done)/float64(update.Total))), 10)
		meter, amount = h.Progress(h.Max("100"), h.Value(percent), h.Aria("label", update.Stage)), percent+"%"
	} else if update.Done > 0 {
		amount = plain.Number(update.Done)
	}
	return h.Div(h.Class("progress"), h.Span(Text(update.Stage+"…")), meter, Muted(amount),
		g.Iff(cancel != nil, func() g.Node { return p.Button(cancel, g.Text("Cancel")) }))
}

// Pending stands in for an answer that is not there: its error, its progress, or at first nothing.
func Pending[A any](p *Page, result Result[A]) g.Node {
	switch {
	case result.Err != nil:
		return Failure(result.Err)
	case result.Progress.Stage != "":
		return p.Progress(result.Progress, nil)
	}
	return nil
}
