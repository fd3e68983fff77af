package graph

import (
	"cmp"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// attrField is the map of attributes in both NodeDef and FunctionDef.
const attrField = wire.Bytes | 5

func decodeAttr(field *wire.Reader) Attr {
	attr := Attr{Present: true}
	for r := field.Nested(); r.Next(); {
		switch r.Tag {
		case wire.Bytes | 1:
			attr.Name = r.Text()
		case wire.Bytes | 2:
			attr.value = r.Message()
		}
	}
	return attr
}

// decodeAttrs sorts a map by name. Of entries with one name, the last counts.
func decodeAttrs(r wire.Reader, tag wire.Tag) []Attr {
	var attrs []Attr
	for r.Next() {
		if r.Tag == tag {
			attrs = append(attrs, decodeAttr(&r))
		}
	}
	slices.Reverse(attrs)
	slices.SortStableFunc(attrs, byName)
	return slices.CompactFunc(attrs, func(a, b Attr) bool { return a.Name == b.Name })
}

func byName(a, b Attr) int { return cmp.Compare(a.Name, b.Name) }

func findAttr(message wire.Message, name string) Attr {
	if value, found, sure := message.Lookup(attrField, name); sure {
		return Attr{Name: name, Present: found, value: value}
	}
	var err error // Attrs reports it
	found := Attr{Name: name}
	for r := message.Read(&err); r.Next(); {
		if r.Tag == attrField {
			if attr := decodeAttr(&r); attr.Name == name {
				found = attr
			}
		}
	}
	return found
}

// Attr returns the attribute as stored. SavedModels omit those that have their default
// value, which Graph.AttrOf fills in.
func (n *Node) Attr(name string) Attr { return findAttr(n.stored, name) }

// Attrs returns the stored attributes by name, and on damage those that came before it.
func (n *Node) Attrs() (attrs []Attr, err error) {
	attrs = decodeAttrs(n.stored.Read(&err), attrField)
	return attrs, err
}

// StoredShapes is the _output_shapes attribute, which may be stale. It is nil without one.
func (n *Node) StoredShapes() []tensor.Shape {
	attr := n.Attr("_output_shapes")
	if shapes := attr.Shapes(); shapes != nil || !attr.Present {
		return shapes
	}
	return []tensor.Shape{}
}

// AttrOf returns a node's attribute as stored, or else its default.
func (g *Graph) AttrOf(node *Node, name string) Attr {
	attr := node.Attr(name)
	if attr.Present {
		return attr
	}
	if def := g.Def(node.Op); def != nil {
		if declared := def.Attr(name); declared != nil && declared.Default != nil {
			attr = AttrFromBytes(name, declared.Default)
			attr.IsDefault = true
		}
	}
	return attr
}

// AttrsOf is Node.Attrs with the defaults filled in.
func (g *Graph) AttrsOf(node *Node) ([]Attr, error) {
	attrs, err := node.Attrs()
	def := g.Def(node.Op)
	if def == nil || err != nil {
		return attrs, err
	}
	stored := attrs
	for _, declared := range def.Attrs {
		attr := AttrFromBytes(declared.Name, declared.Default)
		if _, found := slices.BinarySearchFunc(stored, attr, byName); !found && attr.Present {
			attr.IsDefault = true
			attrs = append(attrs, attr)
		}
	}
	slices.SortFunc(attrs, byName)
	return attrs, nil
}

// Attr returns an attribute of the function itself, such as _input_shapes.
func (f *Function) Attr(name string) Attr { return findAttr(f.stored, name) }

// ArgumentAttrs returns the attributes of each of the function's arguments, by name.
func (f *Function) ArgumentAttrs() [][]Attr {
	var err error // a damaged entry only leaves its argument without attributes
	attrs := make([][]Attr, len(f.Signature.Inputs))
	for r := f.stored.Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|7 {
			if index := r.Int32At(1); index >= 0 && index < len(attrs) {
				attrs[index] = decodeAttrs(r.NestedAt(2), wire.Bytes|1)
			}
		}
	}
	return attrs
}
