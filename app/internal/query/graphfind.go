package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/scene"
	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/link"
)

// A Spot is where something is drawn.
type Spot struct {
	Source  GraphSource
	ID      int   // of its box, or picture.None
	Reveal  []int // the scopes around it
	StandIn bool  // it is not drawn itself, and the box is where its value comes from or goes
}

func (dg *diagram) spot(id int) Spot {
	if id == picture.None {
		return Spot{Source: dg.source, ID: id}
	}
	return Spot{Source: dg.source, ID: id, Reveal: dg.scene.Reveal(id)}
}

// LocateParams asks where a selection is drawn.
type LocateParams struct {
	Source   GraphSource
	Ref      Ref
	Likely   int  // the box to prefer, if several show it
	MayLeave bool // for another graph than this one and its bodies
}

// Locate finds a selection in the given graph; else in a body, in another signature's computation,
// and at last where it is stored.
var Locate = Define("locate", func(ctx context.Context, s *Scope, params LocateParams) (Spot, error) {
	dg, err := s.diagram(ctx, params.Source)
	if err != nil {
		return Spot{}, err
	}
	if id := params.Likely; id >= 0 && id < len(dg.flow.Nodes) && dg.nodeRef(id) == params.Ref {
		return dg.spot(id), nil
	}
	if spot, found := dg.find(params.Ref); found {
		return spot, nil
	}
	source := params.Source
	if params.MayLeave {
		source, err = s.homeOf(ctx, source, params.Ref)
	} else if params.Ref.Kind == KindNode && !source.Stored {
		source, _, err = s.bodyWith(ctx, source, link.Place{Function: params.Ref.In, Node: params.Ref.Name})
	}
	if err != nil {
		return Spot{}, err
	}
	if dg, err = s.diagram(ctx, source); err != nil {
		return Spot{}, err
	}
	spot, _ := dg.find(params.Ref)
	return spot, nil
})

func (dg *diagram) find(ref Ref) (_ Spot, found bool) {
	id := picture.None
	switch ref.Kind {
	case KindScope:
		id = dg.scene.ScopeNamed(ref.Name)
	case KindSignature:
		return dg.spot(id), dg.signature != nil && dg.signature.Key == ref.Name
	case KindFunction:
		return dg.spot(id), dg.flow.Body.FunctionName() == ref.Name
	case KindNode:
		if at, isDrawn := dg.flow.Find(link.Place{Function: ref.In, Node: ref.Name}); isDrawn {
			spot := dg.spot(at.Node)
			spot.StandIn = !at.Exact
			return spot, true
		}
	case KindInput, KindOutput:
		for position := range slices.Backward(dg.flow.Nodes) {
			if dg.flow.Nodes[position].Kind != flow.Op && dg.nodeRef(position) == ref {
				id = position
			}
		}
	}
	return dg.spot(id), id != picture.None
}

// homeOf chooses a graph that shows what the current one lacks. For anything else it stays.
func (s *Scope) homeOf(ctx context.Context, current GraphSource, ref Ref) (GraphSource, error) {
	home := current.Outermost()
	if key, isOfSignature := ref.Signature(); isOfSignature && s.Meta.Signature(key) != nil {
		home.Stored, home.Function, home.Signature = false, "", key
		return home, nil
	}
	if ref.Kind == KindFunction && s.function(ref.Name) != nil {
		home.Stored, home.Function = true, ref.Name
		return home, nil
	}
	if body, _ := s.Node(ref); body == nil {
		return current, nil
	}
	for _, source := range s.computations(ctx, home, ref) {
		if found, isDrawn, err := s.bodyWith(ctx, source, link.Place{Function: ref.In, Node: ref.Name}); isDrawn || err != nil {
			return found, err
		}
	}
	home.Stored, home.Function = true, ref.In
	return home, nil
}

// computations lists those to search for a node, the current one first. As stored, there are none.
func (s *Scope) computations(ctx context.Context, current GraphSource, ref Ref) []GraphSource {
	const maxSignatures = 4
	if current.Stored {
		return nil
	}
	sources := []GraphSource{current}
	for _, signature := range s.Meta.PublicSignatures() {
		if signature.Key != current.Signature && len(sources) < maxSignatures && s.runs(ctx, signature, ref) {
			sources = append(sources, GraphSource{Signature: signature.Key, Outputs: current.Outputs})
		}
	}
	return sources
}

