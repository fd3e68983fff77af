package tflite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/prose"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A precision is the types that a model keeps its weights in, and computes in.
type precision struct {
	weights, activations tally       // bytes of each type, and tensors that operators compute
	inFloat              []*operator // that take or give floats, apart from those that only convert
	perChannel           int         // how many weights have several scales
}

type tally map[tensor.DType]int64

// ranked lists the types, the most common first.
func (t tally) ranked() []tensor.DType {
	return slices.SortedFunc(maps.Keys(t), func(a, b tensor.DType) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
}

func (t tally) integers() []string {
	var names []string
	for _, dtype := range t.ranked() {
		if dtype.Class() != tensor.ClassFloat {
			names = append(names, dtype.String())
		}
	}
	return names
}

func (v *value) isFloat() bool { return v.dtype.Class() == tensor.ClassFloat }

func (v *value) isQuantized() bool {
	return !v.isFloat() && (v.quantization != nil || v.hasOtherScales)
}

func (m *model) precision() precision {
	p, isCounted := precision{weights: tally{}, activations: tally{}}, map[int64]bool{}
	for v := range m.allValues() {
		isBias := v.isQuantized() && (v.dtype == tensor.Int32 || v.dtype == tensor.Int64)
		switch {
		case !v.isFloat() && !v.isQuantized() || isBias:
		case v.isConstant() && !v.isOperand() && !isCounted[v.data.Offset]:
			if p.weights[v.dtype], isCounted[v.data.Offset] = p.weights[v.dtype]+v.data.Size, true; v.quantization != nil && len(v.quantization.Scales) > 1 {
				p.perChannel++
			}
		case v.producer != nil && v.producer.op != "DENSIFY":
			p.activations[v.dtype]++
		}
	}
	for g, op := range m.allOperators() {
		hasFloats := false
		for _, v := range g.values(slices.Concat(op.inputs, op.outputs)) {
			hasFloats = hasFloats || v.isFloat() && !v.isConstant()
		}
		if hasFloats && op.op != "QUANTIZE" && roles[op.op] != graph.Reads {
			p.inFloat = append(p.inFloat, op)
		}
	}
	return p
}

// scheme names the way of quantizing in a word or two, and then in the converter's terms.
func (p precision) scheme() (short, long string) {
	stored, computed := p.weights.integers(), p.activations.integers()
	and := func(names []string) string { return prose.Series(names, 3) }
	switch {
	case len(computed) > 0:
		long = "Full integer: "
		if len(p.inFloat) > 0 {
			long = "Integer with float fallback: "
		}
		if len(stored) > 0 {
			long += and(stored) + " weights, "
		}
		return computed[0], long + and(computed) + " activations"
	case len(stored) > 0:
		return "dynamic-range", "Dynamic range: " + and(stored) + " weights, float activations"
	case p.weights[tensor.Float16] > 0:
		return "float16", "float16 weights, which are widened for computing"
	case len(p.weights)+len(p.activations) == 0:
		return "", "None: no tensor has a scale"
	}
	return append(p.weights.ranked(), p.activations.ranked()...)[0].String(), "None: no weight or activation has a scale"
}

func (p precision) facts() (f format.Facts) {
	_, scheme := p.scheme()
	f.Add("Scheme", scheme)
	var shares []string
	for _, dtype := range p.weights.ranked() {
		shares = append(shares, plain.Bytes(p.weights[dtype])+" of "+dtype.String())
	}
	if len(shares) > 1 {
		f.Add("Weights", prose.Series(shares, 4))
	}
	if p.perChannel > 0 {
		f.Add("Scales", "One for each channel in "+plain.Count(p.perChannel, "weight"))
	}
	if len(p.activations.integers()) == 0 {
		return f
	}
	var names []string
	for _, op := range p.inFloat {
		names = append(names, op.op+" ("+op.name+")")
	}
	if names == nil {
		f.Add("Falls back to float", "Nowhere: no operator but QUANTIZE and DEQUANTIZE takes or gives floats")
	} else {
		f.Add("Falls back to float", "In "+plain.Count(len(names), "operator")+": "+prose.Series(names, 8))
	}
	return f
}
