package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/prose"
)

// Severity says how much a Finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the model, or a part of it, will not work
	Warning Severity = "warning" // it may work, but somebody should look
	Info    Severity = "info"    // worth knowing
)

var severities = []Severity{Error, Warning, Info}

// maxListed bounds a finding's places and its evidence.
const maxListed = 100

// A Finding is one thing that is wrong, with all the places where it is.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject"`
	Name     string   `json:"name,omitempty"`     // that people know the subject by, if that is a tensor's key
	Message  string   `json:"message"`            // what is wrong, and then Advice
	Places   []string `json:"places"`             // the first hundred: "node", "function/node" or a checkpoint key
	Count    int      `json:"count"`              // of all places
	Runs     []string `json:"runs,omitzero"`      // for UnsafeOp, sorted: "load", "save", "signature:KEY"
	Evidence []string `json:"evidence,omitempty"` // the paths of an UnsafeOp; the text in a LambdaLayer
	Position []int64  `json:"position,omitempty"` // of the first NonFinite value

	IsOfTarget bool   `json:"-"` // it holds only for the report's OtherTarget
	Advice     string `json:"-"` // what to do
	Sites      []Site `json:"-"` // the Places, if they are nodes

	IsSecondCopy bool `json:"-"` // a DuplicateTensors that only says that Keras 3 stores a weight twice
}

// Title is the subject as people know it.
func (f *Finding) Title() string { return cmp.Or(f.Name, f.Subject) }

// A Site is a node.
type Site struct {
	MetaGraph int    // position in the model's MetaGraphs
	Function  string // "" at the top level
	Node      string
}

func siteOf(metaGraph int, body *graph.Body, node int) Site {
	return Site{metaGraph, body.FunctionName(), body.Nodes[node].Name}
}

// String is "node" or "function/node".
func (s Site) String() string {
	if s.Function == "" {
		return s.Node
	}
	return s.Function + "/" + s.Node
}

// A tally counts nodes, and keeps the first of them.
type tally struct {
	count int
	sites []Site
}

func (t *tally) add(site Site) {
	if t.count++; len(t.sites) < maxListed {
		t.sites = append(t.sites, site)
	}
}

func (t *tally) merge(other *tally) {
	t.count += other.count
	t.sites = append(t.sites, other.sites[:min(len(other.sites), maxListed-len(t.sites))]...)
}

// entry returns the value of a key, which starts as zero.
func entry[K comparable, V any](values map[K]*V, key K) *V {
	value := values[key]
	if value == nil {
		value = new(V)
		values[key] = value
	}
	return value
}

func newFinding(code Code, subject, problem, advice string) Finding {
	return Finding{
		Code: code, Severity: code.rule().severity, Subject: subject,
		Message: strings.TrimSpace(problem + " " + advice), Advice: advice, Places: []string{},
	}
}

// at gives the finding its places. Meta graphs that have the same node share one.
func (f Finding) at(nodes *tally) Finding {
	f.Count = nodes.count
	for _, site := range nodes.sites {
		if place := site.String(); !slices.Contains(f.Places, place) {
			f.Places, f.Sites = append(f.Places, place), append(f.Sites, site)
		}
	}
	return f
}

// arrange puts the gravest findings first, and keeps one of each code and subject.
func arrange(findings []Finding) []Finding {
	order := func(a, b Finding) int {
		if a.Code == b.Code && a.Severity == b.Severity {
			return strings.Compare(a.Subject, b.Subject)
		}
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), a.Code.rank()-b.Code.rank())
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}

// quote sets a model's text off from our sentence around it.
func quote(text string) string { return `"` + text + `"` }

// series joins items as a sentence does, and counts those past the third.
func series(items []string) string { return prose.Series(items, 3) }
