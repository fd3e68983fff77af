package freeze

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// Pruned is a graph without its training-only nodes.
type Pruned struct {
	Nodes []Node `json:"nodes"` // of the top level, in stored order

	graph *graph.Graph
}

// Prune does what TensorFlow's remove_training_nodes does, but leaves no input dangling.
// The named nodes and the outputs of all signatures stay.
func Prune(metaGraph *savedmodel.MetaGraph, protect []string) (*Pruned, error) {
	g := metaGraph.Graph
	ends, err := flow.Named(g, protect)
	if err != nil {
		return nil, err
	}
	for _, signature := range metaGraph.Signatures {
		ends = append(ends, flow.Ends(signature.Outputs)...)
	}
	protected := map[string]bool{}
	for _, end := range ends {
		protected[nodeOf(end.Tensor)] = true
	}
	nodes := make([]Node, len(g.Nodes))
	for i := range g.Nodes {
		stored := &g.Nodes[i]
		nodes[i] = Node{Name: stored.Name, Op: stored.Op, Inputs: append([]string{}, stored.Inputs...), stored: stored}
	}
	return &Pruned{prune(nodes, protected), g}, nil
}

// Write writes a GraphDef, with the library and versions of the original.
func (p *Pruned) Write(ctx context.Context, w io.Writer) error {
	var c composer
	m := c.message()
	for i := range p.Nodes {
		m.nested(nodeField, c.node(&p.Nodes[i]))
	}
	for _, stored := range p.graph.Stored() {
		m.copyFields(stored, func(field *wire.Reader) bool { return field.Tag != wire.Bytes|nodeField })
	}
	if c.err != nil {
		return c.err
	}
	return m.write(ctx, w)
}

// nodeOf is the node that an input names, at the top level or in a function.
func nodeOf(input string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(input, "^"), ":")
	return name
}

func isControl(input string) bool { return strings.HasPrefix(input, "^") }

// prune removes checks, and then the identities that nothing depends on for order or placement.
func prune(nodes []Node, protected map[string]bool) []Node {
	nodes = splice(nodes, func(n *Node) bool { return n.Op == "CheckNumerics" && !protected[n.Name] })
	pinned := map[string]bool{}
	for i := range nodes {
		for _, input := range nodes[i].Inputs {
			if isControl(input) {
				pinned[nodeOf(input)], pinned[nodes[i].Name] = true, true
			}
		}
		for _, name := range nodes[i].colocations() {
			pinned[name] = true
		}
	}
	nodes = splice(nodes, func(n *Node) bool {
		return (n.Op == "Identity" || n.Op == "StopGradient") && !protected[n.Name] && !pinned[n.Name]
	})
	dropLostColocations(nodes)
	return nodes
}

// splice removes the chosen nodes. Their consumers get their first inputs, and control inputs on them are dropped.
func splice(nodes []Node, removes func(*Node) bool) []Node {
	sources := map[string]string{}
	for i := range nodes {
		if n := &nodes[i]; len(n.Inputs) > 0 && !isControl(n.Inputs[0]) && removes(n) {
			sources[n.Name] = n.Inputs[0]
		}
	}
	if len(sources) == 0 {
		return nodes
	}
	followChains(nodes, sources)
	nodes = slices.DeleteFunc(nodes, func(n Node) bool { return sources[n.Name] != "" })
	for i := range nodes {
		kept := nodes[i].Inputs[:0]
		for _, input := range nodes[i].Inputs {
			if source := sources[nodeOf(input)]; source == "" {
				kept = append(kept, input)
			} else if !isControl(input) {
				kept = append(kept, source)
			}
		}
		nodes[i].Inputs = kept
	}
	return nodes
}

// followChains makes each source a node that stays. One node of a cycle has to.
func followChains(nodes []Node, sources map[string]string) {
	metFrom := make(map[string]int, len(sources))
	var chain []string
	for i := range nodes {
		name, end := nodes[i].Name, ""
		for chain = chain[:0]; sources[name] != "" && metFrom[name] == 0; name = nodeOf(end) {
			metFrom[name], chain, end = i+1, append(chain, name), sources[name]
		}
		if metFrom[name] == i+1 {
			delete(sources, name)
		} else if known := sources[name]; known != "" {
			end = known
		}
		for _, link := range chain {
			if sources[link] != "" {
				sources[link] = end
			}
		}
	}
}

// dropLostColocations unties nodes from those that are gone, since TensorFlow would refuse the graph.
func dropLostColocations(nodes []Node) {
	present := make(map[string]bool, len(nodes))
	for i := range nodes {
		present[nodes[i].Name] = true
	}
	for i := range nodes {
		if slices.ContainsFunc(nodes[i].colocations(), func(name string) bool { return !present[name] }) {
			nodes[i].remove("_class")
		}
	}
}
