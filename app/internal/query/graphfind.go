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

func (sh *sheet) spot(id int) Spot {
	if id == picture.None {
		return Spot{Source: sh.source, ID: id}
	}
	return Spot{Source: sh.source, ID: id, Reveal: sh.scene.Reveal(id)}
}

// LocateParams asks where a selection is drawn.
type LocateParams struct {
	Source   GraphSource
	Ref      Ref
	MayLeave bool // for another graph, if this one lacks it
}

// Locate finds a selection in the given graph; else in a body, in another signature's computation,
// and at last where it is stored.
var Locate = Define("locate", func(ctx context.Context, s *Scope, params LocateParams) (Spot, error) {
	sh, err := s.sheet(ctx, params.Source)
	if err != nil {
		return Spot{}, err
	}
	if spot, found := sh.find(params.Ref); found || !params.MayLeave {
		return spot, nil
	}
	source, err := s.homeOf(ctx, params.Source, params.Ref)
	if err != nil {
		return Spot{}, err
	}
	if sh, err = s.sheet(ctx, source); err != nil {
		return Spot{}, err
	}
	spot, _ := sh.find(params.Ref)
	return spot, nil
})

func (sh *sheet) find(ref Ref) (_ Spot, found bool) {
	id := picture.None
	switch ref.Kind {
	case KindScope:
		id = sh.scene.ScopeNamed(ref.Name)
	case KindSignature:
		return sh.spot(id), sh.signature != nil && sh.signature.Key == ref.Name
	case KindFunction:
		return sh.spot(id), sh.flow.Body.FunctionName() == ref.Name
	case KindNode:
		if at, isDrawn := sh.flow.Find(link.Place{Function: ref.In, Node: ref.Name}); isDrawn {
			spot := sh.spot(at.Node)
			spot.StandIn = !at.Exact
			return spot, true
		}
	case KindInput, KindOutput:
		for position := range slices.Backward(sh.flow.Nodes) {
			if sh.flow.Nodes[position].Kind != flow.Op && sh.nodeRef(position) == ref {
				id = position
			}
		}
	}
	return sh.spot(id), id != picture.None
}

// homeOf chooses a graph that shows what the current one lacks. For anything else it stays.
func (s *Scope) homeOf(ctx context.Context, current GraphSource, ref Ref) (GraphSource, error) {
	home := current.Outermost()
	if key, isOfSignature := ref.Signature(); isOfSignature && s.Meta.Signature(key) != nil {
		home.Stored, home.Function, home.Signature = false, "", key
		return home, nil
	}
	if ref.Kind == KindFunction && s.Meta.Graph.FunctionNamed(ref.Name) != nil {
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

// bodyWith extends source into the body that draws a node.
func (s *Scope) bodyWith(ctx context.Context, source GraphSource, place link.Place) (_ GraphSource, isDrawn bool, _ error) {
	g, err := s.outermostFlow(ctx, source)
	if err != nil {
		return source, false, err
	}
	location, err := g.Locate(ctx, place)
	if location == nil {
		return source, false, err
	}
	for _, step := range location.Steps {
		source = source.Into(step.Node, slices.Index(g.Bodies(step.Node), step.Body))
		if g, err = g.Open(ctx, step.Node, step.Body); err != nil {
			return source, false, err
		}
	}
	return source, true, nil
}

func (s *Scope) hits(sh *sheet, typed string) []scene.Hit {
	type key struct {
		source GraphSource
		typed  string
	}
	hits, _ := Latest(s, "graph hits", key{sh.source, typed}, func() ([]scene.Hit, error) { return sh.scene.Find(textindex.Words(typed)), nil })
	return hits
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

// Matches lists the page of matches that has the active one, in the order of the graph.
var Matches = Define("graph matches", func(ctx context.Context, s *Scope, params MatchParams) (Rows[Match], error) {
	const pageSize = 6
	sh, err := s.sheet(ctx, params.Source)
	if err != nil {
		return Rows[Match]{}, err
	}
	hits := s.hits(sh, params.Typed)
	total := max(len(hits), 1)
	active := (params.Active%total + total) % total
	return RowsIn(Window{active / pageSize * pageSize, pageSize}, len(hits), active, func(i int) Match {
		node := &sh.flow.Nodes[hits[i].Node]
		name := strings.TrimPrefix(node.Name, sh.scene.Outer()+"/")
		hit := Hit{sh.nodeRef(hits[i].Node), name, node.Op}
		if chip := hits[i].Chip; chip != picture.None {
			hit.Name, hit.Detail = sh.scene.Chips(hits[i].Node)[chip].Name, node.Op+" "+name
		} else if node.Kind != flow.Op {
			hit.Detail, hit.Name, _ = strings.Cut(node.Name, ":")
		}
		return Match{hit, sh.spot(hits[i].Node)}
	}), nil
})

// MatchesElsewhere counts the stored nodes that match, but have no place in the graph.
var MatchesElsewhere = Define("matches elsewhere", func(ctx context.Context, s *Scope, params MatchParams) (count int, _ error) {
	sh, err := s.sheet(ctx, params.Source)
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
		if _, isDrawn := sh.flow.Find(link.Place{Function: body.FunctionName(), Node: node.Name}); !isDrawn {
			count++
		}
	}
	return count, nil
})
