package freeze

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (c *composer) dtype(dtype tensor.DType) *message {
	return c.message().number(int(graph.AttrDType), int64(dtype))
}

func (c *composer) dtypes(dtypes []tensor.DType) *message {
	list := c.message()
	for _, dtype := range dtypes {
		list.number(int(graph.AttrDType), int64(dtype))
	}
	return c.message().nested(1, list)
}

func (c *composer) shapeProto(shape tensor.Shape) *message {
	m := c.message()
	if shape == nil {
		return m.number(3, 1)
	}
	for _, size := range shape {
		m.nested(2, c.message().number(1, size))
	}
	return m
}

func (c *composer) shapes(shapes []tensor.Shape) *message {
	list := c.message()
	for _, shape := range shapes {
		list.nested(int(graph.AttrShape), c.shapeProto(shape))
	}
	return c.message().nested(1, list)
}

// entry is an item of a map of attributes.
func (c *composer) entry(name string, value *message) *message {
	return c.message().text(1, name).nested(2, value)
}

func (c *composer) functions(refs []graph.FuncRef, isList bool) *message {
	const listField = 9
	m, field := c.message(), int(graph.AttrFunc)
	if isList {
		field = listField
	}
	for _, ref := range refs {
		named := c.message().text(1, ref.Name)
		for _, attr := range ref.Attrs {
			named.nested(2, c.entry(attr.Name, c.message().copy(attr.Stored())))
		}
		m.nested(field, named)
	}
	if isList {
		return c.message().nested(1, m)
	}
	return m
}

// tensorHeader starts a TensorProto.
func (c *composer) tensorHeader(dtype tensor.DType, shape tensor.Shape) *message {
	return c.message().number(1, int64(dtype)).nested(2, c.shapeProto(shape))
}
