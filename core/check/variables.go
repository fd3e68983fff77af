package check

import (
	"context"
	"fmt"

	"github.com/tfloupe/tfloupe/core/link"
)

// checkVariables compares the keys that each graph restores with those that the checkpoint has.
func (c *Checker) checkVariables(ctx context.Context) error {
	source := c.model.Checkpoint
	if source == nil {
		return nil
	}
	keys, missing, unfit := map[string]bool{}, map[string]*misfit{}, map[string]*misfit{}
	for index, metaGraph := range c.model.MetaGraphs {
		table, err := link.New(ctx, c.model, metaGraph)
		if err != nil {
			return err
		}
		for _, restore := range table.Restores {
			keys[restore.Key] = true
			switch stored := source.Entry(restore.Key); {
			case stored == nil:
				entry(missing, restore.Key).note(index, restore)
			case restore.DType != stored.DType || !stored.Shape.Fits(restore.Shape):
				entry(unfit, restore.Key).note(index, restore)
			}
		}
	}
	c.restored = len(keys)
	for key, m := range missing {
		c.add(newFinding(VariableMissing, key, "The graph restores this key as "+m.wanted()+", but the checkpoint lacks it.", m.advice()).at(&m.tally))
	}
	for key, m := range unfit {
		stored := source.Entry(key)
		problem := fmt.Sprintf("The graph wants %s, but the checkpoint has %s %s.", m.wanted(), stored.DType, stored.Shape)
		c.add(newFinding(VariableMismatch, key, problem, "Use the checkpoint that was saved with this graph, or leave this variable out when restoring.").at(&m.tally))
	}
	return nil
}

// A misfit is a key that cannot be restored, with the variables that are to hold it.
type misfit struct {
	tally
	link.Restore
}

func (m *misfit) note(metaGraph int, restore link.Restore) {
	m.Restore = restore
	if restore.Variable != nil && restore.Variable.Node != "" {
		m.add(Site{MetaGraph: metaGraph, Node: restore.Variable.Node})
	}
}

func (m *misfit) wanted() string {
	if m.Shape == nil {
		return m.DType.String()
	}
	return m.DType.String() + " " + m.Shape.String()
}

func (m *misfit) advice() string {
	if m.Variable != nil && m.Variable.Optimizer {
		return "It is an optimizer's state: restore only the model's own variables, and initialize this one."
	}
	return "Use the checkpoint that was saved with this graph; a comparison of the two suggests renames."
}
