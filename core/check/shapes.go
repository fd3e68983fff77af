package check

import (
	"context"
	"fmt"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/shapes"
)

func (c *Checker) checkShapes(ctx context.Context, metaGraph int, body *graph.Body) error {
	table, err := shapes.Of(ctx, body)
	if err != nil {
		return err
	}
	conflicts, err := table.Conflicts(ctx)
	for _, conflict := range conflicts {
		site := siteOf(metaGraph, body, conflict.Node)
		problem := fmt.Sprintf("_output_shapes says that output %d is %s, but this %s produces %s.",
			conflict.Output, conflict.Stored, body.Nodes[conflict.Node].Op, conflict.Derived)
		c.add(newFinding(ShapeConflict, site.String(), problem, "Remove that attribute from the node, or export again.").at(&tally{1, []Site{site}}))
	}
	return err
}
