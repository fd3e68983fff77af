package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A DiffStage is a comparison as far as its values have got.
type DiffStage struct {
	Pairing Pairing
	Step    int // any number that changes when more values are in
}

// DifferencesParams asks for a window of a comparison's lines.
type DifferencesParams struct {
	DiffStage
	Everything bool
	Typed      string
	Toggled    map[string]bool // by Fold: the sections that are closed, and the groups that are open
	Window     Window
	Selected   Ref
}

// A DifferenceRow is a section's title, with its note as the Detail, or a line below one.
type DifferenceRow struct {
	diff.Line
	Ref      Ref
	Depth    int
	Fold     string // "" if it has nothing below it
	Expanded bool
}

// A DifferenceList is the verdict with a window of the lines.
type DifferenceList struct {
	Rows[DifferenceRow]
	Pairing               Pairing
	Verdict               diff.Verdict
	DoneBytes, TotalBytes int64 // of values
	Finished              bool
	Next                  Ref // the first difference after the selection
	Previous              Ref
	Hidden                string // the Fold of the closed group that holds the selection
}

type diffLine struct {
	section *diff.Section
	entry   diff.Entry // nil for the section's title
	depth   int
}

type diffResults struct {
	sections    []diff.Section
	verdict     diff.Verdict
	done, total int64
	finished    bool
}

// Differences lists what differs as it is known now. It reads no values.
var Differences = Define("differences", func(ctx context.Context, s *Scope, params DifferencesParams) (DifferenceList, error) {
	d, err := s.diff(ctx, params.Pairing)
	if err != nil {
		return DifferenceList{}, err
	}
	state := fmt.Sprint(params.DiffStage, params.Everything)
	results, _ := Latest(s.Whole(), "diff results", state, func() (r diffResults, _ error) {
		r.done, r.total, r.finished = d.Progress()
		r.sections, r.verdict = d.Sections(params.Everything), d.Verdict()
		return r, nil
	})
	lines, _ := Latest(s.Whole(), "diff lines", [3]string{state, params.Typed, fmt.Sprint(params.Toggled)}, func() ([]diffLine, error) {
		return params.flatten(results.sections), nil
	})
	list := DifferenceList{Pairing: params.Pairing, Verdict: results.verdict, DoneBytes: results.done, TotalBytes: results.total, Finished: results.finished}
	selected := list.locate(d, lines, params.Selected)
	list.Rows = RowsIn(params.Window, len(lines), selected, func(position int) DifferenceRow { return params.row(lines[position]) })
	return list, nil
})

func (p *DifferencesParams) flatten(sections []diff.Section) (lines []diffLine) {
	words := textindex.Words(strings.ReplaceAll(p.Typed, checkpoint.ValueSuffix, ""))
	for i := range sections {
		section, start := &sections[i], len(lines)
		lines = append(lines, diffLine{section: section})
		for _, entry := range section.Entries {
			before := len(lines)
			lines = append(lines, diffLine{section, entry, 1})
			group, isGroup := entry.(*diff.Group)
			if isGroup && p.isOpen(group) {
				for _, member := range group.Members {
					if entryMatches(member, words) {
						lines = append(lines, diffLine{section, member, 2})
					}
				}
			}
			if len(lines) == before+1 && !entryMatches(entry, words) {
				lines = lines[:before]
			}
		}
		if len(words) > 0 && len(lines) == start+1 {
			lines = lines[:start]
		} else if p.Toggled[section.Title] {
			lines = lines[:start+1]
		}
	}
	return lines
}

// isOpen opens every group under a filter, so that its matches show.
func (p *DifferencesParams) isOpen(group *diff.Group) bool {
	return p.Toggled[groupFold(group)] != (p.Typed != "")
}

// groupFold tells apart the groups of one name that each side has alone.
func groupFold(group *diff.Group) string { return fmt.Sprintf("%+q", group.Members[0].Key) }

func entryMatches(entry diff.Entry, words []string) bool {
	if len(words) == 0 {
		return true
	}
	t, isTensor := entry.(*diff.Tensor)
	switch {
	case !isTensor:
		return weights.Matches(words, entry.Line().Name)
	case t.Partner != nil:
		return weights.Matches(words, t.Name(), checkpoint.ShortKey(t.Key), checkpoint.ShortKey(t.Partner.Key))
	}
	return weights.Matches(words, t.Name(), checkpoint.ShortKey(t.Key))
}

func (p *DifferencesParams) row(line diffLine) DifferenceRow {
	if line.entry == nil {
		row := DifferenceRow{Line: diff.Line{Name: line.section.Title, Detail: line.section.Note}}
		if len(line.section.Entries) > 0 {
			row.Fold, row.Expanded = line.section.Title, !p.Toggled[line.section.Title]
		}
		return row
	}
	row := DifferenceRow{Line: line.entry.Line(), Ref: entryRef(line.entry), Depth: line.depth}
	if group, isGroup := line.entry.(*diff.Group); isGroup {
		row.Fold, row.Expanded = groupFold(group), p.isOpen(group)
	}
	return row
}

// locate finds the selection, which may have been made on another tab, and what follows it.
func (l *DifferenceList) locate(d *diff.Diff, lines []diffLine, selection Ref) (selected int) {
	if selection.Kind != KindDifference {
		selection = differenceOf(selection)
	}
	t := tensorOfDifference(d, selection)
	if t != nil && t.Group != nil && t.B == nil && t.Partner != nil {
		t = t.Partner // a renamed group lists its members as B has them
	}
	selected = slices.IndexFunc(lines, func(line diffLine) bool {
		if other, isTensor := line.entry.(*diff.Tensor); isTensor {
			return other == t
		}
		return entryRef(line.entry) == selection
	})
	if selected < 0 && t != nil && t.Group != nil {
		l.Hidden = groupFold(t.Group)
	}
	l.Next, l.Previous = nearestDifference(lines, selected, 1), nearestDifference(lines, max(selected, 0), len(lines)-1)
	return selected
}

// nearestDifference goes round the lines in steps.
func nearestDifference(lines []diffLine, from, step int) Ref {
	for range lines {
		from = (from + step) % len(lines)
		switch entry := lines[from].entry.(type) {
		case nil:
		case *diff.Group:
			if step == 1 {
				return entryRef(entry.Members[0])
			}
		default:
			if severity := diff.SeverityOf(entry); severity != diff.Same && severity != diff.Pending {
				return entryRef(entry)
			}
		}
	}
	return Ref{}
}
