package query

import (
	"context"
	"errors"
	"io"

	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// NPYParams chooses a tensor to write, or a slice of it.
type NPYParams struct {
	Ref         Ref
	Slice       tensor.Slice // nil for all of it
	KeepDamaged bool
	IsReal      bool
}

// NPY writes what "tfloupe tensor --out" does.
var NPY = DefineExport("npy", func(ctx context.Context, s *Scope, params NPYParams, out io.Writer) error {
	weight, position := s.weightOf(params.Ref)
	if weight == nil {
		return noTensor(params.Ref)
	}
	_, err := export.Tensor(ctx, out, s.Weights(), position, params.Slice, export.Options{KeepDamaged: params.KeepDamaged, Dequantize: params.IsReal, Known: s.Sweep().Result})
	return err
})

// ArchiveParams chooses the tensors to write, and what they are called.
type ArchiveParams struct {
	Filter         KeyFilter
	ByName, IsReal bool
}

// NPZ and SafeTensors write what "tfloupe export" does.
var (
	NPZ         = defineArchive("npz", export.NPZ)
	SafeTensors = defineArchive("safetensors", export.SafeTensors)
)

func defineArchive(name string, write export.Writer) *Export[ArchiveParams] {
	return DefineExport(name, func(ctx context.Context, s *Scope, params ArchiveParams, out io.Writer) error {
		chosen, err := s.filterTensors(ctx, params.Filter)
		if err == nil {
			_, err = export.Weights(ctx, out, write, s.Weights(), chosen, export.Options{ByName: params.ByName, Dequantize: params.IsReal, Known: s.Sweep().Result})
		}
		if errors.Is(err, export.ErrDamaged) {
			refusal := *fault.From(s.Model.Name, err)
			refusal.Advice = "To export the other tensors, filter the list, or use the command with --skip-damaged."
			return &refusal
		}
		return err
	})
}

// KeyTable writes the tensors that pass a filter as CSV.
var KeyTable = DefineExport("key table", func(ctx context.Context, s *Scope, filter KeyFilter, out io.Writer) error {
	chosen, err := s.filterTensors(ctx, filter)
	if err != nil {
		return err
	}
	return export.Table(ctx, out, s.Weights().At(chosen))
})