// bodyWith leads from the outermost graph of source to the body that draws a node, if any does.
func (s *Scope) bodyWith(ctx context.Context, source GraphSource, place link.Place) (_ GraphSource, isDrawn bool, _ error) {
	g, err := s.outermostFlow(ctx, source)
	if err != nil {
		return source, false, err
	}
	location, err := g.Locate(ctx, place)
	if location == nil {
		return source, false, err
	}
	source = source.Outermost()
	for _, step := range location.Steps {
		source = source.Into(step.Node, slices.Index(g.Bodies(step.Node), step.Body))
		if g, err = g.Open(ctx, step.Node, step.Body); err != nil {
			return source, false, err
		}
	}
	return source, true, nil
}

// A found is a hit in one of the diagrams of a graph.
type found struct {
	scene.Hit
	in *diagram
}

// hits searches the outermost graph of source, and all its bodies.
func (s *Scope) hits(ctx context.Context, source GraphSource, typed string) ([]found, error) {
	type key struct {
		source GraphSource
		typed  string
	}
	return Latest(s, "graph hits", key{source.Outermost(), typed}, func() (hits []found, _ error) {
		all, err := s.searched(ctx, source)
		for _, dg := range all {
			for _, hit := range dg.scene.Find(textindex.Words(typed)) {
				hits = append(hits, found{hit, dg})
			}
		}
		return hits, err
	})
}

func (s *Scope) searched(ctx context.Context, source GraphSource) ([]*diagram, error) {
	outermost, err := s.diagram(ctx, source.Outermost())
	if err != nil {
		return nil, err
	}
	return outermost.withBodies(ctx)
}

// hitsIn lists what to highlight in a diagram: its own hits, and the nodes whose bodies have any.
func (s *Scope) hitsIn(ctx context.Context, dg *diagram, typed string) ([]scene.Hit, error) {
	if strings.TrimSpace(typed) == "" {
		return nil, nil
	}
	hits, err := s.hits(ctx, dg.source, typed)
	own := dg.scene.Find(textindex.Words(typed))
	for i, hit := range hits {
		if i > 0 && hit.in == hits[i-1].in {
			continue
		}
		if node := dg.nodeAround(hit.in); node != picture.None {
			own = append(own, scene.Hit{Node: node, Chip: picture.None})
		}
	}
	return own, err
}

// MatchParams asks for the matches around one of them.
type MatchParams struct {
	Source GraphSource
	Typed  string
	Active int // counts on from the first match past the last, and back
}

// A Match is a node or chip that the graph's search found.
type Match struct {
	Hit
	Spot
}

// Matches lists the page of matches that has the active one, in the order of the graph and then
// of its bodies. It starts with those of the given source.
var Matches = Define("graph matches", func(ctx context.Context, s *Scope, params MatchParams) (Rows[Match], error) {
	const pageSize = 6
	hits, err := s.hits(ctx, params.Source, params.Typed)
	first := max(0, slices.IndexFunc(hits, func(hit found) bool { return hit.in.source == params.Source }))
	total := max(len(hits), 1)
	active := (params.Active%total + total) % total
	return RowsIn(Window{active / pageSize * pageSize, pageSize}, len(hits), active, func(i int) Match { return hits[(first+i)%total].match() }), err
})

func (f found) match() Match {
	dg := f.in
	node := &dg.flow.Nodes[f.Node]
	name := strings.TrimPrefix(node.Name, dg.scene.Outer()+"/")
	hit := Hit{dg.nodeRef(f.Node), name, node.Op}
	if f.Chip != picture.None {
		hit.Name, hit.Detail = dg.scene.Chips(f.Node)[f.Chip].Name, node.Op+" "+name
	} else if node.Kind != flow.Op {
		hit.Detail, hit.Name, _ = strings.Cut(node.Name, ":")
	}
	if len(dg.crumbs) > 0 {
		hit.Detail += " in " + dg.crumbs[len(dg.crumbs)-1].Name
	}
	return Match{hit, dg.spot(f.Node)}
}

// MatchesElsewhere counts the stored nodes that match, but have no place in the graph or its bodies.
var MatchesElsewhere = Define("matches elsewhere", func(ctx context.Context, s *Scope, params MatchParams) (count int, _ error) {
	diagrams, err := s.searched(ctx, params.Source)
	if err != nil {
		return 0, err
	}
	index, err := s.nodeIndex(ctx)
	if err != nil {
		return 0, err
	}
	all := s.allNodes()
	for _, number := range index.Match(params.Typed) {
		body, node := all.at(int(number))
		if !slices.ContainsFunc(diagrams, func(dg *diagram) bool {
			_, isDrawn := dg.flow.Find(link.Place{Function: body.FunctionName(), Node: node.Name})
			return isDrawn
		}) {
			count++
		}
	}
	return count, nil
})
