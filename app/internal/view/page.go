// Package view turns the page's state and the worker's answers into markup. It holds the frame
// and the parts that tabs share; each tab is a package below it. Nothing here touches the DOM.
package view

import (
	"hash/maphash"
	"reflect"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A Worker holds one model and answers questions about it. Its callbacks come later, never during the call.
type Worker interface {
	Ask(name string, request []byte, onProgress func(progress.Update), onAnswer func([]byte, *fault.Error)) (cancel func())
	SaveSized(estimatedSize int64, fileName, name string, request []byte, onProgress func(progress.Update), onDone func(*fault.Error)) (cancel func())
}

// A Host is the browser, as far as views need it.
type Host interface {
	Refresh() // renders again soon
	SetFragment(fragment string, replace bool)
	Step(entries int) // back or forward in the history
	Focus(id string)  // after the next render
	Copy(text string)
	OpenPath(path string) // among the files that were dropped last
	Preference(name string) string
	SetPreference(name, value string)
}

// A Page is the whole state of the page. Views read it while they render; handlers change it,
// after which the page renders again by itself.
type Page struct {
	Host
	Model   *query.Summary // nil until one is open
	Opening Opening
	Offers  Offers

	serial  int // counts the models that were shown
	route   Route
	link    Route // that is for another model than the one on screen; nil without one
	reveals int   // counts the times that the user asked to see the selection
	worker  Worker
	asks    map[string]*ask
	asked   []*ask // in this render
	isIdle  bool   // the last render had every answer but those that can wait
	locals  map[reflect.Type]any
	mounted map[string]Mounted
	saves   []*Saving
	frame   *Frame // being rendered
	region  string
	counter int // of the region's handlers
}

// Mounted describes the files that the user put in a slot other than the model's own.
type Mounted struct {
	Path   string // that opens them
	Serial int    // rises with each drop; 0 before the first
}

// NewPage returns a page with no model.
func NewPage(host Host) *Page {
	return &Page{Host: host, locals: map[reflect.Type]any{}}
}

// Show replaces the model, and forgets all that the views knew about the last one. A completion is
// the same model with files that it lacked.
func (p *Page) Show(model *query.Summary, worker Worker, isCompletion bool) {
	last := p.Model
	p.Model, p.worker, p.Opening, p.saves = model, worker, Opening{}, nil
	p.serial, p.isIdle = p.serial+1, false
	p.asks, p.locals, p.mounted = map[string]*ask{}, map[reflect.Type]any{}, map[string]Mounted{}
	p.arriveAt(last, isCompletion)
}

// Mount notes that the worker has been given files for a slot.
func (p *Page) Mount(slot, path string) { p.mounted[slot] = Mounted{path, p.mounted[slot].Serial + 1} }

// Mounted describes the files in a slot.
func (p *Page) Mounted(slot string) Mounted { return p.mounted[slot] }

// Local is a view's own state, one for each type. It starts as zero with each model.
func Local[T any](p *Page) *T {
	key := reflect.TypeFor[T]()
	if p.locals[key] == nil {
		p.locals[key] = new(T)
	}
	return p.locals[key].(*T)
}

// MetaIndex is the index of the chosen meta graph, or -1 if the model has none.
func (p *Page) MetaIndex() int {
	if index, err := strconv.Atoi(p.route["meta"]); err == nil && index >= 0 && index < len(p.Model.MetaGraphs) {
		return index
	}
	return p.Model.Main
}

// Meta summarizes the chosen meta graph. It is nil for a lone checkpoint.
func (p *Page) Meta() *query.MetaSummary {
	if index := p.MetaIndex(); index >= 0 {
		return &p.Model.MetaGraphs[index]
	}
	return nil
}

// An Event is what a handler learns of a DOM event.
type Event struct {
	Key   string // such as "ArrowDown", "Shift+Enter" or "Ctrl+k"; Ctrl stands for Cmd too
	Value string // of a field
	Item  string // the data-item attribute nearest to the target
}

// A Handler reports whether it used the event. If not, the elements around it get their turn.
type Handler func(Event) bool

// A Frame is the result of one render.
type Frame struct {
	State    string // for body[data-state]
	Title    string
	HasModel bool
	Waiting  bool // for an answer
	Regions  []Region
	Handlers map[string]Handler // by the value of a data-on-EVENT attribute
	Props    map[string]any     // of widgets, by the id of their element
}

// A Region is the content of an element of index.html.
type Region struct{ ID, Markup string }

// On is an attribute that handles "click", "dblclick", "input", "change", "keydown", "focusin" or "focusout".
func (p *Page) On(event string, handler Handler) g.Node {
	p.counter++
	id := p.region + strconv.Itoa(p.counter)
	p.frame.Handlers[id] = handler
	return h.Data("on-"+event, id)
}

// OnClick is an attribute that runs an action.
func (p *Page) OnClick(action func()) g.Node {
	return p.On("click", func(Event) bool { action(); return true })
}

// OnChange is an attribute that gets a field's value when the user commits it.
func (p *Page) OnChange(set func(value string)) g.Node {
	return p.On("change", func(e Event) bool { set(e.Value); return true })
}

// Bind is the attributes that keep a text field and a string alike as the user types.
func (p *Page) Bind(value *string) g.Node {
	return g.Group{h.Value(*value), p.On("input", func(e Event) bool { *value = e.Value; return true })}
}

// Widget is the attributes that hand an element to the dom package's widget of that kind, which
// gets props after each render. If the element has no children here, the widget owns its content.
func (p *Page) Widget(kind, id string, props any) g.Node {
	p.frame.Props[id] = props
	return g.Group{h.ID(id), h.Data("widget", kind)}
}

// Shortcut is an attribute that lets keys, spelled as in Event.Key and parted by spaces,
// click the element, or focus it if it is a field.
func Shortcut(keys string) g.Node { return h.Data("key", keys) }

// Style is an attribute for geometry, since the Content-Security-Policy forbids style="".
func Style(declarations string) g.Node { return h.Data("style", declarations) }

var wholeSeed = maphash.MakeSeed()

// Whole is the content of an element that is replaced when it changes, instead of patched, which
// is much faster for many small cells. It keeps neither focus nor scroll.
func Whole(content g.Node) g.Node {
	markup := markupOf(content)
	return g.Group{h.Data("whole", strconv.FormatUint(maphash.String(wholeSeed, markup), 36)), g.Raw(markup)}
}
