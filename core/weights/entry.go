package weights

import (
	"fmt"
	"io"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An Entry says where one tensor is stored.
type Entry struct {
	Key   string
	DType tensor.DType
	Shape tensor.Shape
	Size  int64  // bytes of data, in all parts together
	Parts []Part // one, unless it is stored as slices, or has no range of its own
}

// A Part is a range of a shard that holds a tensor or a slice of it.
// In a V1 checkpoint the range is the table block that it lies in, and there is no CRC.
type Part struct {
	Shard        *Shard
	Offset, Size int64
	CRC          uint32       // masked CRC-32C, where the format has one
	Start        []int64      // of the slice on each axis; nil for a whole tensor
	Shape        tensor.Shape // of the slice
}

// A Shard is a file of tensor data.
type Shard struct {
	Name    string
	Size    int64
	Data    io.ReaderAt  // nil if the file could not be opened
	Problem *fault.Error // why not
	ZipCRC  *uint32      // of all its bytes, if it is read in place inside a zip
}

// At is the entry of a tensor that is one range of a shard.
func At(key string, dtype tensor.DType, shape tensor.Shape, shard *Shard, offset, size int64) *Entry {
	return &Entry{key, dtype, shape, size, []Part{{Shard: shard, Offset: offset, Size: size, Shape: shape}}}
}

// ShardProblem words the error of opening a shard.
func ShardProblem(name string, err error) *fault.Error {
	problem := fault.From(name, err)
	if problem.Kind == fault.Missing && problem.Advice == "" {
		problem.Problem, problem.Advice = "is missing", "The index lists the keys; put this data file beside it to see their values."
	}
	return problem
}

// IsCutOff reports whether the part lies past the end of its shard, which is there.
func (p *Part) IsCutOff() bool {
	return p.Shard.Data != nil && p.Size > 0 && (p.Offset > p.Shard.Size || p.Size > p.Shard.Size-p.Offset)
}

// Problem says why the part's bytes are not there, or is nil.
func (p *Part) Problem() *fault.Error {
	if p.IsCutOff() {
		return fault.CutOff(p.Shard.Name, p.Shard.Size, uint64(p.Offset)+uint64(p.Size))
	}
	return p.Shard.Problem
}

// Problem is that of the first part that has one, or nil.
func (e *Entry) Problem() error {
	for i := range e.Parts {
		if problem := e.Parts[i].Problem(); problem != nil {
			return problem
		}
	}
	return nil
}

// RawTensor reads a part as little-endian elements. It fails if its size does not fit its shape.
func (e *Entry) RawTensor(part *Part) (tensor.Tensor, error) {
	values := tensor.Tensor{DType: e.DType, Shape: part.Shape}
	if problem := part.Problem(); problem != nil {
		return values, problem
	}
	if e.DType.Class() == tensor.ClassOpaque {
		return values, nil
	}
	if size, ok := part.Shape.Bytes(e.DType); !ok || size != part.Size {
		return values, &fault.Error{
			Kind: fault.Damaged, File: part.Shard.Name, Advice: "Copy or save it again.",
			Problem: fmt.Sprintf("is damaged: tensor %q is %s %s, which does not match its %d bytes", e.Key, e.DType, part.Shape, part.Size),
		}
	}
	values.Data = io.NewSectionReader(part.Shard.Data, part.Offset, part.Size)
	return values, nil
}

// HasGap reports whether the entry's slices leave some of it out.
func (e *Entry) HasGap() bool {
	if len(e.Parts) == 1 && e.Parts[0].Start == nil {
		return false
	}
	missing, ok := e.Shape.Elements()
	for i := 0; i < len(e.Parts) && missing > 0; i++ {
		count, _ := e.Parts[i].Shape.Elements()
		missing -= count
	}
	return !ok || missing > 0
}

// InWhole is the position in the entry of one of a part's elements, both in row-major order.
func (e *Entry) InWhole(part *Part, element int64) int64 {
	if part.Start == nil {
		return element
	}
	position, stride := int64(0), int64(1)
	for axis := len(e.Shape) - 1; axis >= 0; axis-- {
		position += (part.Start[axis] + element%part.Shape[axis]) * stride
		element, stride = element/part.Shape[axis], stride*e.Shape[axis]
	}
	return position
}
