package xla

import (
	"bytes"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Constant is a tensor of several values that a module stores.
type Constant struct {
	tensor.Tensor        // which reads them from the file
	Size          int64  // in bytes
	Digest        string // tells their bytes apart
}

// Constant is that of a node of the program. It is nil for a scalar, whose attribute "value" says all.
func (p *Program) Constant(body *graph.Body, node *graph.Node) *Constant {
	return p.constants[body.Qualified(node.Name)]
}

func (s *sheet) drawConstant(op *vhlo.Op, name string) {
	value := op.Attr("value")
	node, of := graphbuild.Node{Name: s.body.Name(name), Op: op.Name}, graphbuild.Type{}
	if value.Kind == vhlo.Tensor {
		of = typeOf(value.Type)
	}
	switch {
	case of.DType == tensor.Invalid:
		node.Op, node.Attrs = unreadConstantOp, []graphbuild.Attr{graphbuild.Text(UnreadAttr, s.digest)}
	case len(of.Shape) == 0:
		node.Attrs = []graphbuild.Attr{graphbuild.Constant("value", of, value.Data)}
	case value.IsSplat && value.Type.Len() != 1: // drawn as newer JAX writes it, since one repeated value is no weight
		scalar := graphbuild.Type{DType: of.DType, Shape: tensor.Shape{}}
		node.Attrs, node.Outputs = []graphbuild.Attr{graphbuild.Constant("value", scalar, value.Data)}, []graphbuild.Type{scalar}
		node = graphbuild.Node{
			Name: s.body.Name(scopeOf(name) + "broadcast_in_dim"), Op: "broadcast_in_dim", Inputs: []graphbuild.Input{{Tensor: s.body.Add(node)[0]}},
			Attrs: []graphbuild.Attr{graphbuild.Text("result", spellType(value.Type))},
		}
	default:
		s.constants[s.body.Function+"/"+node.Name] = s.constantOf(value, of)
		if node.Attrs = []graphbuild.Attr{graphbuild.Elsewhere("value", of)}; value.Type.Len() <= maxListed { // sizes may follow from it
			node.Attrs[0] = graphbuild.Constant("value", of, value.Data)
		}
	}
	s.add(node, op.Results)
}

// constantOf keeps nothing of the module's bytes, so that they can be freed.
func (d *drawing) constantOf(value *vhlo.Attr, of graphbuild.Type) *Constant {
	size := int64(len(value.Data))
	c := &Constant{tensor.Tensor{DType: of.DType, Shape: of.Shape, Data: io.NewSectionReader(d.stored, value.Offset, size)}, size, digestOf(value.Data)}
	if value.Offset == 0 {
		c.Data = bytes.NewReader(slices.Clone(value.Data))
	}
	return c
}
