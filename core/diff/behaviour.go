package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A BehaviourSummary says whether every signature that both models have computes the same.
type BehaviourSummary struct {
	Same        *bool               `json:"same"`   // nil if it cannot be told
	Reason      string              `json:"reason"` // what could not be compared
	Signatures  []string            `json:"signatures"`
	Weights     []WeightChange      `json:"weights"`
	Computation []ComputationChange `json:"computation"`
	Assets      []AssetChange       `json:"assets"`
	Training    []ComputationChange `json:"training"` // settings of Keras layers that inference does not use
}

// A ComputationChange is one cause of other results.
type ComputationChange struct {
	Scope  string `json:"scope"`
	Kind   string `json:"kind"` // "added", "removed", "replaced", "attribute", "constant", "inputs" or "table"
	Detail string `json:"detail"`
}

// An AssetChange is a file with other contents, by its name on each side.
type AssetChange struct {
	A string `json:"a"`
	B string `json:"b"`
}

func (d *Diff) isBehaviourCompared() bool {
	return d.behaviour != nil && len(d.behaviour.Signatures) > 0
}

// An outcomeOfBehaviour joins what the graphs tell with the values that are compared so far.
type outcomeOfBehaviour struct {
	changes   []behaviour.Change
	weights   []*Tensor
	doubts    []string
	isPending bool
}

func (d *Diff) judgeBehaviour() (o outcomeOfBehaviour) {
	o.changes, o.doubts = slices.Clone(d.behaviour.Changes), slices.Clone(d.behaviour.Doubts)
	var unread []string
	isListed := map[string]bool{}
	for _, p := range d.placed {
		values, isCompared := p.Values()
		switch _, differs := p.weightChange(); {
		case differs && p.isWeight:
			o.weights = append(o.weights, p.Tensor)
		case differs:
			line := p.Line()
			c := behaviour.Change{Site: *p.site, Kind: behaviour.Constant, Subject: "a constant", A: line.A, B: line.B}
			if c.Detail = "a constant went from " + c.A + " to " + c.B; values.Count > 0 {
				c.Detail = "a constant differs in " + line.Detail
			}
			if key := c.Scope + c.Detail; !isListed[key] { // by an earlier signature
				o.changes, isListed[key] = append(o.changes, c), true
			}
		case values.Problem != nil:
			unread = append(unread, brief(values.Problem))
		case !isCompared && p.A.HasValues():
			unread = append(unread, "B holds none for "+p.name)
		case !isCompared:
			unread = append(unread, "A holds none for "+p.name)
		case !values.IsDone:
			o.isPending = true
		}
	}
	if len(unread) > 0 {
		o.doubts = append(o.doubts, "The values of "+plain.Count(len(unread), "tensor")+" could not be compared: "+unread[0]+".")
	}
	if len(d.copies) > 0 {
		o.doubts = append(o.doubts, d.copies[0].sentence())
	}
	return o
}

func (o *outcomeOfBehaviour) differs() bool { return len(o.changes)+len(o.weights) > 0 }

func (o *outcomeOfBehaviour) reason() string {
	const few = 3
	if o.isPending {
		return "Not all values are compared yet."
	}
	reason := strings.Join(o.doubts[:min(len(o.doubts), few)], " ")
	if len(o.doubts) > few {
		reason += " " + plain.Count(len(o.doubts)-few, "more thing") + " could not be compared."
	}
	return reason
}

func (d *Diff) behaviourSummary() *BehaviourSummary {
	if d.behaviour == nil {
		return nil
	}
	o := d.judgeBehaviour()
	summarize := func(changes []behaviour.Change) []ComputationChange {
		summaries := []ComputationChange{}
		for _, c := range changes {
			summaries = append(summaries, ComputationChange{c.Scope, string(c.Kind), c.Detail})
		}
		return summaries
	}
	s := &BehaviourSummary{
		Reason: o.reason(), Signatures: append([]string{}, d.behaviour.Signatures...), Weights: []WeightChange{}, Assets: []AssetChange{},
		Computation: summarize(o.changes), Training: summarize(d.behaviour.Training),
	}
	if o.differs() || s.Reason == "" {
		s.Same = new(!o.differs())
	}
	for _, t := range o.weights {
		change, _ := t.weightChange()
		s.Weights = append(s.Weights, change)
	}
	for _, names := range d.behaviour.Assets {
		s.Assets = append(s.Assets, AssetChange{names[0], names[1]})
	}
	return s
}

