package check

import (
	"context"
	"io"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// frozenWeights are the float constants, other than scalars, of a model without a checkpoint.
// A scalar NaN is an ordinary operand, and so is a mask of infinities.
type frozenWeights struct {
	weights []frozenWeight
	bytes   int64
	turn    sync.Mutex // held while they are read

	mutex    sync.Mutex
	read     int // of the weights
	findings []Finding
}

type frozenWeight struct {
	node *graph.Node
	site Site
}

func (f *frozenWeights) add(node *graph.Node, constant graph.Constant, site Site) {
	count, _ := constant.Shape.Elements()
	if class := constant.DType.Class(); len(constant.Shape) > 0 && count > 0 && (class == tensor.ClassFloat || class == tensor.ClassComplex) {
		f.weights, f.bytes = append(f.weights, frozenWeight{node, site}), f.bytes+node.Stored().Size()
	}
}

func (f *frozenWeights) soFar() (findings []Finding, finished bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.findings, f.read == len(f.weights)
}

// ReadConstants looks for NaNs in the weights of a model that has no checkpoint, and says how
// many constants those are and how many have one. It fails only with the context's error, and may then be called again.
func (c *Checker) ReadConstants(ctx context.Context) (count, withNaN int, err error) {
	const pieceSize = 1 << 20
	f := &c.frozen
	f.turn.Lock()
	defer f.turn.Unlock()
	meter, piece := progress.Start(ctx, "Checking the data", f.bytes), make([]byte, min(pieceSize, 16*f.bytes))
	for i, weight := range f.weights {
		if i < f.read {
			err = meter.Add(weight.node.Stored().Size())
		} else {
			err = f.readNext(meter, piece)
		}
		if err != nil {
			return 0, 0, err
		}
	}
	return len(f.weights), len(f.findings), nil
}

func (f *frozenWeights) readNext(meter *progress.Meter, piece []byte) error {
	weight := f.weights[f.read]
	constant := weight.node.Attr("value").Constant()
	var findings []Finding
	found, failure, err := countNonFinite(constant, piece, meter)
	switch {
	case err != nil:
		return err
	case failure != nil:
		findings = append(findings, faultFinding(Damaged, weight.site.String(), fault.From(weight.node.Stored().File(), failure)))
	case found.NaN > 0:
		finding := nonFiniteFinding(weight.site.String(), constant.Shape, found, "Freeze it again from an earlier checkpoint.")
		findings = append(findings, finding.at(&tally{1, []Site{weight.site}}))
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.findings, f.read = append(f.findings, findings...), f.read+1
	return nil
}

// countNonFinite gives a failure if the values cannot be read, and an error if it is cancelled.
func countNonFinite(constant graph.Constant, piece []byte, meter *progress.Meter) (found tensor.NonFinite, failure, err error) {
	values, failure := constant.Tensor()
	if failure != nil {
		return found, failure, nil
	}
	// A short list stands for any shape, by repeating its last value.
	width := int64(constant.DType.Size())
	stored := min(values.Len(), constant.StoredSize())
	var last tensor.NonFinite
	for at := int64(0); at < stored; {
		run := piece[:min(int64(len(piece))/width, stored-at)*width]
		if _, failure = io.ReadFull(io.NewSectionReader(values.Data, at*width, int64(len(run))), run); failure != nil {
			return found, failure, nil
		}
		found.Add(constant.DType.CountNonFinite(run), at)
		last, at = constant.DType.CountNonFinite(run[int64(len(run))-width:]), at+int64(len(run))/width
		if err := meter.Add(int64(len(run))); err != nil {
			return found, nil, err
		}
	}
	repeats := values.Len() - stored
	found.Add(tensor.NonFinite{NaN: last.NaN * repeats, Inf: last.Inf * repeats}, stored)
	return found, nil, nil
}
