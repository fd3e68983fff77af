package diff

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// Copies is a weight that a Keras 3 export stores twice, with other values in each copy.
type Copies struct {
	Side   string `json:"side"` // "A" or "B"
	Name   string `json:"name"`
	Served string `json:"served"` // the key that a session and TensorFlow Serving read
	Loaded string `json:"loaded"` // the key that tf.saved_model.load reads
}

// findCopies goes by the checksums in the index.
func (d *Diff) findCopies(ctx context.Context) error {
	for i, s := range []*side{d.a, d.b} {
		if s.model.Checkpoint == nil || s.model.Main() == nil || s.model.Main().Objects == nil {
			continue
		}
		table, err := format.Of(s.model).Variables(ctx, s.model.Main())
		if err != nil {
			return err
		}
		for _, variable := range table.Variables {
			if variable.Twin == nil {
				continue
			}
			served, loaded := s.list.Key(variable.Key), s.list.Key(variable.Twin.Key)
			if served != nil && loaded != nil && loaded.Role != weights.SecondCopy && len(served.Parts) == len(loaded.Parts) &&
				!slices.EqualFunc(served.Parts, loaded.Parts, func(x, y weights.Part) bool { return x.CRC == y.CRC }) {
				d.copies = append(d.copies, Copies{"AB"[i : i+1], behaviour.NameOf(served), served.Key, loaded.Key})
			}
		}
	}
	return nil
}

func (c *Copies) sentence() string {
	return "The two copies of " + c.Name + " in " + c.Side + " differ, so Python and TensorFlow Serving compute different results from it."
}

func (d *Diff) copySections() []Section {
	if len(d.copies) == 0 {
		return nil
	}
	section := Section{Title: "Copies that differ", Subject: "Name", Note: plain.Count(len(d.copies), "weight") + " with two different values in one export"}
	for i, c := range d.copies {
		detail := "Serving reads " + checkpoint.ShortKey(c.Served) + ", and Python reads " + checkpoint.ShortKey(c.Loaded)
		step := &Step{ID: "copies " + plain.Number(i), line: Line{Severity: Warning, Name: c.Name, Change: "Two in " + c.Side, Detail: detail}}
		step.Remedy = "A Keras 3 export stores each weight twice, and only one copy was edited. Export the model again, or edit both."
		section.Entries = append(section.Entries, step)
	}
	return []Section{section}
}
