package check

import (
	"context"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/parse"
)

// faultGroups gathers the faults of all meta graphs by code and subject. The first of a group speaks for it.
type faultGroups map[[2]string]*faultGroup

type faultGroup struct {
	tfrules.Fault
	nodes tally
}

func (groups faultGroups) add(metaGraph int, faults ...tfrules.Fault) {
	for _, found := range faults {
		group := entry(groups, [2]string{string(found.Code), found.Subject})
		if group.Code == "" {
			group.Fault = found
		}
		for _, node := range found.Nodes {
			site := siteOf(metaGraph, node.Body, node.Index)
			if sites := group.nodes.sites; len(sites) == 0 || sites[len(sites)-1] != site {
				group.nodes.add(site)
			}
		}
	}
}

func (c *Checker) addFaults(groups faultGroups) {
	for _, group := range groups {
		c.add(newFinding(Code(group.Code), group.Subject, group.Problem, group.Advice).at(&group.nodes))
	}
}

// checkProtobuf reads the parts of the graph's file that opening it skipped.
func (c *Checker) checkProtobuf(ctx context.Context) error {
	root, isProtobuf := map[core.Format]parse.Root{core.SavedModel: parse.SavedModel, core.MetaGraph: parse.MetaGraph, core.GraphDef: parse.GraphDef}[c.model.Format]
	if !isProtobuf || c.model.IsText {
		return nil
	}
	for _, metaGraph := range c.model.MetaGraphs {
		if stored := metaGraph.Graph.Stored(); len(stored) > 0 {
			if err := parse.Check(ctx, stored[0].Outermost(), root); err != nil && ctx.Err() == nil {
				c.addProblem(fault.From(stored[0].File(), err))
			}
			break
		}
	}
	return ctx.Err()
}
