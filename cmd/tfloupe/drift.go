package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/drift"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("drift", "Follow each weight through a folder of steps, and find those that never move, blow up or turn NaN.", &driftCommand{})
}

type driftCommand struct {
	Path string `arg:"" help:"A folder of checkpoints or saved versions, or one of them."`
	All  bool   `help:"List every weight instead of the first 40."`
	JSON bool   `help:"Print JSON."`
}

func (d *driftCommand) Run(c *console) error {
	var paths []string
	model, err := c.openQuietly(d.Path)
	if several, ok := errors.AsType[*fault.Error](err); ok && len(several.Choices) > 0 {
		for _, choice := range several.Choices { // the longest series among them
			if steps := drift.Steps(choice, several.Choices); len(steps) > len(paths) {
				paths = steps
			}
		}
	} else if err != nil {
		return err
	} else {
		paths = drift.Steps(model.Path, model.Alternatives)
	}
	if len(paths) < 2 {
		return fmt.Errorf("%s has only one step; drift needs a folder with several, whose names differ only in their numbers", d.Path)
	}
	tracker := drift.New(paths, func(ctx context.Context, path string) (*core.Model, error) {
		return core.Opener{}.Open(ctx, disk{}, path)
	})
	if err := tracker.Run(c.ctx); err != nil {
		return err
	}
	report := tracker.Report()
	if d.JSON {
		err = c.printJSON(report)
	} else {
		err = d.print(c, report)
	}
	switch unread := slices.IndexFunc(report.Steps, func(step drift.Step) bool { return step.Problem != "" }); {
	case err != nil:
		return err
	case report.HasFault():
		return errFound
	case unread >= 0:
		return fmt.Errorf("the step %s could not be read in full: %s", report.Steps[unread].Name, report.Steps[unread].Problem)
	}
	return nil
}

func (d *driftCommand) print(c *console, report *drift.Report) error {
	const maxListed = 40
	steps, shown := report.Steps, report.Weights
	c.printf("%s\n%s in %s, from %s to %s.\n\n", c.paint(bold, plain.Text(report.Headline)+"."),
		plain.Count(len(shown), "weight"), plain.Count(len(steps), "step"), plain.Text(steps[0].Name), plain.Text(steps[len(steps)-1].Name))
	if !d.All {
		shown = shown[:min(len(shown), maxListed)]
	}
	table := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFIRST NORM\tLAST NORM\tNORM\tCHANGE\tMOVED\tFINDING")
	for _, w := range shown {
		first, last := w.Ends()
		norms := sparkline(w.Points, func(p *drift.Point) *float64 { return &p.Norm })
		changes := sparkline(w.Points[1:], func(p *drift.Point) *float64 { return p.Change })
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s%%\t%s\n", plain.Text(w.Name), first, last, norms, changes, strconv.FormatFloat(100*w.Moved, 'f', 1, 64), plain.Text(w.Remark()))
	}
	err := table.Flush()
	if hidden := len(report.Weights) - len(shown); hidden > 0 {
		c.printf("and %s more; --all lists them\n", plain.Number(hidden))
	}
	return err
}

// sparkline draws from zero up to the largest value. Past a few steps, a bar is the largest of several.
func sparkline(points []*drift.Point, valueOf func(*drift.Point) *float64) string {
	const maxBars = 24
	bars, largest := []rune("▁▂▃▄▅▆▇█"), 0.0
	for _, point := range points {
		if point != nil && valueOf(point) != nil {
			largest = max(largest, *valueOf(point))
		}
	}
	line := slices.Repeat([]rune{' '}, min(len(points), maxBars))
	for i, point := range points {
		switch bar := &line[i*len(line)/len(points)]; {
		case point == nil || valueOf(point) == nil || *bar == '!':
		case point.NonFinite > 0:
			*bar = '!'
		case largest == 0:
			*bar = bars[0]
		default:
			*bar = max(*bar, bars[int(*valueOf(point)/largest*float64(len(bars)-1)+0.5)])
		}
	}
	return string(line)
}
