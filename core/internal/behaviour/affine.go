package behaviour

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// An Affine is what some ops in a row do to each channel: they multiply it, then add to it.
// A converter can fold that into the kernel before them, or else after them.
type Affine struct {
	Kernel       *weights.Weight // nil if the ops stand alone
	IsTransposed bool            // the kernel's channels are its last axis but one
	Scale, Shift Channels
}

// Channels is a number for each channel, or one for all. It has no Values where it does nothing.
type Channels struct {
	Values []float64
	Weight *weights.Weight   // that they mostly stand for, or nil
	Parts  []*weights.Weight // all that they are worked out from
}

// Affines lists each step of each such row of ops in a model. It fails only if ctx ends.
func Affines(ctx context.Context, opened *core.Model) (found []Affine, err error) {
	if opened.Main() == nil || FamilyOf(opened) == Lite {
		return nil, nil
	}
	m, err := newModel(ctx, opened, 0)
	if err != nil {
		return nil, err
	}
	calls, err := m.calls(ctx)
	isSeen := map[*Stored]bool{}
	for i := 0; i < len(calls) && err == nil; i++ {
		var p *program
		if p, err = m.flatten(ctx, calls[i]); err == nil {
			found = (&folder{model: m, side: newSide(p), isSeen: isSeen, known: map[int32]*Channels{}}).appendAffines(found)
		}
	}
	return found, err
}

type folder struct {
	*model
	side   *side
	isSeen map[*Stored]bool // the kernels of earlier signatures
	known  map[int32]*Channels
	reader tensor.NumberReader
}

func (f *folder) appendAffines(found []Affine) []Affine {
	const maxSteps = 12
	for _, id := range f.side.order {
		t := &f.side.terms[id]
		if !t.isLive || t.stored != nil {
			continue
		}
		a := Affine{IsTransposed: strings.HasSuffix(t.op, "BackpropInput") || strings.HasSuffix(t.op, "Transpose")}
		switch kernel := f.kernelOf(t); {
		case kernel != nil && !f.isSeen[kernel]:
			a.Kernel, f.isSeen[kernel] = kernel.Weight(), true
			if a.Shift = f.named(t, "bias"); f.family == Layers && t.node.Attr("activation").Text() != "linear" {
				continue
			}
			id = f.soleUser(id)
		case t.op != "Mul" && !strings.Contains(t.op, "BatchNorm"):
			continue
		}
		for step := 0; step < maxSteps && id >= 0; step, id = step+1, f.soleUser(id) {
			scale, shift, ok := f.step(&f.side.terms[id])
			if ok && scale.Values != nil {
				a.Scale, ok = combine(a.Scale, scale, multiply)
				if a.Shift.Values != nil && ok {
					a.Shift, ok = combine(a.Shift, Channels{Values: scale.Values}, multiply)
				}
			}
			isFolded := scale.Values != nil || shift.Values != nil && (a.Scale.Values != nil || a.Kernel != nil && a.Shift.Values != nil)
			if ok && shift.Values != nil {
				a.Shift, ok = combine(a.Shift, shift, add)
			}
			if !ok {
				found = f.appendIntoNext(found, a, id)
				break
			}
			if isFolded {
				found = append(found, a)
			}
		}
	}
	return found
}

// appendIntoNext adds what a converter gets by folding the ops into the kernel after them.
func (f *folder) appendIntoNext(found []Affine, a Affine, id int32) []Affine {
	t := &f.side.terms[id]
	kernel := f.kernelOf(t)
	if kernel == nil || a.Scale.Values == nil || !slices.Contains([]string{"MatMul", "BatchMatMulV3", "Dense", "Conv2D"}, t.op) {
		return found
	}
	into, bias := Affine{Kernel: kernel.Weight(), IsTransposed: true, Scale: a.Scale}, f.named(t, "bias")
	if next := f.soleUser(id); next >= 0 && f.family != Layers {
		_, bias, _ = f.step(&f.side.terms[next])
	}
	if values, err := into.Kernel.Real(); err == nil && a.Shift.Values != nil && values.Len() > 0 {
		outputs := kernel.Shape[len(kernel.Shape)-1]
		into.Shift = Channels{make([]float64, outputs), a.Shift.Weight, a.Shift.Parts}
		for row := int64(0); row < values.Len()/outputs && f.ctx.Err() == nil; row++ {
			numbers, _ := f.reader.Read(values, row*outputs, outputs) // what cannot be read folds into nothing
			for i, x := range numbers {
				into.Shift.Values[i] += x * a.Shift.Values[row%int64(len(a.Shift.Values))]
			}
		}
	}
	into.Shift, _ = combine(bias, into.Shift, add)
	return append(found, into)
}

// kernelOf finds the last kernel that a convolution or a product takes, through the ops that only reshape it.
func (f *folder) kernelOf(t *term) (kernel *Stored) {
	if t.node == nil || f.graph.Dialect.Category(t.node.Op) != ops.Linear {
		return nil
	}
	for _, r := range t.operands {
		operand := f.side.at(r)
		for steps := 0; steps < 4 && !operand.isLive && keepsValues(operand); steps++ {
			operand = f.side.at(operand.operands[0])
		}
		if s := operand.stored; s != nil && s.isTensor() && len(s.Shape) > 1 && s.Weight() != nil {
			kernel = s
		}
	}
	return kernel
}

func keepsValues(t *term) bool {
	return len(t.operands) > 0 && slices.Contains([]string{"Reshape", "ExpandDims", "Squeeze", "Cast", "BatchToSpaceND", "EnsureShape"}, t.op)
}

