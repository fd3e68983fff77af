package query

import (
	"context"
	"io"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/export"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// NPY writes a tensor, or the slice of it if the Piece has one.
var NPY = DefineExport("npy", func(ctx context.Context, s *Scope, piece Piece, out io.Writer) error {
	values, err := s.openTensor(piece.Ref)
	if err == nil && piece.Slice != nil {
		values, err = values.Slice(piece.Slice)
	}
	if err != nil {
		return err
	}
	_, err = export.NPY(ctx, out, export.Item{
		Name: TensorName(piece.Ref), DType: values.DType, Shape: values.Shape,
		Open: func() (tensor.Tensor, error) { return values, nil },
	})
	return err
})

// NPZ and SafeTensors write the tensors that pass a filter.
var (
	NPZ         = defineArchive("npz", export.NPZ)
	SafeTensors = defineArchive("safetensors", export.SafeTensors)
)

func defineArchive(name string, write func(context.Context, io.Writer, []export.Item) ([]export.Note, error)) *Export[KeyFilter] {
	return DefineExport(name, func(ctx context.Context, s *Scope, filter KeyFilter, out io.Writer) error {
		chosen, err := s.filterTensors(ctx, filter)
		if err == nil {
			err = s.verify(ctx, chosen)
		}
		if err != nil {
			return err
		}
		items := make([]export.Item, len(chosen))
		for i, item := range chosen {
			items[i], _, _ = s.findTensor(s.tensorList().at(item).ref)
		}
		_, err = write(ctx, out, items)
		return err
	})
}

// verify keeps damage from passing into a format that has no checksums.
func (s *Scope) verify(ctx context.Context, items []int32) error {
	c := s.Model.Checkpoint
	if c == nil {
		return nil
	}
	var unchecked []checkpoint.Entry
	var results []sweep.Result
	for _, item := range items {
		if result := s.Sweep().Result(int(item)); result.Verdict == sweep.Unchecked {
			unchecked = append(unchecked, c.Entries[item])
		} else if result.Problem != nil {
			results = append(results, result)
		}
	}
	if len(results) == 0 {
		rest := sweep.Of(c, unchecked)
		if err := rest.Run(ctx); err != nil {
			return err
		}
		for i := range unchecked {
			results = append(results, rest.Result(i))
		}
	}
	for _, result := range results {
		if result.Problem != nil {
			refusal := *fault.From(c.Prefix, result.Problem)
			refusal.Advice = "To export the other tensors, filter the list, or use the command with --skip-damaged."
			return &refusal
		}
	}
	return nil
}

// KeyTable writes the keys that pass a filter as CSV.
var KeyTable = DefineExport("key table", func(ctx context.Context, s *Scope, filter KeyFilter, out io.Writer) error {
	chosen, err := s.filterTensors(ctx, filter)
	if err != nil || s.Model.Checkpoint == nil {
		return err
	}
	keys := make([]*inventory.Key, len(chosen))
	for i, item := range chosen {
		keys[i] = &s.Inventory().Keys[item]
	}
	return export.CSV(ctx, out, keys)
})
