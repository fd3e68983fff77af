package view

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

// modelKey is the key of a Route that names its model, so that no link, reload or Back shows
// another version without saying so.
const modelKey = "model"

// addressOf is what a Route calls a model.
func addressOf(model *query.Summary) string {
	if model.Path == "." {
		return model.Name
	}
	return model.Path
}

// bestMatch is the path that ends most like the wanted one, since a copy of a model may lie in
// another folder. It is "" if no path has the same last part, or if two are equally good.
func bestMatch(wanted string, paths []string) (best string) {
	theirs, most := strings.Split(wanted, "/"), 0
	for _, candidate := range paths {
		if candidate == wanted {
			return candidate
		}
		parts, shared := strings.Split(candidate, "/"), 0
		for shared < min(len(parts), len(theirs)) && parts[len(parts)-1-shared] == theirs[len(theirs)-1-shared] {
			shared++
		}
		if shared > most {
			best, most = candidate, shared
		} else if shared == most {
			best = ""
		}
	}
	return best
}

// LinkedPath picks the model that the address asks for, while that is not shown. It may be "".
func (p *Page) LinkedPath(paths []string) string {
	if p.link == nil {
		return ""
	}
	return bestMatch(p.link[modelKey], paths)
}

func (r Route) isFor(model *query.Summary) bool {
	own, paths := addressOf(model), model.Alternatives
	if !slices.Contains(paths, own) {
		paths = append(slices.Clip(paths), own)
	}
	return r[modelKey] == "" || bestMatch(r[modelKey], paths) == own
}

// SetRoute follows a change of the URL. A route for another model waits until that is open.
func (p *Page) SetRoute(route Route) {
	p.link = nil
	switch {
	case p.Model == nil:
		if p.route = route; route[modelKey] != "" {
			p.link = route
		}
	case route.isFor(p.Model):
		p.route = route
		p.Replace(route)
	default:
		p.link, p.route = route, route
		p.Replace(Route{"tab": route["tab"]})
		if linked := p.LinkedPath(p.Model.Alternatives); linked != "" {
			p.OpenPath(linked)
		}
	}
}

// arriveAt sets the address for a model that has just replaced another, which may be nil.
func (p *Page) arriveAt(last *query.Summary, isCompletion bool) {
	switch link, model := p.link, p.Model; {
	case link != nil && link.isFor(model):
		p.link = nil
		p.Replace(link)
	case last == nil && link == nil, isCompletion, last != nil && slices.Equal(last.Files, model.Files):
		p.Replace(p.route)
	case last != nil && last.Path != model.Path && slices.Contains(last.Alternatives, model.Path):
		p.link = nil
		p.Go(p.bareRoute())
	default:
		// After a reload, another model is no surprise, unless the link names a place or a version.
		if last != nil || link.With("tab", "", modelKey, "").String() == "#" && len(model.Alternatives) == 0 {
			p.link = nil
		}
		p.Replace(p.bareRoute())
	}
}

// bareRoute keeps only the tab, if the model has anything for it.
func (p *Page) bareRoute() Route {
	if tab := findTab(p.route["tab"]); tab != nil && (tab.Applies == nil || tab.Applies(p)) {
		return Route{"tab": tab.ID}
	}
	return Route{}
}

// linkBanner says which model the address was for, while that is not the one on screen.
func (p *Page) linkBanner() g.Node {
	link := p.link
	if link == nil || p.Opening.Cancel != nil {
		return nil
	}
	banner := func(content ...g.Node) g.Node {
		return h.Div(h.Class("banner"), h.Role("status"), Icon("info"), g.Group(content))
	}
	lead := g.Group{g.Text("This link is for "), Mono(link[modelKey])}
	if p.Model == nil {
		return banner(h.Span(lead, g.Text(". Open that model to follow it.")))
	}
	return banner(h.Span(lead, g.Text(", but "), Mono(addressOf(p.Model)), g.Text(" is open.")),
		p.Button(func() { p.link = nil; p.Go(link) }, g.Text("Follow it in this model")),
		Spacer(), p.IconButton("close", "Dismiss", func() { p.link = nil }))
}
