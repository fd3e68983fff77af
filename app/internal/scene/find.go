package scene

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
)

// A Hit is a node, or a chip on it, that matches a search.
type Hit struct {
	Node int
	Chip int // or picture.None
}

// Find lists the nodes whose name or op holds all the words, and the chips whose name does, from
// the graph's inputs to its outputs. The words must be in lower case, and match in any.
func (s *Scene) Find(words []string) []Hit {
	if len(words) == 0 {
		return nil
	}
	if s.folded == nil {
		s.eachTarget(func(hit Hit) {
			node := &s.graph.Nodes[hit.Node]
			if hit.Chip == picture.None {
				s.folded = append(s.folded, strings.ToLower(node.Name+"\n"+node.Op))
			} else {
				s.folded = append(s.folded, strings.ToLower(node.Chips[hit.Chip].Name))
			}
		})
	}
	var hits []Hit
	next := 0
	s.eachTarget(func(hit Hit) {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s.folded[next], word) }) {
			hits = append(hits, hit)
		}
		next++
	})
	return hits
}

func (s *Scene) eachTarget(visit func(Hit)) {
	for _, node := range s.nodes {
		visit(Hit{node, picture.None})
		for chip := range s.graph.Nodes[node].Chips {
			visit(Hit{node, chip})
		}
	}
}

// Trace marks the nodes of some items, and all that feed them (Up) or that they feed (Down), which it counts.
func (s *Scene) Trace(direction picture.Direction, items ...int) (traced []bool, reached int) {
	edges, far := s.incoming, func(e *Edge) int { return e.From }
	if direction == picture.Down {
		edges, far = edgesBy(s.graph, far), func(e *Edge) int { return e.To }
	}
	traced = make([]bool, len(s.graph.Nodes))
	var queue []int
	for _, item := range items {
		queue = append(queue, s.NodesOf(item)...)
	}
	starts := len(queue)
	for _, node := range queue {
		traced[node] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, edge := range edges[queue[i]] {
			if node := far(&s.graph.Edges[edge]); !traced[node] {
				traced[node], queue = true, append(queue, node)
			}
		}
	}
	return traced, len(queue) - starts
}