func (f *folder) soleUser(id int32) int32 {
	user := int32(-1)
	for _, u := range f.side.usesOf(id) {
		if f.side.terms[u.term].op == "Shape" {
			continue
		}
		if user >= 0 {
			return -1
		}
		user = u.term
	}
	return user
}

// named is the weight that a Keras layer has under a name.
func (f *folder) named(t *term, name string) Channels {
	if f.family == Layers {
		for i, slot := range f.graph.InputSlots(t.node) {
			if slot.Name == name && i < len(t.operands) {
				return f.evaluate(t.operands[i].term, 0)
			}
		}
	}
	return Channels{}
}

// step says what one op does to each channel. It is not ok if it does more.
func (f *folder) step(t *term) (scale, shift Channels, ok bool) {
	operand := func(position int) Channels { return f.evaluate(t.operands[position].term, 0) }
	epsilon := func() float64 {
		value, _ := strconv.ParseFloat(f.shown(t, "epsilon"), 32) // a wrong one gives values that match nothing
		return value
	}
	switch {
	case keepsValues(t):
		return scale, shift, true
	case t.op == "FusedBatchNormV3" && len(t.operands) == 5:
		return normalization(operand(1), operand(2), operand(3), operand(4), epsilon())
	case t.op == "BatchNormalization":
		return normalization(f.named(t, "gamma"), f.named(t, "beta"), f.named(t, "moving_mean"), f.named(t, "moving_variance"), epsilon())
	case len(t.operands) != 2:
		return scale, shift, false
	}
	other := operand(1)
	if other.Values == nil && t.commutes {
		other = operand(0)
	}
	switch t.op {
	case "Mul":
		scale = other
	case "RealDiv":
		scale = other.each(func(x float64) float64 { return 1 / x })
	case "AddV2", "BiasAdd":
		shift = other
	case "Sub":
		shift = other.each(negate)
	}
	return scale, shift, scale.Values != nil || shift.Values != nil
}

func normalization(gamma, beta, mean, variance Channels, epsilon float64) (scale, shift Channels, ok bool) {
	scale, fitsScale := combine(gamma, variance.each(func(x float64) float64 { return 1 / math.Sqrt(x+epsilon) }), multiply)
	shift, fitsMean := combine(mean.each(negate), scale, multiply)
	shift, fitsBeta := combine(beta, shift, add)
	return scale, shift, mean.Values != nil && variance.Values != nil && fitsScale && fitsMean && fitsBeta
}

// evaluate works out a vector that depends on no input. It has no Values if that cannot be done.
func (f *folder) evaluate(id int32, depth int) (c Channels) {
	const maxDepth, maxChannels = 16, 1 << 16
	t := &f.side.terms[id]
	if known := f.known[id]; known != nil {
		return *known
	}
	if t.isLive || depth > maxDepth {
		return c
	}
	f.known[id] = &c
	operand := func(position int) Channels { return f.evaluate(t.operands[position].term, depth+1) }
	switch s := t.stored; {
	case s != nil:
		count, _ := s.Shape.Elements()
		if !s.isTensor() || count == 0 || count > maxChannels || s.Weight() == nil {
			return c
		}
		if values, err := s.Weight().Real(); err == nil {
			numbers, _ := f.reader.Read(values, 0, count) // what cannot be read folds into nothing
			if c.Values = slices.Clone(numbers); len(s.Shape) > 0 {
				c.Weight, c.Parts = s.Weight(), []*weights.Weight{s.Weight()}
			}
		}
	case keepsValues(t):
		c = operand(0)
	case len(t.operands) == 1 && unary[t.op] != nil:
		c = operand(0).each(unary[t.op])
	case len(t.operands) == 2 && binary[t.op] != nil:
		if x, y := operand(0), operand(1); x.Values != nil && y.Values != nil {
			if c, _ = combine(x, y, binary[t.op]); f.side.at(t.operands[0]).stored == nil && f.side.at(t.operands[1]).stored != nil {
				c.Weight = cmp.Or(y.Weight, x.Weight) // gamma, rather than the variance
			}
		}
	}
	return c
}

var (
	unary  = map[string]func(float64) float64{"Sqrt": math.Sqrt, "Neg": negate, "Rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) }}
	binary = map[string]func(x, y float64) float64{
		"AddV2": add, "Mul": multiply, "Maximum": math.Max,
		"Sub": func(x, y float64) float64 { return x - y }, "RealDiv": func(x, y float64) float64 { return x / y },
	}
)

func add(x, y float64) float64      { return x + y }
func multiply(x, y float64) float64 { return x * y }
func negate(x float64) float64      { return -x }

func (c Channels) each(change func(float64) float64) Channels {
	c.Values = slices.Clone(c.Values)
	for i, x := range c.Values {
		c.Values[i] = change(x)
	}
	return c
}

// combine gives the one that has Values, if only one has. It is not ok if their sizes do not fit.
func combine(x, y Channels, op func(x, y float64) float64) (c Channels, ok bool) {
	const maxParts = 32
	switch {
	case x.Values == nil:
		return y, true
	case y.Values == nil:
		return x, true
	case len(x.Values) != len(y.Values) && min(len(x.Values), len(y.Values)) > 1:
		return c, false
	}
	c = Channels{make([]float64, max(len(x.Values), len(y.Values))), cmp.Or(x.Weight, y.Weight), slices.Concat(x.Parts, y.Parts)}
	c.Parts = c.Parts[:min(len(c.Parts), maxParts)]
	for i := range c.Values {
		c.Values[i] = op(x.Values[i%len(x.Values)], y.Values[i%len(y.Values)])
	}
	return c, true
}
