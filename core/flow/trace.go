package flow

// Upstream marks, by position, the given nodes and all that feed them.
func (g *Graph) Upstream(nodes ...int) []bool {
	return g.trace(nodes, func(node int, visit func(int32)) {
		for _, edge := range g.Nodes[node].Inputs {
			visit(edge.From)
		}
	})
}

// Downstream marks, by position, the given nodes and all that they feed.
func (g *Graph) Downstream(nodes ...int) []bool {
	return g.trace(nodes, func(node int, visit func(int32)) {
		for _, user := range g.Users(node) {
			visit(user)
		}
	})
}

// Users lists in order the nodes that a node has edges to, once for each edge.
func (g *Graph) Users(node int) []int32 { return g.users()[node] }

func (g *Graph) trace(starts []int, neighbours func(node int, visit func(int32))) []bool {
	marked := make([]bool, len(g.Nodes))
	var pending []int32
	visit := func(node int32) {
		if !marked[node] {
			marked[node], pending = true, append(pending, node)
		}
	}
	for _, node := range starts {
		visit(int32(node))
	}
	for ; len(pending) > 0; pending = pending[1:] {
		neighbours(int(pending[0]), visit)
	}
	return marked
}

func (g *Graph) listUsers() [][]int32 {
	counts, total := make([]int, len(g.Nodes)), 0
	for i := range g.Nodes {
		for _, edge := range g.Nodes[i].Inputs {
			counts[edge.From]++
			total++
		}
	}
	users, room := make([][]int32, len(g.Nodes)), make([]int32, total)
	for i, count := range counts {
		users[i], room = room[:0:count], room[count:]
	}
	for i := range g.Nodes {
		for _, edge := range g.Nodes[i].Inputs {
			users[edge.From] = append(users[edge.From], int32(i))
		}
	}
	return users
}
