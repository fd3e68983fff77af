package query

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A Hit is one result of a search.
type Hit struct {
	Ref          Ref
	Name, Detail string
}

// A HitGroup is the best hits of one kind.
type HitGroup struct {
	Title string
	Tab   string // that lists them all
	Hits  []Hit
	Total int
}

// A Searchable is one kind of thing that the search finds.
type Searchable struct {
	Title, Tab string
	Order      int
	// List returns the index of the items, and what an item looks like as a hit. It is called
	// once for each meta graph, and may return a nil index.
	List func(context.Context, *Scope) (*textindex.Index, func(item int) Hit, error)
}

var searchables = []Searchable{
	{"Signatures", "signatures", 10, listPorts},
	{"Nodes", "nodes", 20, listNodes},
	{"Functions", "", 30, listFunctions},
}

// AddSearchable makes the search find one more kind of thing.
func AddSearchable(searchable Searchable) {
	searchables = append(searchables, searchable)
	slices.SortStableFunc(searchables, func(a, b Searchable) int { return a.Order - b.Order })
}

const hitsPerGroup = 6

// Search finds everything that has all the typed words in its name.
var Search = Define("search", func(ctx context.Context, s *Scope, typed string) ([]HitGroup, error) {
	type listing struct {
		index *textindex.Index
		hit   func(int) Hit
	}
	var groups []HitGroup
	for _, searchable := range searchables {
		list, err := Once(s, "search "+searchable.Title, func() (list listing, err error) {
			list.index, list.hit, err = searchable.List(ctx, s)
			return list, err
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// An empty search only builds the indexes, and what cannot be read has no hits.
		if err != nil || list.index == nil || strings.TrimSpace(typed) == "" {
			continue
		}
		best, total := list.index.Best(typed, hitsPerGroup)
		group := HitGroup{Title: searchable.Title, Tab: searchable.Tab, Total: total}
		for _, item := range best {
			group.Hits = append(group.Hits, list.hit(int(item)))
		}
		if total > 0 {
			groups = append(groups, group)
		}
	}
	return groups, nil
})

func listPorts(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	if s.Meta == nil {
		return nil, nil, nil
	}
	var hits []Hit
	addPorts := func(kind Kind, signature string, ports []savedmodel.Port) {
		for _, port := range ports {
			hits = append(hits, Hit{Ref{kind, port.Key, signature}, port.Key, strings.Join(port.Tensors(), ", ")})
		}
	}
	for _, signature := range s.Meta.Signatures {
		hits = append(hits, Hit{SignatureRef(signature.Key), signature.Key, signature.Method})
		if !signature.IsInternal() {
			addPorts(KindInput, signature.Key, signature.Inputs)
			addPorts(KindOutput, signature.Key, signature.Outputs)
		}
	}
	index, err := textindex.New(ctx, len(hits), func(i int, to []string) []string { return append(to, hits[i].Name, hits[i].Detail) })
	return index, func(i int) Hit {
		hit := hits[i]
		if hit.Ref.Kind != KindSignature {
			hit.Detail = string(hit.Ref.Kind) + " of " + hit.Ref.In + ", " + hit.Detail
		}
		return hit
	}, err
}

func listNodes(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	all := s.allNodes()
	index, err := s.nodeIndex(ctx)
	if err == nil && s.Meta != nil && len(s.Meta.PublicSignatures()) > 0 {
		index.Preferred, err = s.computingNodes(ctx, s.Meta.PublicSignatures()[0])
	}
	return index, func(i int) Hit {
		body, node := all.at(i)
		hit := Hit{NodeRef(body.FunctionName(), node.Name), node.Name, node.Op}
		if body.Function != nil {
			hit.Detail += " in " + body.Function.Name
		}
		return hit
	}, err
}

// computingNodes marks the nodes that do a signature's work, unlike savers and reads.
func (s *Scope) computingNodes(ctx context.Context, signature *savedmodel.Signature) (marks []bool, err error) {
	reach, err := s.reachOf(ctx, signature)
	if err != nil {
		return nil, err
	}
	for _, body := range s.allNodes().bodies {
		for i := range body.Nodes {
			need, op := reach.Of(hostOr(graph.NodeAt{Body: body, Index: i})), body.Nodes[i].Op
			marks = append(marks, (need == graph.Needed || need == graph.Fed) && !slices.Contains([]graph.Role{graph.Reads, graph.Holds, graph.Passes, graph.Variable}, body.Graph().Role(op)))
		}
	}
	return marks, nil
}

func listFunctions(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	var functions []*graph.Function
	for _, body := range s.allNodes().bodies {
		if body.Function != nil {
			functions = append(functions, body.Function)
		}
	}
	index, err := textindex.New(ctx, len(functions), func(i int, to []string) []string { return append(to, functions[i].Name) })
	return index, func(i int) Hit {
		return Hit{FunctionRef(functions[i].Name), functions[i].Name, plain.Count(len(functions[i].Nodes), "node")}
	}, err
}
