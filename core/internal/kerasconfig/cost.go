package kerasconfig

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// Work is the multiply-adds of a call's matrix products and convolutions.
type Work struct {
	MACs     int64 // -1 if a size that they depend on is not known
	IsOpaque bool  // they are in code that the config does not hold, or that has no rule here
}

// Apply runs a layer's rule on the tensors of one call, in the order of its Inputs. It is not for a nested model.
func (c *Call) Apply(inputs []Tensor) ([]Tensor, Work) {
	s := &step{layer: c.Layer, config: c.Layer.Config, call: c, inputs: inputs}
	s.apply()
	return s.outputs, s.work
}

func (w *Work) add(other Work, times int64) {
	if other.MACs != 0 {
		w.MACs = sum(w.MACs, product(other.MACs, times))
	}
	w.IsOpaque = w.IsOpaque || other.IsOpaque
}

// multiplies adds the product of all the sizes of some shapes, of which nil is one that is not known.
func (s *step) multiplies(shapes ...tensor.Shape) {
	count := int64(-1)
	if !slices.ContainsFunc(shapes, func(shape tensor.Shape) bool { return shape == nil }) {
		count = product(join(nil, slices.Concat(shapes...))...)
	}
	s.work.MACs = sum(s.work.MACs, count)
}

// appliesKernels adds one use of each kernel that the layer has so far, at each position of a shape.
func (s *step) appliesKernels(positions tensor.Shape) {
	for _, w := range s.weights {
		if strings.HasSuffix(w.Name, "kernel") {
			s.multiplies(positions, w.Shape)
		}
	}
}

// positions is an image without its channels.
func (im image) positions() tensor.Shape { return im.withChannels(1) }

// work sums up the calls of a trace.
func (t *Trace) work() (total Work) {
	for i, call := range t.Graph.Calls {
		if inner := t.Inner[i]; inner != nil {
			total.add(inner.work(), 1)
		} else {
			_, own := call.Apply(t.InputsOf(call))
			total.add(own, 1)
		}
	}
	return total
}

// multipliesMatrices tells the functions that have products but no rule.
func multipliesMatrices(function string) bool {
	key := operatorKey(function)
	return key != "converttotensor" && !strings.HasPrefix(key, "convert") && slices.ContainsFunc(
		[]string{"matmul", "matvec", "dot", "einsum", "conv", "correlate", "inner", "attention", "scan", "while", "foriloop", "map", "cond", "switch", "call"},
		func(word string) bool { return strings.Contains(key, word) })
}

func einsum(s *step) {
	equation := s.argument(0, "subscripts", "equation").Text()
	left, result, isExplicit := strings.Cut(strings.ReplaceAll(equation, " ", ""), "->")
	operands := strings.SplitN(left, ",", 3)
	if len(operands) > 2 || len(operands) != len(s.inputs) || !isExplicit || len(equation) > 4*maxRank {
		s.work.IsOpaque = true
		return
	}
	batch, sizes := tensor.Shape{}, map[rune]int64{}
	for i, labels := range operands {
		before, after, _ := strings.Cut(labels, "...")
		shape := s.inputAt(i)
		if shape == nil || len(shape) < len(before)+len(after) {
			s.multiplies(nil)
			return
		}
		batch = broadcast(batch, shape[len(before):len(shape)-len(after)])
		for axis, label := range before + after {
			sizes[label] = max(sizes[label], 1+join(shape[:len(before)], shape[len(shape)-len(after):])[axis])
		}
	}
	shapeOf := func(labels string) (shape tensor.Shape) {
		for _, label := range labels {
			shape = append(shape, sizes[label]-1)
		}
		return shape
	}
	before, after, _ := strings.Cut(result, "...")
	if s.passes(join(shapeOf(before), batch, shapeOf(after))); len(operands) == 2 {
		for _, size := range sizes {
			batch = append(batch, size-1)
		}
		s.multiplies(batch)
	}
}
