package report

import (
	"context"
	"errors"
	"path"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

const (
	headLength  = 8
	stringLimit = 64
)

type tensorRecord struct {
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

func writeCheckpoint(ctx context.Context, w *writer, c *checkpoint.Checkpoint) {
	var total int64
	for i := range c.Entries {
		if c.Entries[i].DType.IsReal() {
			total += c.Entries[i].Size
		}
	}
	meter := progress.Start(ctx, "Reading the tensors", total)
	w.value("prefix", path.Base(c.Prefix))
	w.object("tensors", func() {
		for i := 0; i < len(c.Entries) && w.err == nil; i++ {
			entry := &c.Entries[i]
			record, err := readTensor(c, entry, meter)
			w.fail(ctx.Err())
			w.value(entry.Key, record.explained(err))
		}
	})
}

func readTensor(c *checkpoint.Checkpoint, entry *checkpoint.Entry, meter *progress.Meter) (tensorRecord, error) {
	record := tensorRecord{DType: entry.DType, Shape: entry.Shape}
	values, err := c.Tensor(entry.Key)
	if err != nil {
		return record, err
	}
	if record.Head, err = values.Values(0, headLength, stringLimit); err != nil || !entry.DType.IsReal() {
		return record, err
	}
	stats, err := values.Stats(meter)
	record.Stats = &stats
	return record, err
}
