package view

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Opening is how the last attempt to open a model stands. An open model stays until it succeeds.
type Opening struct {
	Name     string        // of what was dropped
	Dropped  query.Dropped // its files, after a failure
	Progress progress.Update
	Cancel   func() // nil unless it is under way
	Failure  *fault.Error
	Retry    func() // nil unless trying again may help
}

func (p *Page) notice() g.Node {
	var opening g.Node
	switch o := p.Opening; {
	case o.Cancel != nil:
		if o.Progress.Stage == "" {
			o.Progress.Stage = "Opening"
		}
		opening = h.Div(h.Class("banner loading"), Mono(o.Name), p.Progress(o.Progress, o.Cancel))
	case o.Failure != nil && p.Model != nil:
		opening = p.failureBanner("", o.Failure, func() { p.Opening = Opening{} }, p.choices(), p.retryButton())
	case o.Failure != nil:
		opening = p.errorPage(o.Failure)
	}
	return g.Group{p.updateBanner(), p.linkBanner(), opening, p.saveBanners()}
}

func (p *Page) updateBanner() g.Node {
	if p.Offers.Update == nil {
		return nil
	}
	message := "A new version of tfloupe is ready."
	if p.Model != nil {
		message += " Reloading closes the open model."
	}
	return h.Div(h.Class("banner"), h.Role("status"), Icon("info"), h.Span(g.Text(message)),
		p.Button(p.Offers.Update, g.Text("Reload")), p.Button(func() { p.Offers.Update = nil }, g.Text("Later")))
}

func (p *Page) failureBanner(lead string, failure *fault.Error, dismiss func(), actions ...g.Node) g.Node {
	return h.Div(h.Class("banner"), Icon("error"), h.Span(h.Role("alert"), Text(lead+failure.Error())), g.Group(actions),
		Spacer(), p.IconButton("close", "Dismiss", dismiss))
}

func (p *Page) retryButton() g.Node {
	if p.Opening.Retry == nil {
		return nil
	}
	return p.Button(p.Opening.Retry, g.Text("Open it again"))
}

func (p *Page) choices() g.Node {
	const maxChoices = 200
	paths := p.Opening.Failure.Choices
	if len(paths) == 0 {
		return nil
	}
	return h.Div(h.Class("choices"), h.Role("group"), h.Aria("label", "Models"),
		g.Map(PathChoices(paths[:min(len(paths), maxChoices)]), func(choice Choice) g.Node {
			return p.Button(func() { p.OpenPath(choice.Value) }, Mono(choice.Label))
		}), More(len(paths), maxChoices, "model"))
}

func (p *Page) errorPage(failure *fault.Error) g.Node {
	if failure.Kind == fault.Ambiguous {
		return h.Div(h.Class("start-page"), h.H1(h.Role("alert"), Icon("info"), Text(failure.Headline())),
			Section("Choose one", nil, p.choices()))
	}
	var command g.Node
	if failure.Command != "" {
		command = h.Div(h.Class("command"), h.Code(Text(failure.Command)), p.CopyButton("the command", failure.Command))
	}
	return h.Div(h.Class("start-page"),
		h.Div(h.Role("alert"),
			h.H1(Icon("error"), Text(failure.Headline())), g.If(failure.Detail != "", h.P(Text(failure.Detail))),
			g.If(failure.Advice != "", Section("What to do", nil, h.P(Text(failure.Advice)), command))),
		h.P(h.Class("buttons"), chooser("open-folder", "Open folder", h.Class("primary")), chooser("open-files", "Open files"),
			h.Button(h.Type("button"), h.Data("example", ""), g.Text("Try an example")), p.retryButton(), Muted("or drop it anywhere on this page")),
		g.If(len(failure.Choices) > 0, Section("Open another model of this folder", nil, p.choices())), p.droppedFiles(failure))
}
