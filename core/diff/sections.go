package diff

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A Severity says how much a difference matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it spoils a restore
	Warning Severity = "warning" // it can break a caller, or loses something
	Info    Severity = "info"
	Same    Severity = "same"
	Pending Severity = "pending" // the values have not been compared yet
)

// A Line words an Entry for people. Its text is the model's, unescaped.
type Line struct {
	Severity Severity
	Name     string
	Change   string // a word or two: "Reshaped", "Only in B"
	A, B     string
	Detail   string
}

// An Entry is a *Tensor, *Group, *Signature, *Port, *Op or *Step.
type Entry interface {
	Line() Line
	severity() Severity
}

// SeverityOf is the severity of the entry's Line, without the cost of wording it.
func SeverityOf(entry Entry) Severity { return entry.severity() }

// A Section lists entries of one kind, the weightiest first.
type Section struct {
	Title   string
	Subject string // what its entries are: "Key", "Port"
	Note    string
	Entries []Entry
}

// Absent stands in a Line for the side that lacks the entry.
const Absent = "absent"

// Sections lists the differences as they are known now, and with everything set also what is the
// same. It leaves out the sections that have nothing to compare.
func (d *Diff) Sections(everything bool) []Section {
	sections := slices.Concat(d.conversionSections(everything), d.stepSections(), d.copySections())
	if d.isRekeyed {
		sections = append(sections, Section{"Weights", "Name", tensorNote(d.paired, anyTensor), listed(d.paired, everything)})
	}
	// Where keys say nothing, or nothing that matters, they are there for those who ask.
	isShown := func(t *Tensor) bool { return everything || !d.isCovered(t) }
	weights, optimizer := d.tensorEntries(everything, isShown)
	if note := tensorNote(d.tensors, func(t *Tensor) bool { return !t.isOptimizer() && isShown(t) }); note != "" {
		title := "Tensors"
		if d.isRekeyed || d.isAcrossConversion {
			title = "Tensors by key"
		}
		sections = append(sections, Section{title, "Key", note, byWeight(weights)})
	}
	if note := tensorNote(d.tensors, func(t *Tensor) bool { return t.isOptimizer() && isShown(t) }); note != "" {
		sections = append(sections, Section{"Optimizer state", "Key", note + "; needed only to resume training", byWeight(optimizer)})
	}
	isTold := d.isAcrossConversion || d.isBehaviourCompared() && new(d.judgeBehaviour()).differs()
	if len(d.constants) > 0 && (everything || !isTold) {
		sections = append(sections, Section{"Constants", "Node", tensorNote(d.constants, anyTensor), listed(d.constants, everything)})
	}
	return append(sections, d.GraphSections(everything)...)
}

func (d *Diff) conversionSections(everything bool) []Section {
	if !d.isAcrossConversion {
		return nil
	}
	return d.conversion.sections(everything)
}

// isCovered reports whether another section says all that matters of a key.
func (d *Diff) isCovered(t *Tensor) bool {
	isCovered := func(s *Spec) bool {
		return s == nil || s.weight != nil && (s.weight.Role == weights.Weights || s.weight.Role == weights.SecondCopy) ||
			!t.isOptimizer() && (d.isBehaviourCompared() || d.a.model.Format != d.b.model.Format)
	}
	return d.isAcrossConversion || d.isRekeyed && isCovered(t.A) && isCovered(t.B)
}

// hasFrozenSide reports whether one side is a graph without signatures, which has no callers to speak of.
func (d *Diff) hasFrozenSide() bool {
	return d.behaviour != nil && (len(d.a.model.Main().Signatures) == 0) != (len(d.b.model.Main().Signatures) == 0)
}

func anyTensor(*Tensor) bool { return true }

func listed(tensors []Tensor, everything bool) (entries []Entry) {
	for i := range tensors {
		if t := &tensors[i]; everything || t.differs() {
			entries = append(entries, t)
		}
	}
	return byWeight(entries)
}

