// Package imports tells whether TensorFlow would import a graph.
package imports

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Check lists the reasons for which no known release imports a graph or one of its functions:
// loose ends, cycles, wrong inputs and attributes, and shapes that do not fit. What cannot be told,
// as for a custom op, is no fault. It fails only if ctx ends.
func Check(ctx context.Context, g *graph.Graph) ([]tfrules.Fault, error) {
	c := checker{graph: g, forms: map[string]*form{}}
	meter := progress.Start(ctx, "Checking inputs and attributes", int64(g.NodeCount()))
	for body := range g.Bodies() {
		c.body, c.edges, c.nodeForms = body, c.edges[:0], c.nodeForms[:0]
		for i := range body.Nodes {
			c.checkAttrs(i)
			if err := meter.Tick(); err != nil {
				return nil, err
			}
		}
		for i := range body.Nodes {
			c.checkInputs(i)
		}
		c.checkReturns()
		c.checkNames()
		c.checkCycle()
		if err := c.checkShapes(ctx); err != nil {
			return nil, err
		}
	}
	return c.faults, nil
}

type checker struct {
	graph  *graph.Graph
	faults []tfrules.Fault
	forms  map[string]*form // by formKey
	key    []byte

	body      *graph.Body // that is being checked
	nodeForms []*form
	edges     []edge
	miswired  map[graph.NodeAt]bool // shapes say nothing of these nodes
}

func (c *checker) at(node int) graph.NodeAt { return graph.NodeAt{Body: c.body, Index: node} }

func (c *checker) report(node int, code tfrules.Code, problem, advice string) {
	if c.miswired == nil {
		c.miswired = map[graph.NodeAt]bool{}
	}
	c.faults, c.miswired[c.at(node)] = append(c.faults, tfrules.At(c.at(node), code, problem, advice)), true
}

func (c *checker) checkNames() {
	if c.body.HasUniqueNames() {
		return
	}
	for i := range c.body.Nodes {
		if first, _ := c.body.Index(c.body.Nodes[i].Name); first != i {
			c.report(i, tfrules.DuplicateNode, "More than one node has this name.", "Rename all but one, or export the graph again.")
		}
	}
}

func (c *checker) checkShapes(ctx context.Context) error {
	flat, err := inline.Whole(ctx, c.body)
	if err != nil {
		return err
	}
	table := infer.New(flat)
	conflicts, err := table.Conflicts(ctx)
	for _, conflict := range conflicts {
		c.report(conflict.Node, tfrules.ShapeConflict, conflict.Describe(c.body.Nodes[conflict.Node].Op), "Remove that attribute from the node, or export again.")
	}
	for _, mismatch := range table.Mismatches() {
		if !c.miswired[c.at(mismatch.Node)] {
			c.report(mismatch.Node, tfrules.ShapeConflict, mismatch.Problem, "The cause can be an earlier node, such as a changed input or constant. "+tfrules.ExportAgain)
		}
	}
	return err
}
