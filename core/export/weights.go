package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/sweep"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// An Item is one tensor to write. Open is called when its values are needed.
type Item struct {
	Name  string
	DType tensor.DType
	Shape tensor.Shape
	Open  func() (tensor.Tensor, error)
}

// A Writer is NPZ or SafeTensors.
type Writer func(context.Context, io.Writer, []Item) ([]Note, error)

// Options say how weights are written. The zero Options writes them as they are stored, and refuses damage.
type Options struct {
	ByName      bool // under their names, not their keys, and without second copies
	SkipDamaged bool // leave out the damaged ones
	KeepDamaged bool // write their bytes as they are, where they have any

	Dequantize bool // write the real numbers that quantized integers stand for, as float32
	// Known gives what an earlier sweep has found of the weight at a position of the list. It may be nil.
	Known func(position int) sweep.Result
}

// ErrDamaged is in the chain of the error with which a damaged tensor is refused, beside its *fault.Error.
var ErrDamaged = errors.New("a tensor is damaged")

type damaged struct{ problem error }

func (d damaged) Error() string   { return d.problem.Error() }
func (d damaged) Unwrap() []error { return []error{d.problem, ErrDamaged} }

// Weights writes those at some positions of a list. It verifies them first, so that damage does not pass
// into a format that has no checksums.
func Weights(ctx context.Context, w io.Writer, write Writer, list *weights.List, chosen []int, options Options) ([]Note, error) {
	if options.ByName {
		chosen = withoutSecondCopies(list, chosen)
	}
	problems, err := verify(ctx, list, chosen, options)
	if err != nil {
		return nil, err
	}
	var items, constants []Item
	skipped, isTaken := Note{Text: "damaged tensors are left out"}, map[string]bool{}
	unscaled := Note{Text: "quantized tensors are written as stored, without their scales"}
	for i, position := range chosen {
		weight := &list.All[position]
		item := options.itemOf(weight)
		switch {
		case problems[i] != nil && options.SkipDamaged:
			skipped.Names = append(skipped.Names, item.Name)
		case problems[i] != nil && !options.KeepDamaged:
			return nil, damaged{problems[i]}
		case !isTaken[item.Name]: // a broken graph can repeat a node's name
			if isTaken[item.Name], items = true, append(items, item); weight.IsEncoded() && !weight.HasChecksum() {
				constants = append(constants, item)
			}
			if weight.Quantization != nil && !options.Dequantize {
				unscaled.Names = append(unscaled.Names, item.Name)
			}
		}
	}
	if err := checkExpansion(constants...); err != nil {
		return nil, err
	}
	notes, err := write(ctx, w, items)
	return slices.DeleteFunc(append([]Note{skipped, unscaled}, notes...), func(note Note) bool { return note.Names == nil }), err
}

func (o Options) itemOf(weight *weights.Weight) Item {
	item := Item{weight.Key, weight.DType, weight.Shape, weight.Tensor}
	if o.ByName {
		item.Name = weight.Name
	}
	if o.Dequantize && weight.Quantization != nil {
		item.DType, item.Open = tensor.Float32, weight.Real
	}
	return item
}

// withoutSecondCopies keeps a copy only if its weight is not chosen too.
func withoutSecondCopies(list *weights.List, chosen []int) []int {
	isChosen := make([]bool, len(list.All))
	for _, position := range chosen {
		isChosen[position] = true
	}
	return slices.DeleteFunc(slices.Clone(chosen), func(position int) bool {
		original, isCopy := list.Index(list.All[position].Original)
		return list.All[position].Role == weights.SecondCopy && isCopy && isChosen[original]
	})
}

// verify returns the problem of each chosen weight. It reads only those whose checksums are not known yet.
func verify(ctx context.Context, list *weights.List, chosen []int, options Options) ([]error, error) {
	problems := make([]error, len(chosen))
	var unread []weights.Weight
	var places []int
	for i, position := range chosen {
		var known sweep.Result
		if options.Known != nil {
			known = options.Known(position)
		}
		weight := &list.All[position]
		problems[i] = cmp.Or(known.Problem, weight.Problem())
		if problems[i] == nil && known.Verdict == sweep.Unchecked && weight.HasChecksum() && !options.KeepDamaged {
			unread, places = append(unread, *weight), append(places, i)
		}
	}
	rest := sweep.Over(unread)
	if err := rest.Run(ctx); err != nil {
		return nil, err
	}
	for i, place := range places {
		problems[place] = rest.Result(i).Problem
	}
	return problems, nil
}

// Tensor writes one weight of a list as .npy, or a slice of it if that is not nil. Only a whole tensor has a
// checksum, and a slice must not cost reading all of it, so a slice is refused only for damage that is Known.
func Tensor(ctx context.Context, w io.Writer, list *weights.List, position int, slice tensor.Slice, options Options) ([]Note, error) {
	weight := &list.All[position]
	values, err := options.itemOf(weight).Open()
	if err == nil && slice != nil {
		if values, err = values.Slice(slice); err != nil {
			err = fmt.Errorf("%s is a %s tensor: %w", weight.Name, weight.DType, err)
		}
	}
	if err != nil {
		return nil, err
	}
	verifying := options
	verifying.KeepDamaged = options.KeepDamaged || slice != nil
	problems, err := verify(ctx, list, []int{position}, verifying)
	if err != nil {
		return nil, err
	}
	if problems[0] != nil && !options.KeepDamaged {
		return nil, damaged{problems[0]}
	}
	item := Item{weight.Name, values.DType, values.Shape, func() (tensor.Tensor, error) { return values, nil }}
	if weight.IsEncoded() && !weight.HasChecksum() {
		if err := checkExpansion(item); err != nil {
			return nil, err
		}
	}
	return NPY(ctx, w, item)
}

// checkExpansion keeps a few bytes of a file from filling the disk: a Const may give one value for any shape.
func checkExpansion(items ...Item) error {
	const limit = 16 << 30
	room := int64(limit)
	for _, item := range items {
		count, _ := item.Shape.Elements()
		width := int64(max(1, item.DType.Size()))
		if count > room/width {
			return fmt.Errorf("with %q, of shape %s, the constants take more than %s, which is the limit; write fewer, or a slice",
				item.Name, item.Shape, plain.Bytes(limit))
		}
		room -= max(0, count) * width
	}
	return nil
}
