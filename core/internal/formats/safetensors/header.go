package safetensors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/files"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const (
	sizeLength  = 8
	maxHeader   = 100_000_000 // as in the format's own library
	metadataKey = "__metadata__"
)

var dtypes = map[string]tensor.DType{
	"BOOL": tensor.Bool, "C64": tensor.Complex64,
	"U8": tensor.Uint8, "U16": tensor.Uint16, "U32": tensor.Uint32, "U64": tensor.Uint64,
	"I8": tensor.Int8, "I16": tensor.Int16, "I32": tensor.Int32, "I64": tensor.Int64,
	"F16": tensor.Float16, "BF16": tensor.Bfloat16, "F32": tensor.Float32, "F64": tensor.Float64,
	"F8_E4M3": tensor.Float8E4M3FN, "F8_E5M2": tensor.Float8E5M2, "F8_E4M3FNUZ": tensor.Float8E4M3FNUZ, "F8_E5M2FNUZ": tensor.Float8E5M2FNUZ,
}

type record struct {
	DType   string       `json:"dtype"`
	Shape   tensor.Shape `json:"shape"`
	Offsets []int64      `json:"data_offsets"`
}

// readFile lists the tensors of one file, and adds it to the model.
func (r *reader) readFile(ctx context.Context, shard *weights.Shard) ([]weights.Weight, error) {
	if shard.Problem != nil {
		return nil, shard.Problem
	}
	header, err := readHeader(shard)
	if err != nil {
		return nil, err
	}
	start := sizeLength + int64(len(header))
	tensors, err := r.decodeHeader(ctx, shard, header, start)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(fault.DamagedAt(shard.Name, sizeLength, "its header is not the JSON that lists the tensors: "+err.Error())))
	}
	r.AddShard(shard)
	r.checkLayout(shard, tensors, start)
	return tensors, nil
}

func readHeader(shard *weights.Shard) ([]byte, error) {
	stored := files.File{ReaderAt: shard.Data, Name: shard.Name, Size: shard.Size}
	length, err := stored.Read(0, sizeLength)
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint64(length)
	if size > maxHeader {
		return nil, &fault.Error{
			Kind: fault.TooLarge, File: shard.Name, Problem: "has a header of more than 100 MB, which no safetensors file may",
			Advice: "If it is one, it is damaged; download it again.",
		}
	}
	return stored.Read(sizeLength, int64(size))
}

// decodeHeader takes the entries one by one, so that a long header can be cancelled.
func (r *reader) decodeHeader(ctx context.Context, shard *weights.Shard, header []byte, start int64) (tensors []weights.Weight, _ error) {
	decoder, meter := json.NewDecoder(bytes.NewReader(header)), progress.Start(ctx, "Reading the list of tensors", 0)
	if opening, err := decoder.Token(); opening != json.Delim('{') {
		return nil, cmp.Or(err, errors.New("it is no object"))
	}
	isListed := map[string]bool{}
	for decoder.More() {
		token, err := decoder.Token()
		key, _ := token.(string)
		if err = cmp.Or(err, meter.Tick()); err != nil {
			return nil, err
		}
		if key == metadataKey {
			var metadata map[string]string
			if err := decoder.Decode(&metadata); err != nil {
				return nil, err
			}
			maps.Copy(r.metadata, metadata)
			continue
		}
		var stored record
		if err := decoder.Decode(&stored); err != nil {
			return nil, err
		}
		if ends := stored.Offsets; len(ends) != 2 || ends[0] < 0 || ends[1] < ends[0] || ends[1] > math.MaxInt64-start || isListed[key] {
			r.Note(shard.Name, fault.DamagedAt(shard.Name, sizeLength, fmt.Sprintf("tensor %q is listed twice, or has no valid range", key)))
			continue
		}
		if isListed[key] = true; dtypes[stored.DType] == tensor.Invalid {
			r.unknown[stored.DType]++
		}
		entry := weights.At(key, dtypes[stored.DType], stored.Shape, shard, start+stored.Offsets[0], stored.Offsets[1]-stored.Offsets[0])
		tensors = append(tensors, weights.Weight{Entry: entry})
	}
	_, err := decoder.Token()
	return tensors, err
}

// checkLayout finds what the format's library refuses: the tensors must fill the file without a hole or an overlap.
// One that overlaps is not read, since a small file could otherwise list the same bytes without end.
func (r *reader) checkLayout(shard *weights.Shard, tensors []weights.Weight, end int64) {
	slices.SortFunc(tensors, func(a, b weights.Weight) int {
		return cmp.Or(cmp.Compare(a.Parts[0].Offset, b.Parts[0].Offset), cmp.Compare(a.Size, b.Size))
	})
	var problem *fault.Error
	for i := range tensors {
		t, offset := &tensors[i], tensors[i].Parts[0].Offset
		switch {
		case offset < end:
			overlap := fault.DamagedAt(shard.Name, offset, fmt.Sprintf("tensor %q overlaps the one before it", t.Key))
			t.Storage = &weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) { return tensor.Tensor{}, overlap }}
			continue
		case offset > end && problem == nil:
			problem = fault.DamagedAt(shard.Name, end, fmt.Sprintf("no tensor holds the bytes before %q", t.Key))
		}
		end = offset + t.Size
	}
	switch {
	case problem != nil:
	case end > shard.Size:
		problem = fault.CutOff(shard.Name, shard.Size, uint64(end))
	case end < shard.Size:
		problem = fault.DamagedAt(shard.Name, end, "it goes on after its last tensor")
	default:
		return
	}
	r.Problems = append(r.Problems, problem)
}
