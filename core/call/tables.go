package call

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
)

const tablesRemark = "Lookup tables are empty until these nodes have run"

// tableFillers names the nodes that fill the tables which the outputs need. A SavedModel's loader runs them itself.
func (p *plan) tableFillers() (names []string) {
	g := p.meta.Graph
	fills := func(node graph.Node) bool {
		return strings.HasPrefix(node.Op, "InitializeTable") || strings.HasPrefix(node.Op, "LookupTableImport")
	}
	for table := range p.reach.Nodes(graph.Needed) {
		if p.model.Format == core.SavedModel || table.Body != &g.Body {
			break
		}
		if unversioned(table.Node().Op) != "HashTable" {
			continue
		}
		for _, use := range g.Uses(table.Index) {
			user := &g.Nodes[use.Node]
			if callee := inline.Callee(g, user); fills(*user) || callee != nil && slices.ContainsFunc(callee.Nodes, fills) {
				names = append(names, user.Name)
				break
			}
		}
	}
	return names
}
