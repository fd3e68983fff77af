package tflite

import (
	"fmt"
	"io"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/aligned"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// listWeights has every tensor whose buffer has bytes.
func (m *model) listWeights(shard *weights.Shard) (list []weights.Weight) {
	isTaken := map[int64]bool{}
	for v := range m.allValues() {
		if !v.isConstant() {
			continue
		}
		w := weights.Weight{
			Entry: weights.At(v.key, v.dtype, v.shape, shard, v.data.Offset, v.data.Size),
			Name:  v.title, Node: v.node, Quantization: v.scaling(), IsShared: isTaken[v.data.Offset],
		}
		if isTaken[v.data.Offset] = true; v.isOperand() || v.startsLoop {
			w.Role = weights.Graph
		}
		if v.sparsity != nil || v.dtype == tensor.String || perByte(v.dtype) > 1 {
			w.Storage = &weights.Storage{Open: v.open, IsEncoded: true}
		}
		list = append(list, w)
	}
	return list
}

// isOperand reports whether a constant is a shape, an axis or a lone number, and so no weight of a layer.
func (v *value) isOperand() bool {
	const few = 64
	size, isFixed := v.shape.Bytes(v.dtype)
	count, _ := v.shape.Elements()
	isIndex := v.dtype == tensor.Int32 || v.dtype == tensor.Int64 || v.dtype == tensor.Bool
	return isFixed && size == v.data.Size && v.quantization == nil && v.sparsity == nil && (isIndex && count <= few || len(v.shape) == 0)
}

// markLoopStarts tells a loop's state from the weights that it is given, which its body hands on unchanged.
func (m *model) markLoopStarts() {
	for g, op := range m.allOperators() {
		index, isSet := op.option("body_subgraph_index").(int64)
		if op.op != "WHILE" || !isSet || index < 0 || index >= int64(len(m.subgraphs)) {
			continue
		}
		body := m.subgraphs[index]
		for position, v := range g.values(op.inputs) {
			if position < min(len(body.inputs), len(body.outputs)) && body.inputs[position] != body.outputs[position] {
				v.startsLoop = true
			}
		}
	}
}

func perByte(dtype tensor.DType) int64 {
	switch dtype {
	case tensor.Int4, tensor.Uint4:
		return 2
	case tensor.Int2:
		return 4
	}
	return 1
}

// open reads a constant whose bytes are not simply its elements.
func (v *value) open(entry *weights.Entry) (tensor.Tensor, error) {
	part := entry.Parts[0]
	stored, values := io.NewSectionReader(part.Shard.Data, part.Offset, part.Size), tensor.Tensor{DType: v.dtype, Shape: v.shape}
	damaged := func(cause string) error {
		return fault.DamagedAt(part.Shard.Name, part.Offset, fmt.Sprintf("tensor %q is %s %s, but %s", v.key, v.dtype, v.shape, cause))
	}
	count, isCounted := v.shape.Elements()
	packing := perByte(v.dtype)
	switch {
	case !isCounted:
		return values, damaged("its sizes are impossible")
	case v.dtype == tensor.String:
		var err error
		values.Strings, err = tensor.OffsetStrings(stored, count, damaged("its offsets do not fit its bytes"))
		return values, err
	case v.dtype.Size() == 0:
		return values, nil
	case v.sparsity == nil && part.Size != (count+packing-1)/packing:
		return values, damaged("has " + plain.Count(part.Size, "byte"))
	case v.sparsity == nil:
		values.Data = unpacked{stored, packing, count}
		return values, nil
	case count > maxSparse:
		return values, &fault.Error{
			Kind: fault.TooLarge, File: part.Shard.Name, Problem: fmt.Sprintf("has the sparse tensor %q, which stands for more than %s", v.key, plain.Count(maxSparse, "value")),
		}
	}
	width := int64(v.dtype.Size())
	dense := &densified{stored: make([]byte, part.Size*packing), width: width, size: count * width}
	if err := tensor.ReadFull(unpacked{stored, packing, part.Size * packing}, dense.stored, 0); err != nil {
		return values, err
	}
	if dense.places = v.sparsity.places(v.shape, part.Size*packing/width); dense.places == nil {
		return values, damaged("its sparse indexes do not fit that")
	}
	values.Data = dense
	return values, nil
}

// unpacked gives each of the narrow integers in a byte, the lowest first, a byte of its own.
type unpacked struct {
	packed         io.ReaderAt
	perByte, count int64
}

func (u unpacked) ReadAt(data []byte, offset int64) (int, error) {
	return aligned.ReadAt(data, offset, u.count, 1, func(whole []byte, first int64) error {
		lead, bits := first%u.perByte, 8/u.perByte
		packed := make([]byte, (lead+int64(len(whole))+u.perByte-1)/u.perByte)
		err := tensor.ReadFull(u.packed, packed, first/u.perByte)
		for i := range whole {
			at := lead + int64(i)
			whole[i] = packed[at/u.perByte] >> (at % u.perByte * bits) & (1<<bits - 1)
		}
		return err
	})
}