// GraphSections is those of the Sections that list signatures and ops.
func (d *Diff) GraphSections(everything bool) (sections []Section) {
	// Ports and op counts say nothing where the formats name them differently, and the counts say less than the computation.
	isOneFamily := behaviour.FamilyOf(d.a.model) == behaviour.FamilyOf(d.b.model)
	if len(d.signatures) > 0 && (everything || isOneFamily && !d.hasFrozenSide()) {
		sections = append(sections, d.signatureSection(everything))
	}
	if len(d.ops) > 0 && (everything || !d.isBehaviourCompared() && !d.isAcrossConversion && isOneFamily) {
		sections = append(sections, d.opSection(everything))
	}
	return sections
}

func (t *Tensor) differs() bool {
	severity := t.severity()
	return severity != Same && severity != Pending
}

func tensorNote(tensors []Tensor, counted func(*Tensor) bool) string {
	counts, unread := map[Severity]int{}, 0
	for i := range tensors {
		t := &tensors[i]
		switch values, _ := t.Values(); {
		case !counted(t) || t.B == nil && t.Partner != nil: // a renamed tensor counts once
		case values.Problem != nil:
			unread++
		default:
			counts[t.severity()]++
		}
	}
	return countNote(counts[Error]+counts[Warning]+counts[Info], counts[Same], counts[Pending], unread)
}

func countNote(different, same, pending, unread int) string {
	var parts []string
	add := func(count int, one, many string) {
		if count > 0 {
			parts = append(parts, plain.Number(count)+" "+agree(count, one, many))
		}
	}
	add(different, "differs", "differ")
	add(same, "is the same", "are the same")
	add(pending, "is not compared yet", "are not compared yet")
	add(unread, "cannot be read", "cannot be read")
	return strings.Join(parts, ", ")
}

func agree(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

func (d *Diff) tensorEntries(everything bool, isShown func(*Tensor) bool) (weights, optimizer []Entry) {
	add := func(entry Entry, isOptimizer bool) {
		if isOptimizer {
			optimizer = append(optimizer, entry)
		} else {
			weights = append(weights, entry)
		}
	}
	for _, group := range d.groups {
		if slices.ContainsFunc(group.Members, isShown) {
			add(group, !slices.ContainsFunc(group.Members, func(t *Tensor) bool { return !t.isOptimizer() }))
		}
	}
	for i := range d.tensors {
		if t := &d.tensors[i]; t.Group == nil && isShown(t) && (everything || t.differs()) {
			add(t, t.isOptimizer())
		}
	}
	return weights, optimizer
}

var severityOrder = []Severity{Error, Warning, Info, Pending, Same}

// byWeight sorts by severity, then structure before values, then by the size of the change.
func byWeight(entries []Entry) []Entry {
	type weighed struct {
		Entry
		rank, position int
		size           float64
	}
	all := make([]weighed, len(entries))
	for i, entry := range entries {
		all[i] = weighed{entry, slices.Index(severityOrder, entry.severity()), i, math.Inf(1)}
		if t, isTensor := entry.(*Tensor); isTensor {
			if values, isCompared := t.Values(); !t.inBoth() {
				all[i].size = math.MaxFloat64
			} else if isCompared {
				all[i].size = values.MaxAbs
			}
		}
	}
	slices.SortFunc(all, func(a, b weighed) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(b.size, a.size), a.position-b.position)
	})
	for i := range all {
		entries[i] = all[i].Entry
	}
	return entries
}

func (d *Diff) signatureSection(everything bool) Section {
	section, different := Section{Title: "Signatures", Subject: "Port"}, 0
	for i := range d.signatures {
		s := &d.signatures[i]
		differs := s.A == nil || s.B == nil
		if differs {
			section.Entries = append(section.Entries, s)
		}
		start := len(section.Entries)
		for j := range s.ports {
			port := &s.ports[j]
			if differs = differs || port.severity() != Same; everything || port.severity() != Same {
				section.Entries = append(section.Entries, port)
			}
		}
		byWeight(section.Entries[start:])
		if differs {
			different++
		}
	}
	section.Note = countNote(different, len(d.signatures)-different, 0, 0)
	return section
}

func (d *Diff) opSection(everything bool) Section {
	var different, same []Entry
	for i := range d.ops {
		if op := &d.ops[i]; op.A != op.B {
			different = append(different, op)
		} else {
			same = append(same, op)
		}
	}
	section := Section{"Ops", "Op", countNote(len(different), len(same), 0, 0), different}
	if everything {
		section.Entries = append(section.Entries, same...)
	}
	return section
}
