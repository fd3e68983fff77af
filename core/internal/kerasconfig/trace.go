package kerasconfig

import (
	"cmp"
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Trace is the tensors of a graph for some inputs.
type Trace struct {
	Graph   *Graph
	Outputs [][]Tensor // of each call, by its Index
	Inner   []*Trace   // of each call of a nested model, by its Index; nil for the others
}

// At is what is known of one output.
func (t *Trace) At(source Source) Tensor {
	if source.Call == nil || source.Output >= len(t.Outputs[source.Call.Index]) {
		return Tensor{}
	}
	return t.Outputs[source.Call.Index][source.Output]
}

// InputsOf is the tensors that are passed to a call, in the order of its Inputs.
func (t *Trace) InputsOf(call *Call) []Tensor {
	inputs := make([]Tensor, len(call.Inputs))
	for i, argument := range call.Inputs {
		inputs[i] = t.At(argument.Source)
	}
	return inputs
}

// Results is the outputs of the model.
func (t *Trace) Results() []Tensor {
	results := make([]Tensor, len(t.Graph.Outputs))
	for i, port := range t.Graph.Outputs {
		results[i] = t.At(port.Source)
	}
	return results
}

// settle works out the declared shapes and the weights, of the inner models first.
func settle(model *Layer) {
	if g := model.Graph; g != nil {
		for _, l := range g.Layers {
			settle(l)
		}
		g.Declared = g.run(nil)
	}
}

// Run applies the shape rules to other inputs than the declared ones. They are in the order of the graph's Inputs,
// and one of unknown rank stays as declared. A shape that was only stored holds only where its inputs are unchanged.
func (g *Graph) Run(inputs []Tensor) *Trace {
	isSame := true
	for i, port := range g.Inputs[:min(len(inputs), len(g.Inputs))] {
		isSame = isSame && (inputs[i].Shape == nil || inputs[i].Shape.Equal(g.Declared.At(port.Source).Shape))
	}
	if isSame {
		return g.Declared
	}
	return g.run(inputs)
}

func (g *Graph) run(inputs []Tensor) *Trace {
	t := &Trace{Graph: g, Outputs: make([][]Tensor, len(g.Calls)), Inner: make([]*Trace, len(g.Calls))}
	for i, port := range g.Inputs[:min(len(inputs), len(g.Inputs))] {
		if port.Call != nil && inputs[i].Shape != nil {
			t.Outputs[port.Call.Index] = []Tensor{{inputs[i].Shape, g.Declared.At(port.Source).DType}}
		}
	}
	for i, call := range g.Calls {
		switch {
		case t.Outputs[i] != nil:
		case g.Declared == nil:
			t.declare(call)
		case slices.EqualFunc(t.InputsOf(call), g.Declared.InputsOf(call), func(a, b Tensor) bool { return a.Shape.Equal(b.Shape) }):
			t.Outputs[i], t.Inner[i] = g.Declared.Outputs[i], g.Declared.Inner[i]
		default:
			t.apply(call)
		}
	}
	return t
}

// declare is apply for the declared inputs, where what Keras stored outranks the rules.
func (t *Trace) declare(call *Call) {
	if len(call.Inputs) == 1 && len(call.Layer.Calls) == 1 {
		t.learnFromBuild(call)
	}
	weights, areKnown := t.apply(call)
	if call.Number == 0 {
		call.Layer.Weights, call.Layer.WeightsAreKnown = weights, areKnown
	}
	outputs := t.Outputs[call.Index]
	for i, stored := range call.stored {
		if stored.Shape != nil || call.Layer.Kind == Input {
			outputs[i] = Tensor{stored.Shape, cmp.Or(stored.DType, outputs[i].DType)}
		}
	}
}

// learnFromBuild takes the shape of an unknown input from what its consumer was built with.
func (t *Trace) learnFromBuild(call *Call) {
	source := call.Inputs[0].Source
	if source.Call != nil && source.Output < len(t.Outputs[source.Call.Index]) && t.At(source).Shape == nil {
		t.Outputs[source.Call.Index][source.Output].Shape = sane(call.Layer.Entry.Get("build_config").Get("input_shape").Shape())
	}
}

func (t *Trace) apply(call *Call) (weights []Weight, areKnown bool) {
	s := &step{layer: call.Layer, config: call.Layer.Config, call: call, inputs: t.InputsOf(call)}
	if g := call.Layer.Graph; g != nil {
		t.Inner[call.Index] = g.Run(inOrderOf(g.Inputs, s.inputs))
		s.outputs = t.Inner[call.Index].Results()
	} else {
		s.apply()
	}
	t.Outputs[call.Index] = append(s.outputs, make([]Tensor, max(0, max(1, len(call.stored))-len(s.outputs)))...)
	return s.weights, !s.hasOtherWeights
}

// inOrderOf gives up on several inputs that go by key, since a call may list them in another order.
func inOrderOf(ports []Port, inputs []Tensor) []Tensor {
	if len(ports) > 1 && ports[0].Key != "" {
		return nil
	}
	return inputs
}

// A step is one layer applied to some inputs: what a rule reads, and what it fills.
type step struct {
	layer  *Layer
	config Value
	call   *Call
	inputs []Tensor
	rank   int // of the window, for a class whose name has "1D", "2D" or "3D"

	outputs         []Tensor
	weights         []Weight
	hasOtherWeights bool
	work            Work
}

func (s *step) apply() {
	switch s.layer.Kind {
	case Input:
	case Operator:
		s.applyOperator()
	case Stock:
		f := familyOf(s.layer.Class)
		s.rank = f.rank
		f.rule(s)
		s.quantize()
		s.adapt()
	default:
		opaque(s)
	}
	isBlind := len(s.inputs) == 0 || s.inputs[0].Shape == nil
	for i := range s.outputs {
		if s.outputs[i].Shape = sane(slices.Clone(s.outputs[i].Shape)); isBlind {
			s.outputs[i].Shape = nil
		}
	}
}

// input is the shape of the first input, which a rule may change. It is nil if that is not known.
func (s *step) input() tensor.Shape { return s.inputAt(0) }

func (s *step) inputAt(index int) tensor.Shape {
	if index < 0 || index >= len(s.inputs) {
		return nil
	}
	return slices.Clone(s.inputs[index].Shape)
}

// named is the shape of the input that is passed by a keyword, or else by its position.
func (s *step) named(keyword string, position int) tensor.Shape {
	return s.inputAt(slices.IndexFunc(s.call.Inputs, func(a Argument) bool {
		return a.Keyword == keyword || a.Keyword == "" && a.position == position
	}))
}

// size is a positive argument under one of the names that it has had, or -1.
func (s *step) size(names ...string) int64 { return max(-1, s.config.Get(names...).Int(-1)) }

// gives adds an output of the layer's own type.
func (s *step) gives(shape tensor.Shape) { s.givesAs(computeType(s.config), shape) }

func (s *step) givesAs(dtype tensor.DType, shape tensor.Shape) {
	s.outputs = append(s.outputs, Tensor{shape, dtype})
}

// has adds a trainable weight of the layer's own.
func (s *step) has(name string, shape ...int64) {
	s.weights = append(s.weights, Weight{Name: name, Shape: sane(append(tensor.Shape{}, shape...)), Trainable: true})
}

// keeps adds a weight that training does not change.
func (s *step) keeps(name string, shape tensor.Shape) {
	s.weights = append(s.weights, Weight{Name: name, Shape: slices.Clone(shape)})
}

func (s *step) hasBias(shape ...int64) {
	if s.config.Get("use_bias", "bias").Bool(true) {
		s.has("bias", shape...)
	}
}

// within gives the weights that add makes to an inner layer.
func (s *step) within(owner string, add func()) {
	first := len(s.weights)
	add()
	for i := first; i < len(s.weights); i++ {
		if inner := s.weights[i].Owner; inner != "" {
			s.weights[i].Owner = owner + "/" + inner
		} else {
			s.weights[i].Owner = owner
		}
	}
}
