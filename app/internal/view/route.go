package view

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

// A Route is the state that lives in the URL fragment, and so in the history. It is never changed in place.
type Route map[string]string

// ParseRoute reads a fragment such as "#tab=nodes&kind=node&name=x".
func ParseRoute(fragment string) Route {
	values, _ := url.ParseQuery(strings.TrimPrefix(fragment, "#")) // what does not parse is left out
	route := Route{}
	for key := range values {
		route[key] = values.Get(key)
	}
	return route
}

// String is the fragment, with the tab first and without empty values.
func (r Route) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r)) {
		pair := url.QueryEscape(key) + "=" + strings.ReplaceAll(url.QueryEscape(r[key]), "%2F", "/")
		switch {
		case r[key] == "":
		case key == "tab":
			pairs = slices.Insert(pairs, 0, pair)
		default:
			pairs = append(pairs, pair)
		}
	}
	return "#" + strings.Join(pairs, "&")
}

// With returns the route with some keys set: With("tab", "graph", "view", "").
func (r Route) With(pairs ...string) Route {
	changed := make(Route, len(r)+len(pairs)/2)
	maps.Copy(changed, r)
	for pair := range slices.Chunk(pairs, 2) {
		changed[pair[0]] = pair[1]
	}
	return changed
}

// Tab returns the route on another tab.
func (r Route) Tab(id string) Route { return r.With("tab", id) }

// Select returns the route with another selection.
func (r Route) Select(ref query.Ref) Route {
	return r.With("kind", string(ref.Kind), "name", ref.Name, "in", ref.In)
}

// Href is the attribute of a link to the route.
func (r Route) Href() g.Node { return h.Href(r.String()) }

// Route is the current route.
func (p *Page) Route() Route { return p.route }

// Go moves to a route, which Back undoes.
func (p *Page) Go(route Route) { p.navigate(route, false) }

// Reveal is Go that also brings the selection back into view if it is selected already.
func (p *Page) Reveal(route Route) {
	p.reveals++
	p.Go(route)
}

// Replace moves to a route without a new entry in the history.
func (p *Page) Replace(route Route) { p.navigate(route, true) }

func (p *Page) navigate(route Route, replace bool) {
	if p.Model != nil {
		route = route.With(modelKey, addressOf(p.Model))
	}
	if fragment := route.String(); fragment != p.route.String() {
		p.route = route
		p.SetFragment(fragment, replace)
		p.Refresh()
	}
}

// Selection is what the details panel shows.
func (p *Page) Selection() query.Ref {
	return query.Ref{Kind: query.Kind(p.route["kind"]), Name: p.route["name"], In: p.route["in"]}
}

// A Target is a selection to bring into view. It changes with each Reveal.
type Target struct {
	query.Ref
	reveals int
}

// Target is the current one.
func (p *Page) Target() Target { return Target{p.Selection(), p.reveals} }

// An Addressed is a field's text that also lives in the route.
type Addressed struct {
	Text   string
	synced string
}

// Sync makes the text and a key of the route alike, whichever of them changed.
func (a *Addressed) Sync(p *Page, key string) {
	if a.Text != a.synced {
		p.Replace(p.route.With(key, a.Text))
	}
	a.Text, a.synced = p.route[key], p.route[key]
}

// To is the route that selects something: on this tab if it can show it, else on its own.
func (p *Page) To(ref query.Ref) Route {
	route := p.route.Select(ref)
	if p.Tab().shows(ref.Kind) {
		return route
	}
	for _, tab := range tabs {
		if slices.Contains(tab.HomeOf, ref.Kind) {
			return route.Tab(tab.ID)
		}
	}
	return route
}

// Link is a link that selects something, with its name as the text.
func (p *Page) Link(ref query.Ref, name string) g.Node { return h.A(p.To(ref).Href(), Name(name)) }
