package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

var safetensorsTypes = map[tensor.DType]string{
	tensor.Bool: "BOOL",
	tensor.Int8: "I8", tensor.Int16: "I16", tensor.Int32: "I32", tensor.Int64: "I64",
	tensor.Uint8: "U8", tensor.Uint16: "U16", tensor.Uint32: "U32", tensor.Uint64: "U64",
	tensor.Float16: "F16", tensor.Float32: "F32", tensor.Float64: "F64",
	tensor.Bfloat16: "BF16", tensor.Float8E5M2: "F8_E5M2", tensor.Float8E4M3FN: "F8_E4M3",
}

// SafeTensors writes the tensors as .safetensors. That format has no strings, and complex
// numbers become a last axis of two floats.
func SafeTensors(ctx context.Context, w io.Writer, items []Item) ([]Note, error) {
	var j job
	if items = j.keep(items, SafeTensorsChange); len(items) == 0 {
		return nil, ErrNothing
	}
	// The format allows no padding, so only this order aligns every tensor for mapping into memory.
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Compare(safetensorsType(b.DType).Size(), safetensorsType(a.DType).Size())
	})
	header, err := j.safetensorsHeader(items)
	if err != nil {
		return nil, err
	}
	j.meter = progress.Start(ctx, "Exporting", work(items...))
	buffered := bufio.NewWriter(w)
	if _, err := buffered.Write(header); err != nil {
		return nil, err
	}
	for _, item := range items {
		values, err := item.Open()
		if err != nil {
			return nil, err
		}
		if safetensorsTypes[item.DType.Base()] == "" {
			values = values.Plain()
		}
		if err := j.copyNumbers(buffered, item, values); err != nil {
			return nil, err
		}
	}
	return j.notes, buffered.Flush()
}

// SafeTensorsChange says what SafeTensors makes of a type, or is "" if it keeps it. It is for this module only.
func SafeTensorsChange(dtype tensor.DType) string {
	switch {
	case dtype.Size() == 0:
		return leftOut(dtype)
	case dtype.Class() == tensor.ClassComplex:
		return fmt.Sprintf("%s is written as %s, with a last axis for the real and imaginary parts", dtype, safetensorsType(dtype))
	}
	return widenedTo(dtype, safetensorsType(dtype))
}

func safetensorsType(dtype tensor.DType) tensor.DType {
	switch dtype = dtype.Base(); {
	case safetensorsTypes[dtype] != "":
		return dtype
	case dtype == tensor.Complex64:
		return tensor.Float32
	case dtype == tensor.Complex128:
		return tensor.Float64
	}
	return dtype.Plain()
}

func (j *job) safetensorsHeader(items []Item) ([]byte, error) {
	type record struct {
		DType   string       `json:"dtype"`
		Shape   tensor.Shape `json:"shape"`
		Offsets [2]int64     `json:"data_offsets"`
	}
	records := make(map[string]record, len(items))
	var offset int64
	for i, name := range j.names(items, safetensorsName) {
		item := items[i]
		dtype, shape := safetensorsType(item.DType), item.Shape
		if item.DType.Class() == tensor.ClassComplex {
			shape = append(slices.Clip(shape), 2)
		}
		size, ok := shape.Bytes(dtype)
		if !ok || offset+size < offset {
			return nil, fmt.Errorf("%s has the impossible shape %s", item.Name, item.Shape)
		}
		records[name] = record{safetensorsTypes[dtype], shape, [2]int64{offset, offset + size}}
		offset += size
	}
	text, err := json.Marshal(records)
	for len(text)%8 != 0 {
		text = append(text, ' ')
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), err
}

func safetensorsName(name string) string {
	if name == "__metadata__" { // the format's own entry
		return "%5F" + name[1:]
	}
	return escape(name, func(rune) bool { return false })
}
