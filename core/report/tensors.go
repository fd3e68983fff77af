package report

import (
	"context"
	"errors"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const (
	headLength  = 8
	stringLimit = 64
)

type tensorRecord struct {
	Name  string         `json:"name,omitempty"`
	DType tensor.DType   `json:"dtype"`
	Shape tensor.Shape   `json:"shape"`
	Head  []tensor.Value `json:"head"`
	*tensor.Stats
	Problem string `json:"problem,omitempty"`
}

// explained replaces the values of a tensor that could not be read with the reason.
func (r tensorRecord) explained(err error) tensorRecord {
	if err != nil {
		r.Head, r.Stats = nil, nil
		if !errors.Is(err, tensor.ErrOpaque) {
			// A report does not depend on where the model lies.
			problem := *fault.From("The tensor", err)
			problem.File = path.Base(problem.File)
			r.Problem = problem.Error()
		}
	}
	return r
}

func writeWeights(ctx context.Context, w *writer, list *weights.List, own format.Report) {
	var total int64
	keyed := list.Keyed()
	for i := range keyed {
		if keyed[i].DType.IsReal() {
			total += keyed[i].Size
		}
	}
	meter := progress.Start(ctx, "Reading the tensors", total)
	prefix := list.Store.Prefix
	if prefix != "" {
		prefix = path.Base(prefix)
	}
	w.value("prefix", prefix)
	w.object("tensors", func() {
		for i := 0; i < len(keyed) && w.err == nil; i++ {
			record, err := readTensor(&keyed[i], meter)
			if w.fail(ctx.Err()); own.Weight == nil {
				w.value(keyed[i].Key, record.explained(err))
			} else {
				w.record(keyed[i].Key, record.explained(err), own.Weight(&keyed[i]))
			}
		}
	})
}

func readTensor(weight *weights.Weight, meter *progress.Meter) (tensorRecord, error) {
	record := tensorRecord{Name: weight.Name, DType: weight.DType, Shape: weight.Shape}
	values, err := weight.Tensor()
	if err != nil {
		return record, err
	}
	if record.Head, err = values.Values(0, headLength, stringLimit); err != nil || !weight.DType.IsReal() {
		return record, err
	}
	stats, err := values.Stats(meter)
	record.Stats = &stats
	return record, err
}
