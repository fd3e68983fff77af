package graph

import (
	"cmp"
	"iter"
	"slices"
)

// NodeCount counts the nodes of the top level and of every function.
func (g *Graph) NodeCount() int {
	count := 0
	for body := range g.Bodies() {
		count += len(body.Nodes)
	}
	return count
}

// An OpCount says how many nodes have an op.
type OpCount struct {
	Op    string
	Count int
}

// OpCounts counts each node of each body once. The commonest op comes first.
func (g *Graph) OpCounts() []OpCount {
	return CountOps(func(yield func(*Node) bool) {
		for body := range g.Bodies() {
			for i := range body.Nodes {
				if node := &body.Nodes[i]; g.IsInFile(node) && !yield(node) {
					return
				}
			}
		}
	})
}

// CountOps is OpCounts for any nodes. It is for this module only.
func CountOps(nodes iter.Seq[*Node]) []OpCount {
	var counts []OpCount
	position := map[string]int{}
	for node := range nodes {
		at, seen := position[node.Op]
		if !seen {
			at, position[node.Op] = len(counts), len(counts)
			counts = append(counts, OpCount{Op: node.Op})
		}
		counts[at].Count++
	}
	slices.SortFunc(counts, func(a, b OpCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Op, b.Op)) })
	return counts
}