// A Step is a line that is about no key: a change in the computation, or a weight across conversion.
type Step struct {
	ID      string // among the steps of one comparison
	Facts   []Fact
	Rows    []Fact // the entries of a table, or the elements of a constant, that differ
	More    int    // how many Rows are left out
	IsTable bool
	Remedy  string
	Place   Place

	line Line
}

// A Fact is something as each side has it; "" where a side has none.
type Fact struct{ Label, A, B string }

// A Place is where a difference lies in the graph of B.
type Place struct {
	Signature string
	Nodes     []weights.Node // none if it has no place there
	Change    string         // "added", "removed" (just before the Nodes) or "changed"
}

// Line words the step.
func (s *Step) Line() Line { return s.line }

func (s *Step) severity() Severity { return s.line.Severity }

func placeOf(site *behaviour.Site, change string) Place {
	place := Place{Signature: site.Signature, Change: change}
	for _, node := range site.Nodes {
		if node.Node != "" {
			place.Nodes = append(place.Nodes, weights.Node{Function: node.Function, Name: node.Node})
		}
	}
	return place
}

// PlaceOf says where an entry lies in the graph of B.
func (d *Diff) PlaceOf(entry Entry) Place {
	switch entry := entry.(type) {
	case *Step:
		return entry.Place
	case *Tensor:
		site := entry.site
		if entry.B != nil && site == nil {
			site = d.sites[entry.B.weight]
		}
		switch {
		case entry.B == nil:
		case site != nil && entry.A == nil:
			return placeOf(site, "added")
		case site != nil:
			return placeOf(site, "changed")
		case entry.IsPaired && entry.B.weight != nil && entry.B.weight.Node != nil:
			return Place{Nodes: []weights.Node{*entry.B.weight.Node}, Change: "changed"}
		}
	}
	return Place{}
}

var changeWords = map[behaviour.Kind]string{
	behaviour.Added: "Added", behaviour.Removed: "Removed", behaviour.Replaced: "Replaced", behaviour.Attribute: "Setting",
	behaviour.Constant: "Constant", behaviour.Inputs: "Rewired", behaviour.Table: "Table",
}

func stepOf(c *behaviour.Change, id string, severity Severity) *Step {
	orAbsent := func(text string) string {
		if text == "" {
			return Absent
		}
		return text
	}
	step := &Step{ID: id, More: c.More, IsTable: c.Kind == behaviour.Table, Place: placeOf(&c.Site, "changed")}
	if c.Kind == behaviour.Added || c.Kind == behaviour.Removed {
		step.Place.Change = string(c.Kind)
	}
	step.line = Line{severity, c.Layer, changeWords[c.Kind], orAbsent(c.A), orAbsent(c.B), c.Detail}
	label := strings.TrimPrefix(c.Subject, "the ")
	if c.Kind == behaviour.Inputs {
		label = "Takes"
	} else if label == "" {
		label = "Ops"
	}
	step.Facts = []Fact{{label, step.line.A, step.line.B}}
	for _, row := range c.Rows {
		step.Rows = append(step.Rows, Fact(row))
	}
	return step
}

func (d *Diff) stepSections() (sections []Section) {
	if d.behaviour == nil {
		return nil
	}
	add := func(title, note, prefix string, changes []behaviour.Change, severity Severity) {
		section := Section{Title: title, Subject: "Layer", Note: plain.Count(len(changes), "change") + note}
		for i := range changes {
			section.Entries = append(section.Entries, stepOf(&changes[i], prefix+" "+strconv.Itoa(i+1), severity))
		}
		if len(changes) > 0 {
			sections = append(sections, section)
		}
	}
	add("Computation", "", "change", d.judgeBehaviour().changes, Warning)
	add("Training", " that inference does not use", "training", d.behaviour.Training, Info)
	return sections
}

// Step returns the step with an ID as it is known now, or nil.
func (d *Diff) Step(id string) *Step {
	for _, section := range slices.Concat(d.conversion.sections(true), d.stepSections(), d.copySections()) {
		for _, entry := range section.Entries {
			if step := entry.(*Step); step.ID == id {
				return step
			}
		}
	}
	return nil
}
