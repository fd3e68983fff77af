package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/diff"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// DifferenceParams names one line of a comparison.
type DifferenceParams struct {
	DiffStage
	Ref Ref
}

// A Difference is the details of a line. Pairs are A's and then B's.
type Difference struct {
	diff.Line
	Ref                 Ref
	Consequence, Remedy string
	Partner             Ref
	Shapes              [2]tensor.Shape
	Facts               []SideBySide
	Rows                []SideBySide // the entries or elements that differ
	More                int          // how many Rows are left out
	IsTable             bool
	HasValues, Differs  bool // there are statistics to ask for; and a map
}

// A SideBySide is one fact about both sides. It is "" for a side that has none.
type SideBySide struct {
	Label string
	Texts [2]string
}

var errNoDifference = errors.New("the comparison has no such line")

// DifferenceDetails describes a line without reading values. Its Ref is zero if there is no such line.
var DifferenceDetails = Define("difference", func(ctx context.Context, s *Scope, params DifferenceParams) (Difference, error) {
	d, err := s.diff(ctx, params.Pairing)
	if err != nil {
		return Difference{}, err
	}
	if t := tensorOfDifference(d, params.Ref); t != nil {
		return describeTensorDifference(d, t), nil
	}
	if subject := DifferenceSubject(params.Ref); subject.Kind == kindStep {
		return describeStep(d.Step(subject.Name)), nil
	}
	for _, section := range d.GraphSections(true) {
		if at := slices.IndexFunc(section.Entries, func(entry diff.Entry) bool { return entryRef(entry) == params.Ref }); at >= 0 {
			details := Difference{Line: section.Entries[at].Line(), Ref: params.Ref}
			details.Facts = []SideBySide{{section.Subject, [2]string{details.A, details.B}}}
			if port, isPort := section.Entries[at].(*diff.Port); isPort {
				details.Consequence, details.Remedy = port.Advice()
				details.Facts = append(details.Facts, SideBySide{"Tensor", [2]string{portTensors(port.A), portTensors(port.B)}})
			}
			return details, nil
		}
	}
	return Difference{}, nil
})

func describeStep(step *diff.Step) (details Difference) {
	if step == nil {
		return details
	}
	sideBySide := func(facts []diff.Fact) (rows []SideBySide) {
		for _, fact := range facts {
			rows = append(rows, SideBySide{fact.Label, [2]string{fact.A, fact.B}})
		}
		return rows
	}
	return Difference{Line: step.Line(), Ref: entryRef(step), Remedy: step.Remedy, Facts: sideBySide(step.Facts), Rows: sideBySide(step.Rows), More: step.More, IsTable: step.IsTable}
}

func portTensors(port *savedmodel.Port) string {
	if port == nil {
		return ""
	}
	return strings.Join(port.Tensors(), ", ")
}

func describeTensorDifference(d *diff.Diff, t *diff.Tensor) Difference {
	details := Difference{Line: t.Line(), Ref: entryRef(t), Facts: []SideBySide{{Label: "Dtype"}, {Label: "Shape"}, {Label: "Values"}, {Label: "Bytes"}}}
	details.Consequence, details.Remedy = d.Advice(t)
	if t.Partner != nil {
		details.Partner = entryRef(t.Partner)
	}
	a, b := t.Pair()
	for side, spec := range [2]*diff.Spec{a, b} {
		if spec == nil {
			continue
		}
		details.Shapes[side], details.HasValues = spec.Shape, details.HasValues || spec.HasValues() && spec.DType.IsReal()
		details.Facts[0].Texts[side], details.Facts[1].Texts[side] = spec.DType.String(), spec.Shape.String()
		if count, ok := spec.Shape.Elements(); ok {
			details.Facts[2].Texts[side] = plain.Number(count)
		}
		if size, ok := spec.Shape.Bytes(spec.DType); ok {
			details.Facts[3].Texts[side] = plain.Number(size)
		}
	}
	if t.IsPaired {
		keys := SideBySide{Label: "Key"}
		for side, spec := range [2]*diff.Spec{a, b} {
			if spec != nil {
				keys.Texts[side] = checkpoint.ShortKey(spec.Key())
			}
		}
		details.Name, details.Facts = t.Name(), append([]SideBySide{keys}, details.Facts...)
	}
	values, _ := t.Values()
	details.Differs = values.Count > 0 && a.DType.Class() != tensor.ClassOpaque
	return details
}

