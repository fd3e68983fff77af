package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/scene"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A diagram is a graph that is ready to be drawn, with those of its bodies that have been looked into.
type diagram struct {
	source    GraphSource
	flow      *flow.Graph
	scene     *scene.Scene
	signature *savedmodel.Signature // that its ports belong to, or nil

	parent *diagram   // nil for the outermost
	caller int        // the parent's node that runs it
	call   graph.Call // by which it does
	cost   *counted   // once it is shaded
	crumbs []Crumb
	bodies map[[2]int]*diagram // by node, and position among its bodies
}

func (s *Scope) diagram(ctx context.Context, source GraphSource) (*diagram, error) {
	dg, err := Latest(s, "diagram", source.Outermost(), func() (*diagram, error) { return s.outermostDiagram(ctx, source.Outermost()) })
	for _, step := range strings.Split(source.Bodies, "/")[1:] {
		if err != nil {
			break
		}
		var node, body int
		_, err = fmt.Sscanf(step, "%d.%d", &node, &body)
		if err != nil || min(node, body) < 0 || node >= len(dg.flow.Nodes) || body >= len(dg.flow.Bodies(node)) {
			return nil, errors.New("the address names a body that this graph does not have")
		}
		dg, err = dg.body(ctx, node, body)
	}
	return dg, err
}

func (s *Scope) outermostDiagram(ctx context.Context, source GraphSource) (_ *diagram, err error) {
	dg := &diagram{source: source}
	if dg.flow, err = s.outermostFlow(ctx, source); err != nil {
		return nil, err
	}
	if source.Shapes != "" && !source.Stored {
		dg.flow = sized(dg.flow, source)
	}
	drawn := scene.FromFlow(dg.flow)
	if !source.Stored {
		dg.signature = s.Meta.Signature(source.Signature)
		_, inner := flow.SplitOutputs(s.Meta.Graph, source.Marked())
		for _, name := range inner {
			marked, err := dg.flow.Inner(name)
			if err != nil {
				return nil, err
			}
			node := &drawn.Nodes[marked.Node]
			node.Chips = append(node.Chips, scene.Chip{Kind: picture.Remark, Name: "marked as output"})
		}
	}
	dg.scene, err = scene.New(ctx, drawn)
	return dg, err
}

func (dg *diagram) body(ctx context.Context, node, position int) (_ *diagram, err error) {
	if known := dg.bodies[[2]int{node, position}]; known != nil {
		return known, nil
	}
	call, name := dg.flow.Bodies(node)[position], dg.flow.Nodes[node].Name
	inner := &diagram{source: dg.source.Into(node, position), parent: dg, caller: node, call: call}
	name = name[strings.LastIndexByte(name, '/')+1:] + " " + scene.BodyName(call)
	inner.crumbs = append(slices.Clip(dg.crumbs), Crumb{name, inner.source.Bodies, node, dg.nodeRef(node)})
	if inner.flow, err = dg.flow.Open(ctx, node, call); err != nil {
		return nil, err
	}
	if inner.scene, err = scene.New(ctx, scene.FromFlow(inner.flow)); err != nil {
		return nil, err
	}
	if dg.bodies == nil {
		dg.bodies = map[[2]int]*diagram{}
	}
	dg.bodies[[2]int{node, position}] = inner
	return inner, nil
}

// withBodies lists the diagram and those below it, nearest first, with each function once.
func (dg *diagram) withBodies(ctx context.Context) ([]*diagram, error) {
	all, seen := []*diagram{dg}, map[string]bool{dg.flow.Body.FunctionName(): true}
	for i := 0; i < len(all); i++ {
		for node := range all[i].flow.Nodes {
			for position, call := range all[i].flow.Bodies(node) {
				if seen[call.Function] {
					continue
				}
				inner, err := all[i].body(ctx, node, position)
				if err != nil {
					return nil, err
				}
				all, seen[call.Function] = append(all, inner), true
			}
		}
	}
	return all, nil
}

// nodeAround is the diagram's own node inside which another diagram lies, or picture.None.
func (dg *diagram) nodeAround(inner *diagram) int {
	for ; inner != nil; inner = inner.parent {
		if inner.parent == dg {
			return inner.caller
		}
	}
	return picture.None
}

func (dg *diagram) ports(kind flow.Kind) (ports []int) {
	for position := range dg.flow.Nodes {
		if dg.flow.Nodes[position].Kind == kind {
			ports = append(ports, position)
		}
	}
	return ports
}

// traced marks what a trace reaches in this diagram, when it starts at an item of another or the same one.
// It crosses a node with bodies as a whole: by any port of a body that it reaches, and into all of them.
func (dg *diagram) traced(start *diagram, trace Trace) (marks []bool, count int) {
	entry, exit := flow.Output, flow.Input
	if trace.Direction == picture.Down {
		entry, exit = exit, entry
	}
	marks, count = start.scene.Trace(trace.Direction, trace.ID)
	at, left := start, picture.None
	for at != dg && at.nodeAround(dg) == picture.None {
		if !slices.ContainsFunc(at.ports(exit), func(port int) bool { return marks[port] }) {
			return nil, 0
		}
		at, left = at.parent, at.caller
		marks, count = at.scene.Trace(trace.Direction, left)
	}
	if at == dg {
		return marks, count
	}
	if around := at.nodeAround(dg); !marks[around] || around == left {
		return nil, 0
	}
	ports := dg.ports(entry)
	marks, count = dg.scene.Trace(trace.Direction, ports...)
	return marks, count + len(ports)
}
