package view

import (
	"slices"

	g "maragu.dev/gomponents"

	"github.com/tfloupe/tfloupe/app/internal/query"
)

// A Tab is one view of the model. Its package adds it from an init function.
type Tab struct {
	ID, Title string
	Number    int          // its place, and the key that opens it
	HomeOf    []query.Kind // links to these lead here, unless the current tab shows them
	AlsoShows []query.Kind
	Keys      []Key              // the first few appear in the status line
	Applies   func(*Page) bool   // whether the model has anything for it; nil for always
	TitleFor  func(*Page) string // in place of Title; may be nil
	Render    func(*Page) g.Node
	Status    func(*Page) string  // for the status line; may be nil
	Badge     func(*Page) g.Node  // after its title, on every render; may be nil
	Filter    func(*Page, string) // lists everything that a search found; may be nil

	FilterKeys []string // of the route, which would narrow that list
}

// A Key tells the user of a shortcut. Keys that do the same are parted by spaces.
type Key struct{ Keys, Does string }

var tabs []Tab

// AddTab adds a tab.
func AddTab(tab Tab) {
	tabs = append(tabs, tab)
	slices.SortFunc(tabs, func(a, b Tab) int { return a.Number - b.Number })
}

func findTab(id string) *Tab {
	if i := slices.IndexFunc(tabs, func(tab Tab) bool { return tab.ID == id }); i >= 0 {
		return &tabs[i]
	}
	return nil
}

// shownTabs lists those that the model has something for, and the current one, each with its title for the model.
func (p *Page) shownTabs() (shown []Tab) {
	for _, tab := range tabs {
		if tab.Applies == nil || tab.Applies(p) || tab.ID == p.Tab().ID {
			tab.Title = p.titleOf(&tab)
			shown = append(shown, tab)
		}
	}
	return shown
}

func (p *Page) titleOf(tab *Tab) string {
	if tab.TitleFor != nil {
		return tab.TitleFor(p)
	}
	return tab.Title
}

// HasGraph is the Applies of a tab that shows the graph.
func HasGraph(p *Page) bool { return p.Meta() != nil }

// NoGraph is what such a tab shows if an address leads to it all the same.
func NoGraph(p *Page) g.Node { return Empty("This model has no graph", p.Model.About.NoGraph) }

// Tab is the current tab.
func (p *Page) Tab() *Tab {
	if tab := findTab(p.route["tab"]); tab != nil {
		return tab
	}
	return &tabs[0]
}

func (t *Tab) shows(kind query.Kind) bool {
	return slices.Contains(t.HomeOf, kind) || slices.Contains(t.AlsoShows, kind)
}

// A Place is where any tab's package can add markup of its own.
type Place int

// The places. A part that has nothing to show returns nil.
const (
	OverviewLead    Place = iota // sentences under the verdict
	OverviewFigures              // Figure
	OverviewCards                // Section: two to a row, or one with the class "wide"
	PanelActions                 // buttons under the selection's name
	PanelSections                // Section, about the selection
	CodeNotes                    // above the calling code
	StatusLine                   // rendered on every tab, so work that it asks for goes on everywhere
)

type part struct {
	order  int
	render func(*Page) g.Node
}

var parts = map[Place][]part{}

// Add adds a part to a place, where parts stand by ascending order.
func Add(place Place, order int, render func(*Page) g.Node) {
	parts[place] = append(parts[place], part{order, render})
	slices.SortStableFunc(parts[place], func(a, b part) int { return a.order - b.order })
}

// Parts renders a place.
func (p *Page) Parts(place Place) g.Node {
	return g.Map(parts[place], func(part part) g.Node { return part.render(p) })
}

// A Heading is the top of the details panel.
type Heading struct {
	Label string // what kind of thing it is
	Name  string // which can be copied
	Under g.Node // may be nil
}

var headings = map[query.Kind]func(*Page, query.Ref) Heading{}

// Describe sets how the details panel introduces a kind of selection.
func Describe(kind query.Kind, heading func(*Page, query.Ref) Heading) { headings[kind] = heading }
