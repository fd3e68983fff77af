// Package ops knows TensorFlow's ops: their arguments, their attributes and the releases that have them.
package ops

import (
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Def declares an op, or the signature of a library function.
type Def struct {
	Name            string
	Inputs, Outputs []Arg
	Attrs           []AttrDef
	Stateful        bool
	DeprecatedFrom  int // the graph version from which it is refused; 0 if none
}

// An Arg is a named input or output, which is one tensor or a list of them.
type Arg struct {
	Name         string
	DType        tensor.DType // Invalid if an attribute gives the type
	TypeAttr     string       // the attribute that holds its type
	NumberAttr   string       // the attribute that holds the length of a list of one type
	TypeListAttr string       // the attribute that holds the types of a mixed list
	IsRef        bool
	HandleShapes []tensor.Shape // of what a resource argument points to, if that is recorded
}

// An AttrDef declares an attribute.
type AttrDef struct {
	Name    string
	Type    string // such as "int" or "list(shape)"
	Default []byte // a serialized AttrValue; nil if the attribute is required
	Allowed []byte // a serialized AttrValue that lists the legal values; nil if any is legal
}

// Attr returns the declaration of the named attribute, or nil.
func (d *Def) Attr(name string) *AttrDef {
	for i := range d.Attrs {
		if d.Attrs[i].Name == name {
			return &d.Attrs[i]
		}
	}
	return nil
}

// DecodeDef reads an OpDef. It is for this module only.
func DecodeDef(r wire.Reader) Def {
	var def Def
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			def.Name = r.Text()
		case wire.Bytes | 2:
			def.Inputs = append(def.Inputs, decodeArg(r.Nested()))
		case wire.Bytes | 3:
			def.Outputs = append(def.Outputs, decodeArg(r.Nested()))
		case wire.Bytes | 4:
			def.Attrs = append(def.Attrs, decodeAttrDef(r.Nested()))
		case wire.Bytes | 8:
			for deprecation := r.Nested(); deprecation.Next(); {
				if deprecation.Tag == wire.Varint|1 {
					def.DeprecatedFrom = deprecation.Int32()
				}
			}
		case wire.Varint | 17:
			def.Stateful = r.Bool()
		}
	}
	return def
}

func decodeArg(r wire.Reader) Arg {
	var arg Arg
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			arg.Name = r.Text()
		case wire.Varint | 3:
			arg.DType = tensor.DType(r.Int32())
		case wire.Bytes | 4:
			arg.TypeAttr = r.Text()
		case wire.Bytes | 5:
			arg.NumberAttr = r.Text()
		case wire.Bytes | 6:
			arg.TypeListAttr = r.Text()
		case wire.Bytes | 7:
			arg.HandleShapes = append(arg.HandleShapes, decodeHandleShape(r.Nested()))
		case wire.Varint | 16:
			arg.IsRef = r.Bool()
		}
	}
	return arg
}

func decodeHandleShape(r wire.Reader) (shape tensor.Shape) {
	for r.Next() {
		if r.Tag == wire.Bytes|2 {
			shape = tensor.DecodeShape(r.Nested())
		}
	}
	return shape
}

func decodeAttrDef(r wire.Reader) AttrDef {
	var attr AttrDef
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			attr.Name = r.Text()
		case wire.Bytes | 2:
			attr.Type = r.Text()
		case wire.Bytes | 3:
			attr.Default = r.Bytes()
		case wire.Bytes | 7:
			attr.Allowed = r.Bytes()
		}
	}
	return attr
}
