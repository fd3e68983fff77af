package freeze

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A weight is a variable that has become a constant.
type weight struct {
	name  string
	dtype tensor.DType
	shape tensor.Shape
	isRef bool // it was a TF1 variable, which ops take by value unless they declare otherwise
}

// constant replaces a variable by its value in the checkpoint.
func (r *rewriter) constant(id int32, node *Node) error {
	var variable *link.Variable
	if r.flat.Nodes[id].Frame.Body.Function == nil {
		variable = r.links.ByNode(node.stored.Name)
	}
	switch {
	case r.checkpoint == nil:
		return r.refuse(id, "is a variable, and there is no checkpoint with its value")
	case variable == nil || variable.Key == "":
		return r.refuse(id, "is a variable that is not restored from the checkpoint")
	case r.checkpoint.Entry(variable.Key) == nil:
		return r.refuse(id, fmt.Sprintf("is restored from the key %q, which is not in the checkpoint", variable.Key))
	}
	values, part, err := r.valuesOf(variable)
	switch {
	case err != nil:
		return r.refuse(id, "is a variable whose value cannot be read: "+err.Error())
	case values.DType != variable.DType || !values.Shape.Fits(variable.Shape):
		return r.refuse(id, fmt.Sprintf("is %s %s, but the checkpoint has %s %s for %q", variable.DType, variable.Shape, values.DType, values.Shape, variable.Key))
	case values.Data == nil && values.Strings == nil:
		return r.refuse(id, "is a variable of type "+values.DType.String()+", which a constant cannot hold")
	}
	size, _ := values.Shape.Bytes(values.DType)
	if values.Strings != nil {
		size = r.checkpoint.Entry(variable.Key).Size
	}
	if size > r.largest.size {
		r.largest.node, r.largest.size = variable.Node, size
	}
	if size > maxSize {
		return r.tooLarge(size)
	}
	r.weights[inline.Input{Node: id}] = &weight{variable.Name, values.DType, values.Shape, node.Op != "VarHandleOp"}
	node.Op, node.stored, node.changes = "Const", nil, nil

	if values.Strings == nil {
		r.setContents(node, &value{dtype: values.DType, shape: values.Shape, run: run{size, values.Data, r.checksum(id, variable.Key, part)}})
		return nil
	}
	const stringField = 8
	encoded := r.tensorHeader(values.DType, values.Shape)
	err = values.EachString(values.Len(), func(_ int64, text string) error {
		encoded.text(stringField, text)
		return r.ctx.Err()
	})
	r.setValue(node, values.DType, encoded)
	return err
}

// valuesOf opens a variable's values, and names their part of the checkpoint if they are exactly one.
func (r *rewriter) valuesOf(variable *link.Variable) (tensor.Tensor, *checkpoint.Part, error) {
	entry, slice := r.checkpoint.Entry(variable.Key), variable.Slice
	if slice != nil && !slice.Whole.Equal(entry.Shape) {
		return tensor.Tensor{}, nil, fmt.Errorf("it is part of a tensor of shape %s, but %q has shape %s", slice.Whole, variable.Key, entry.Shape)
	}
	for i := range entry.Parts {
		part := &entry.Parts[i]
		if slice == nil && part.Start == nil || slice != nil && slices.Equal(part.Start, slice.Start) && part.Shape.Equal(slice.Shape) {
			values, err := r.checkpoint.PartTensor(entry, part)
			return values, part, err
		}
	}
	values, err := r.checkpoint.Tensor(variable.Key)
	if err != nil || slice == nil {
		return values, nil, err
	}
	box := tensor.Whole(slice.Shape)
	for axis := range box {
		box[axis].Start = slice.Start[axis]
	}
	values, err = values.Slice(box)
	return values, nil, err
}

// checksum verifies a part as it is copied, since damage would be invisible in the frozen graph.
func (r *rewriter) checksum(id int32, key string, part *checkpoint.Part) func() func([]byte, int64) error {
	if part == nil || r.checkpoint.Version != 2 || r.checkpoint.BigEndian {
		return nil
	}
	damaged := r.refuse(id, fmt.Sprintf("is restored from %q, whose checksum is wrong; copy or save the checkpoint again", key))
	return func() func([]byte, int64) error {
		var crc uint32
		return func(chunk []byte, offset int64) error {
			if crc = crc32.Update(crc, table.Castagnoli, chunk); offset+int64(len(chunk)) == part.Size && table.Mask(crc) != part.CRC {
				return damaged
			}
			return nil
		}
	}
}
