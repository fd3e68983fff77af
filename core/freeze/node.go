package freeze

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// A Node is a node of the graph that is written.
type Node struct {
	Name   string   `json:"name"`
	Op     string   `json:"op"`
	Inputs []string `json:"inputs"`

	stored  *graph.Node // whose other fields it keeps; nil for a new node
	changes []change
	value   *value // of a Const, once it is known
	retyped bool   // so its stored full type no longer holds
}

// A change sets an attribute, or without a value removes it.
type change struct {
	name  string
	value *message
}

func (n *Node) set(name string, value *message) { n.changes = append(n.changes, change{name, value}) }

func (n *Node) remove(names ...string) {
	for _, name := range names {
		n.set(name, nil)
	}
}

func (n *Node) isChanged(attr string) bool {
	return slices.ContainsFunc(n.changes, func(c change) bool { return c.name == attr })
}

// colocations names the nodes that this one must share a device with.
func (n *Node) colocations() (names []string) {
	if n.stored == nil || n.isChanged("_class") {
		return nil
	}
	for _, text := range n.stored.Attr("_class").Texts() {
		if name, found := strings.CutPrefix(text, "loc:@"); found {
			names = append(names, name)
		}
	}
	return names
}

// node encodes a NodeDef. Whatever was not changed is copied byte for byte.
func (c *composer) node(n *Node) *message {
	const attrField, fullTypeField = 5, 7
	m := c.message()
	if s := n.stored; s != nil && len(n.changes) == 0 && n.Name == s.Name && n.Op == s.Op && slices.Equal(n.Inputs, s.Inputs) {
		return m.copy(s.Stored())
	}
	m.text(1, n.Name).text(2, n.Op)
	for _, input := range n.Inputs {
		m.text(3, input)
	}
	if n.stored != nil {
		m.copyFields(n.stored.Stored(), func(field *wire.Reader) bool {
			switch field.Tag {
			case wire.Bytes | 1, wire.Bytes | 2, wire.Bytes | 3:
				return false
			case wire.Bytes | attrField:
				return len(n.changes) == 0 || !n.isChanged(field.TextAt(1))
			}
			return !n.retyped || field.Tag != wire.Bytes|fullTypeField
		})
	}
	for _, change := range n.changes {
		if change.value != nil {
			m.nested(attrField, c.entry(change.name, change.value))
		}
	}
	return m
}