func (s *Scope) comparedTensor(ctx context.Context, params DifferenceParams) (*diff.Tensor, error) {
	d, err := s.diff(ctx, params.Pairing)
	if err != nil {
		return nil, err
	}
	if t := tensorOfDifference(d, params.Ref); t != nil {
		return t, nil
	}
	return nil, errNoDifference
}

// DifferenceStats reads the whole tensor on each side where that can be done.
var DifferenceStats = Define("difference stats", func(ctx context.Context, s *Scope, params DifferenceParams) ([]SideBySide, error) {
	t, err := s.comparedTensor(ctx, params)
	if err != nil {
		return nil, err
	}
	facts := []SideBySide{{Label: "Min"}, {Label: "Max"}, {Label: "Mean"}, {Label: "Not finite"}}
	a, b := t.Pair()
	for side, spec := range [2]*diff.Spec{a, b} {
		if spec == nil || !spec.HasValues() {
			continue
		}
		var stats tensor.Stats
		values, err := spec.Values()
		if err == nil {
			stats, err = values.Stats(meterFor(ctx, "Reading "+"AB"[side:side+1], values))
		}
		if err != nil { // its line says why
			continue
		}
		if facts[3].Texts[side] = plain.Number(stats.NaN + stats.Inf); stats.Mean != nil {
			facts[0].Texts[side], facts[1].Texts[side] = stats.Min.String(), stats.Max.String()
			facts[2].Texts[side] = strconv.FormatFloat(*stats.Mean, 'g', 6, 64)
		}
	}
	return facts, ctx.Err()
})

// A ChangeMap is a diff.Map with some of the values that changed. Its lists go by cell.
type ChangeMap struct {
	Rows, Columns         int
	CellRows, CellColumns int64
	Counts, NonFinite     []int64
	Gaps                  []float64
	Samples               []SideBySide // labelled with their index
	IsComplete            bool         // Samples has every value that changed
}

// MapChanges reads both tensors again, to show where they differ.
var MapChanges = Define("map changes", func(ctx context.Context, s *Scope, params DifferenceParams) (*ChangeMap, error) {
	const maxRows, maxColumns = 48, 80
	t, err := s.comparedTensor(ctx, params)
	if err != nil {
		return nil, err
	}
	mapped, err := t.Map(ctx, maxRows, maxColumns)
	if err != nil {
		return nil, err
	}
	m := &ChangeMap{Rows: mapped.Rows, Columns: mapped.Columns, CellRows: mapped.CellRows, CellColumns: mapped.CellColumns}
	var whole tensor.Difference
	for _, cell := range mapped.Cells {
		m.Counts, m.NonFinite, m.Gaps = append(m.Counts, cell.Count), append(m.NonFinite, cell.NonFinite), append(m.Gaps, cell.MaxAbs)
		whole.Add(cell, 0)
	}
	positions := mapped.First
	if m.IsComplete = whole.Count == int64(len(positions)); !m.IsComplete && whole.MaxAbs > 0 {
		slices.SortStableFunc(mapped.Cells, func(a, b tensor.Difference) int { return cmp.Compare(b.MaxAbs, a.MaxAbs) })
		positions = nil
		for _, cell := range mapped.Cells[:min(len(mapped.First), len(mapped.Cells))] {
			if cell.MaxAbs > 0 {
				positions = append(positions, cell.MaxAt)
			}
		}
	}
	m.Samples, err = valuesAt(t, positions)
	return m, err
})

func valuesAt(t *diff.Tensor, positions []int64) ([]SideBySide, error) {
	samples := make([]SideBySide, len(positions))
	a, b := t.Pair()
	for side, spec := range [2]*diff.Spec{a, b} {
		values, err := spec.Values()
		if err != nil {
			return nil, err
		}
		for i, position := range positions {
			value, err := values.Values(position, 1, maxTextBytes)
			if err != nil {
				return nil, err
			}
			samples[i].Label = append(tensor.Shape{}, tensor.Whole(values.Shape).Index(position)...).String()
			samples[i].Texts[side] = value[0].String()
		}
	}
	return samples, nil
}
