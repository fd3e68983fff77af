package layout

import (
	"math"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A spring keeps head at least gap beyond tail, and pulls the two together with its weight.
type spring struct{ tail, head, gap, weight int }

// The solver stops after this many steps, which keeps it linear. Its positions are valid at any
// time, and a scope of a few hundred boxes reaches the optimum well before.
const (
	stepsAtLeast   = 2_000_000
	stepsPerSpring = 100
)

// A simplex is the state of the network simplex method: a spanning tree of springs at their gap.
type simplex struct {
	springs  []spring
	touching adjacency // arc 2i is the tail of spring i, and 2i+1 its head
	position []int
	hanger   []int // the spring to each vertex's parent; -1 at the root
	pull     []int // how the cost changes as each vertex's subtree moves up by one
	size     []int // of each vertex's subtree
	subtree  []int
	inside   []bool
	steps    int
}

// relax positions the vertices at 0 or above, so that the weighted length of the springs is least.
// The springs must not form a cycle.
func relax(vertices int, springs []spring, meter *progress.Meter) ([]int, error) {
	s := newSimplex(vertices, springs)
	limit := stepsAtLeast + stepsPerSpring*len(springs)
	for cursor := 0; s.steps < limit; {
		var v int
		if v, cursor = s.nextMover(cursor); v < 0 {
			break
		}
		s.move(v)
		if err := meter.Tick(); err != nil {
			return nil, err
		}
	}
	return s.position[:vertices], nil
}

// newSimplex pushes every vertex as low as it can go, above a root that it adds.
func newSimplex(vertices int, springs []spring) *simplex {
	root, n := vertices, vertices+1
	s := &simplex{
		position: make([]int, n), hanger: make([]int, n), pull: make([]int, n),
		size: make([]int, n), inside: make([]bool, n),
	}
	waiting := make([]int, n)
	for v := range vertices {
		springs = append(springs, spring{tail: root, head: v})
		s.position[v] = math.MinInt
	}
	for _, sp := range springs {
		waiting[sp.head]++
		s.pull[sp.head] += sp.weight
		s.pull[sp.tail] -= sp.weight
	}
	s.springs = springs
	s.touching = newAdjacency(n, 2*len(springs), func(arc int) int { return s.end(int32(arc)) })
	s.hanger[root] = -1
	sorted := append(make([]int, 0, n), root)
	for i := 0; i < len(sorted); i++ {
		for _, arc := range s.touching.of(sorted[i]) {
			if arc%2 == 1 {
				continue
			}
			sp := springs[arc/2]
			if at := s.position[sp.tail] + sp.gap; at >= s.position[sp.head] {
				s.position[sp.head], s.hanger[sp.head] = at, int(arc/2)
			}
			if waiting[sp.head]--; waiting[sp.head] == 0 {
				sorted = append(sorted, sp.head)
			}
		}
	}
	for i := len(sorted) - 1; i > 0; i-- {
		v := sorted[i]
		s.size[v]++
		s.size[s.parent(v)] += s.size[v]
		s.pull[s.parent(v)] += s.pull[v]
	}
	return s
}

func (s *simplex) end(arc int32) int {
	if arc%2 == 0 {
		return s.springs[arc/2].tail
	}
	return s.springs[arc/2].head
}

func (s *simplex) parent(v int) int {
	sp := &s.springs[s.hanger[v]]
	return sp.tail + sp.head - v
}

// nextMover finds a vertex whose subtree gains by moving away from its parent, or -1.
// Of the next few it takes the smallest, which is the cheapest to move.
func (s *simplex) nextMover(cursor int) (best, nextCursor int) {
	const choices = 8
	vertices, found := len(s.position)-1, 0
	best = -1
	for i := 0; i < vertices && found < choices; i++ {
		if cursor++; cursor >= vertices {
			cursor = 0
		}
		pull := s.pull[cursor]
		if pull != 0 && (pull < 0) == (s.springs[s.hanger[cursor]].head == cursor) {
			found++
			if best < 0 || s.size[cursor] < s.size[best] {
				best = cursor
			}
		}
		s.steps += i & 1
	}
	return best, cursor
}

// move shifts v's subtree until another spring stops it, and hangs it from that spring.
func (s *simplex) move(v int) {
	s.collect(v)
	direction, blockingEnd := 1, int32(0)
	if s.pull[v] > 0 {
		direction, blockingEnd = -1, 1
	}
	slack, stop := math.MaxInt, int32(0)
	for _, u := range s.subtree {
		for _, arc := range s.touching.of(u) {
			if arc%2 != blockingEnd || s.inside[s.end(arc^1)] {
				continue
			}
			sp := &s.springs[arc/2]
			if free := s.position[sp.head] - s.position[sp.tail] - sp.gap; free < slack {
				slack, stop = free, arc
			}
		}
	}
	for _, u := range s.subtree {
		s.position[u] += direction * slack
		s.inside[u] = false
	}
	s.rehang(v, stop)
}

func (s *simplex) collect(v int) {
	s.subtree = append(s.subtree[:0], v)
	for i := 0; i < len(s.subtree); i++ {
		u := s.subtree[i]
		s.inside[u] = true
		arcs := s.touching.of(u)
		s.steps += len(arcs)
		for _, arc := range arcs {
			if other := s.end(arc ^ 1); s.hanger[other] == int(arc/2) {
				s.subtree = append(s.subtree, other)
			}
		}
	}
}

// rehang cuts v's subtree from its parent, and joins it to the tree by arc, which lies inside it.
func (s *simplex) rehang(v int, arc int32) {
	pull, size := s.pull[v], s.size[v]
	s.addAbove(v, -pull, -size)
	hanger, pullBelow, sizeBelow := int(arc/2), 0, 0
	for u := s.end(arc); ; {
		parent := s.parent(u)
		s.hanger[u], hanger = hanger, s.hanger[u]
		s.pull[u], pullBelow = pull-pullBelow, s.pull[u]
		s.size[u], sizeBelow = size-sizeBelow, s.size[u]
		if u == v {
			break
		}
		u = parent
	}
	s.addAbove(s.end(arc), pull, size)
}

func (s *simplex) addAbove(v, pull, size int) {
	for s.hanger[v] >= 0 {
		v = s.parent(v)
		s.pull[v] += pull
		s.size[v] += size
		s.steps++
	}
}
