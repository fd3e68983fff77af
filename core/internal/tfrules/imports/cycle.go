package imports

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/tfrules"
)

// An edge joins two nodes of one body, by their indexes.
type edge struct{ from, to int32 }

// addEdge leaves out the way back of a TF1 loop, the only cycle that TensorFlow allows.
func (c *checker) addEdge(from, to int) {
	if op := c.body.Nodes[from].Op; op != "NextIteration" && op != "RefNextIteration" {
		c.edges = append(c.edges, edge{int32(from), int32(to)})
	}
}

// checkCycle reports one cycle of the body, if it has any.
func (c *checker) checkCycle() {
	cycle := findCycle(len(c.body.Nodes), c.edges)
	if cycle == nil {
		return
	}
	found := tfrules.At(c.at(int(cycle[0])), tfrules.Cycle, "This node depends on its own result.", tfrules.ExportAgain)
	for _, index := range cycle[1:] {
		found.Nodes = append(found.Nodes, c.at(int(index)))
	}
	c.faults = append(c.faults, found)
}

// findCycle returns the nodes of a cycle in stored order, or nil. The edges must ascend by their consumer.
func findCycle(nodes int, edges []edge) []int32 {
	if !slices.ContainsFunc(edges, func(e edge) bool { return e.from >= e.to }) {
		return nil
	}
	const unseen, onPath, cleared = 0, 1, 2
	state, next := make([]byte, nodes), make([]int, nodes) // next is the first of a node's edges not yet followed
	for i, e := range slices.Backward(edges) {
		next[e.to] = i
	}
	var path []int32
	for root := range int32(nodes) {
		for path = append(path, root); len(path) > 0; {
			node := path[len(path)-1]
			if next[node] == len(edges) || edges[next[node]].to != node {
				state[node], path = cleared, path[:len(path)-1]
				continue
			}
			from := edges[next[node]].from
			state[node] = onPath
			next[node]++
			switch state[from] {
			case unseen:
				path = append(path, from)
			case onPath:
				return slices.Sorted(slices.Values(path[slices.Index(path, from):]))
			}
		}
	}
	return nil
}
