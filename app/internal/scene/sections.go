package scene

import (
	"math"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/picture"
)

const (
	maxChildren     = 400 // of a scope that is drawn whole
	smallestSection = 40  // on average
	maxLoosePorts   = 100 // that stay outside the sections
)

// cutLargeScopes cuts each scope with too many children into sections, and says whether there was one.
func (s *Scene) cutLargeScopes() (cut bool) {
	places := slices.Repeat([]int{-1}, len(s.graph.Nodes))
	for item := s.root(); item < len(s.parents); item++ {
		for len(s.scope(item).children) > maxChildren {
			s.cutScope(item, places)
			cut = true
		}
	}
	return cut
}

func (s *Scene) cutScope(parent int, places []int) {
	isPort := func(item int) bool { return s.isNode(item) && s.graph.Nodes[item].Kind != picture.Op }
	var kept []int
	children := slices.DeleteFunc(slices.Clone(s.scope(parent).children), isPort)
	if all := s.scope(parent).children; len(all)-len(children) > maxLoosePorts {
		children = all
	} else {
		kept = slices.DeleteFunc(all, func(item int) bool { return !isPort(item) })
	}

	children, spanning := s.lineUp(children, places)
	ends, titles := s.endsByWord(children)
	if ends == nil {
		ends = narrowestEnds(spanning)
	}
	start := 0
	for i, end := range ends {
		members := children[start:end:end]
		if start = end; len(members) == 1 {
			kept = append(kept, members[0])
			continue
		}
		first, _, _ := strings.Cut(s.titles[members[0]], " … ")
		last := s.titles[members[len(members)-1]]
		if _, after, isRange := strings.Cut(last, " … "); isRange {
			last = after
		}
		title := first + " … " + last
		if titles != nil {
			title = titles[i] + "_…"
		}
		kept = append(kept, s.addSection(parent, title, members))
	}
	s.scope(parent).children = kept
}

func (s *Scene) addSection(parent int, title string, members []int) int {
	item := s.addScope(parent, strings.TrimPrefix(s.scope(parent).name+"/"+title, "/"), title)
	section := s.scope(item)
	section.children, section.isSection = members, true
	// Until the nodes are numbered anew, the section's range is a copy at the end.
	section.first = len(s.nodes)
	for _, member := range members {
		s.parents[member] = item
		s.nodes = append(s.nodes, s.NodesOf(member)...)
	}
	section.end = len(s.nodes)
	return item
}

// lineUp sorts items with sources first, and counts how many of them feed across the gap before each.
// It borrows places, which holds -1 for every node.
func (s *Scene) lineUp(items, places []int) (sorted, spanning []int) {
	eachNode := func(visit func(place, node int)) {
		for place, item := range items {
			for _, node := range s.NodesOf(item) {
				visit(place, node)
			}
		}
	}
	sources := make([][]int, len(items))
	eachNode(func(place, node int) { places[node] = place })
	eachNode(func(place, node int) {
		for _, i := range s.incoming[node] {
			if e := &s.graph.Edges[i]; places[e.From] >= 0 && places[e.From] != place && !e.Back {
				sources[place] = append(sources[place], places[e.From])
			}
		}
	})
	eachNode(func(_, node int) { places[node] = -1 })

	order := sourcesFirst(len(items), func(v int) int { return len(sources[v]) }, func(v, i int) int { return sources[v][i] })
	lastReader := make([]int, len(items))
	for position, v := range order {
		sorted = append(sorted, items[v])
		for _, source := range sources[v] {
			lastReader[source] = position
		}
	}
	spanning = make([]int, len(items)+1)
	for position, v := range order {
		if lastReader[v] > position {
			spanning[position+1]++
			spanning[lastReader[v]+1]--
		}
		spanning[position+1] += spanning[position]
	}
	return sorted, spanning[:len(items)]
}

// endsByWord cuts where the first word of the titles changes, as from "block1a_add" to "block1b_conv".
// It returns nothing unless that gives a fair number of sections.
func (s *Scene) endsByWord(items []int) (ends []int, words []string) {
	const fewestSections, smallestAverage = 4, 5
	for i, item := range items {
		word, _, _ := strings.Cut(s.titles[item], "_")
		if i == 0 || word != words[len(words)-1] {
			ends, words = append(ends, 0), append(words, word)
		}
		ends[len(ends)-1] = i + 1
	}
	if len(ends) < fewestSections || len(ends) > min(len(items)/smallestAverage, maxChildren/2) {
		return nil, nil
	}
	return ends, words
}

// narrowestEnds cuts into sections of roughly equal size, at the gaps that the fewest edges span.
func narrowestEnds(spanning []int) (ends []int) {
	size := min(max(smallestSection, int(math.Sqrt(float64(len(spanning))))), maxChildren/2)
	for start := 0; len(spanning)-start > size*3/2; start = ends[len(ends)-1] {
		best := start + size
		for distance := 1; distance < size/2; distance++ {
			for _, end := range []int{start + size - distance, start + size + distance} {
				if spanning[end] < spanning[best] {
					best = end
				}
			}
		}
		ends = append(ends, best)
	}
	return append(ends, len(spanning))
}
