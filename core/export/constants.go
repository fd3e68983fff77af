package export

import (
	"github.com/tfloupe/tfloupe/core/graph"
)

// Constants lists the values of a graph's Const nodes, named "node" or "function/node".
func Constants(g *graph.Graph) (items []Item) {
	seen := map[string]bool{}
	for body := range g.Bodies() {
		for i := range body.Nodes {
			node := &body.Nodes[i]
			if node.Op != "Const" {
				continue
			}
			name := node.Name
			if body.Function != nil {
				name = body.FunctionName() + "/" + name
			}
			if constant := node.Attr("value").Constant(); !seen[name] {
				seen[name] = true
				items = append(items, Item{name, constant.DType, constant.Shape, constant.Tensor})
			}
		}
	}
	return items
}
