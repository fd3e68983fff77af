package query

import (
	"context"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/drift"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

func (s *Scope) drift(steps []string) *drift.Tracker {
	tracker, _ := Latest(s.Whole(), "drift", len(steps), func() (*drift.Tracker, error) {
		return drift.New(steps, func(ctx context.Context, path string) (*core.Model, error) {
			files, opener := s.Files("")
			opener.Loose = false // a shard that was dropped later belongs to the open model alone
			return opener.Open(ctx, files, path)
		}), nil
	})
	return tracker
}

// ReadSteps reads those of some steps that are left, so asking again after Cancel resumes.
var ReadSteps = Define("read steps", func(ctx context.Context, s *Scope, steps []string) (None, error) {
	return None{}, s.drift(steps).Run(ctx)
})

// DriftJSON writes what "tfloupe drift --json" prints.
var DriftJSON = DefineExport("drift json", func(ctx context.Context, s *Scope, steps []string, out io.Writer) error {
	if err := s.drift(steps).Run(ctx); err != nil {
		return err
	}
	return plain.WriteJSON(out, s.drift(steps).Report())
})

// DriftParams asks for a window of the weights, as far as their steps are read.
type DriftParams struct {
	Steps    []string
	Read     int // any number that changes when another step is in
	Typed    string
	Window   Window
	Selected Ref
}

// A DriftRow is a weight's course. Its Ref is zero if the open step lacks it.
type DriftRow struct {
	drift.Weight
	Ref    Ref
	Remark string
}

// A DriftList is a window of the weights, and the one to chart.
type DriftList struct {
	Rows[DriftRow]
	Headline string
	HasFault bool
	Steps    []drift.Step
	Charted  *DriftRow // the selected one, or else the first
}

// Drift lists what is known now. It reads no values.
var Drift = Define("drift", func(ctx context.Context, s *Scope, params DriftParams) (DriftList, error) {
	report, _ := Latest(s.Whole(), "drift report", params.Read, func() (*drift.Report, error) { return s.drift(params.Steps).Report(), nil })
	keys, err := Once(s.Whole(), "keys by name", func() (map[string]string, error) {
		list, err := s.Model.Weights(ctx)
		keys := map[string]string{}
		for i := 0; err == nil && i < len(list.Keyed()); i++ {
			if w := &list.All[i]; w.Role == weights.Weights {
				keys[w.Name] = w.Key
			}
		}
		return keys, err
	})
	var shown []*drift.Weight
	words := textindex.Words(params.Typed)
	for i := range report.Weights {
		if w := &report.Weights[i]; weights.Matches(words, w.Name) {
			shown = append(shown, w)
		}
	}
	row := func(position int) DriftRow {
		row := DriftRow{Weight: *shown[position], Remark: shown[position].Remark()}
		if key, found := keys[row.Name]; found {
			row.Ref = KeyRef(key)
		}
		return row
	}
	selected := slices.IndexFunc(shown, func(w *drift.Weight) bool { return KeyRef(keys[w.Name]) == params.Selected })
	list := DriftList{Rows: RowsIn(params.Window, len(shown), selected, row), Headline: report.Headline, HasFault: report.HasFault(), Steps: report.Steps}
	if len(shown) > 0 {
		list.Charted = new(row(max(selected, 0)))
	}
	return list, err
})
