package kerasconfig

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules of the recurrent layers, the wrappers and attention.

// cell adds the weights of a cell, and returns the widths of its output and its states.
// The states are nil if the cell is a custom one.
func (s *step) cell(class string, config Value, width int64) (output int64, states []int64) {
	class = strings.TrimSuffix(class, "Cell")
	if class == "StackedRNNCells" {
		var paths Paths
		for inner := range config.Get("cells").Items() {
			var own []int64
			s.within("cells/"+paths.Next(inner.Class()), func() { width, own = s.cell(inner.Class(), inner.Get("config"), width) })
			states = append(states, own...)
		}
		return width, states
	}
	units := max(-1, config.Get("units", "output_dim").Int(-1))
	gates := map[string]int64{"SimpleRNN": 1, "GRU": 3, "LSTM": 4}[strings.TrimPrefix(class, "CuDNN")]
	if gates == 0 {
		opaque(s)
		return -1, nil
	}
	s.has("kernel", width, product(gates, units))
	s.has("recurrent_kernel", units, product(gates, units))
	switch {
	case strings.HasPrefix(class, "CuDNN"):
		s.has("bias", product(2, gates, units))
	case !config.Get("use_bias").Bool(true):
	case config.Get("reset_after").Bool(false):
		s.has("bias", 2, product(gates, units))
	default:
		s.has("bias", product(gates, units))
	}
	if gates == 4 {
		return units, []int64{units, units}
	}
	return units, []int64{units}
}

func recurrent(s *step) {
	class, config, batch := s.layer.Class, s.config, sizeAt(s.input(), 0)
	if class == "RNN" {
		class, config = config.Get("cell").Class(), config.Get("cell").Get("config")
	}
	if s.config.Get("time_major").Bool(false) {
		batch = sizeAt(s.input(), 1)
	}
	var width int64
	var states []int64
	s.within("cell", func() { width, states = s.cell(class, config, sizeAt(s.input(), -1)) })
	s.appliesKernels(without(s.input(), -1))
	switch {
	case states == nil:
		return
	case s.config.Get("return_sequences").Bool(false):
		s.gives(withSize(s.input(), -1, width))
	default:
		s.gives(tensor.Shape{batch, width})
	}
	for _, state := range states[:min(len(states), maxOutputs)] {
		if s.config.Get("return_state").Bool(false) {
			s.gives(tensor.Shape{batch, state})
		}
	}
}

func cellAlone(s *step) {
	width, states := s.cell(s.layer.Class, s.config, sizeAt(s.input(), -1))
	s.appliesKernels(without(s.input(), -1))
	for _, size := range join([]int64{width}, states[:min(len(states), maxOutputs)]) {
		s.gives(withSize(s.input(), -1, size))
	}
}

func convolutionalLSTM(s *step) {
	im, w, gates := s.image(), s.window(), product(4, s.filters())
	s.within("cell", func() {
		s.has("kernel", join(w.size, []int64{im.channels, gates})...)
		s.has("recurrent_kernel", join(w.size, []int64{s.filters(), gates})...)
		s.hasBias(gates)
	})
	s.appliesKernels(im.resized(w.slide).positions())
	sequence := im.resized(w.slide).withChannels(s.filters())
	last := without(sequence, 1)
	if s.config.Get("return_sequences").Bool(false) {
		s.gives(sequence)
	} else {
		s.gives(last)
	}
	if s.config.Get("return_state").Bool(false) {
		s.gives(last)
		s.gives(last)
	}
}

// wrap applies a layer from the wrapper's config to an input, and takes its weights.
func (s *step) wrap(owner string, entry Value, input tensor.Shape) []Tensor {
	l := newLayer(entry, s.layer, 0)
	inner := &step{layer: l, config: l.Config, call: &Call{Inputs: make([]Argument, 1)}, inputs: []Tensor{{Shape: input}}}
	switch {
	case l.Graph == nil:
		inner.apply()
	case weigh(l) > MaxCalls:
		opaque(inner)
	default:
		settle(l)
		trace := l.Graph.Run(inner.inputs)
		inner.outputs, inner.work = trace.Results(), trace.work()
		inner.takeWeightsOf(l)
	}
	for i := range inner.weights {
		inner.weights[i].Trainable = inner.weights[i].Trainable && l.Trainable
	}
	s.within(owner, func() { s.weights = append(s.weights, inner.weights...) })
	s.hasOtherWeights = s.hasOtherWeights || inner.hasOtherWeights
	s.work.add(inner.work, 1)
	if len(inner.outputs) == 0 {
		return make([]Tensor, 1)
	}
	return inner.outputs
}

func (s *step) takeWeightsOf(model *Layer) {
	var paths Paths
	for _, l := range model.Graph.Layers {
		if l.Kind == Operator {
			continue
		}
		s.within("layers/"+paths.Next(l.Class), func() {
			if l.Graph != nil {
				s.takeWeightsOf(l)
			}
			for _, w := range l.Weights {
				w.Trainable = w.Trainable && l.IsTrainable()
				s.weights = append(s.weights, w)
			}
		})
		s.hasOtherWeights = s.hasOtherWeights || !l.WeightsAreKnown
	}
}

// Paths names the members of a list of layers as Keras does in a file of weights.
type Paths map[string]int

// Next is "dense" for the first Dense, "dense_1" for the second, and so on.
func (p *Paths) Next(class string) string {
	if *p == nil {
		*p = Paths{}
	}
	if class == "GroupQueryAttention" { // the one class that is exported under another name than its own
		class = "GroupedQueryAttention"
	}
	name := SnakeCase(class[strings.LastIndexByte(class, '>')+1:])
	if (*p)[name]++; (*p)[name] > 1 {
		return name + "_" + strconv.Itoa((*p)[name]-1)
	}
	return name
}

func bidirectional(s *step) {
	forward := s.wrap("forward_layer", s.config.Get("layer"), s.input())
	var backward []Tensor
	if own := s.config.Get("backward_layer"); own.IsSet() {
		backward = s.wrap("backward_layer", own, s.input())
	} else if backward = forward; len(s.weights) < maxOutputs { // wrappers of wrappers would double them again and again
		s.work.add(s.work, 1)
		for _, w := range slices.Clone(s.weights) {
			w.Owner = "backward_layer" + strings.TrimPrefix(w.Owner, "forward_layer")
			s.weights = append(s.weights, w)
		}
	}
	switch mode := s.config.Get("merge_mode"); {
	case mode.Text() == "concat" || !mode.Exists():
		s.gives(concatenated([]Tensor{forward[0], backward[0]}, -1))
	case mode.IsSet():
		s.gives(forward[0].Shape)
	default:
		s.outputs = []Tensor{forward[0], backward[0]}
	}
	s.outputs = slices.Concat(s.outputs, forward[1:], backward[1:])
	s.outputs = s.outputs[:min(len(s.outputs), maxOutputs)]
}

func timeDistributed(s *step) {
	for _, output := range s.wrap("layer", s.config.Get("layer"), without(s.input(), 1)) {
		s.givesAs(output.DType, withAxis(output.Shape, 1, sizeAt(s.input(), 1)))
	}
	step := s.work
	s.work = Work{}
	s.work.add(step, sizeAt(s.input(), 1))
}

func spectralNormalization(s *step) {
	s.outputs = s.wrap("layer", s.config.Get("layer"), s.input())
	if len(s.weights) > 0 {
		s.weights = slices.Insert(s.weights, 0, Weight{Name: "vector_u", Shape: tensor.Shape{1, sizeAt(s.weights[0].Shape, -1)}})
	}
	s.hasOtherWeights = true // a file may have the kernel with the wrapper too
}

func pipeline(s *step) {
	s.outputs = []Tensor{{Shape: s.input()}}
	var paths Paths
	for entry := range s.config.Get("layers").Items() {
		s.outputs = s.wrap("layers/"+paths.Next(entry.Class()), entry, s.outputs[0].Shape)
	}
	s.hasOtherWeights = s.hasOtherWeights || len(s.weights) > 0
}

func attention(s *step) {
	query, value := s.input(), s.inputAt(1)
	switch isScaled := s.config.Get("use_scale").Bool(false); {
	case isScaled && s.layer.Class == "AdditiveAttention":
		s.has("scale", sizeAt(query, -1))
	case isScaled:
		s.has("scale")
	}
	if s.config.Get("score_mode").Text() == "concat" {
		s.has("concat_score_weight")
	}
	s.gives(withSize(query, -1, sizeAt(value, -1)))
	scores := withSize(query, -1, sizeAt(value, -2))
	if s.multiplies(scores, tensor.Shape{sizeAt(value, -1)}); s.layer.Class == "Attention" && s.config.Get("score_mode").Text() != "concat" {
		s.multiplies(scores, tensor.Shape{sizeAt(query, -1)})
	}
	if s.call.Keywords.Get("return_attention_scores").Bool(false) {
		s.gives(scores)
	}
}

// projection adds an inner dense layer from some axes to others, which runs at each position of an input.
func (s *step) projection(name string, input, from, to tensor.Shape) {
	s.multiplies(without(input, -1), from, to)
	s.within(name+"_dense", func() {
		s.has("kernel", join(from, to)...)
		s.hasBias(to...)
	})
}

func multiHeadAttention(s *step) {
	heads, keyWidth := s.size("num_heads"), s.size("key_dim")
	s.attend(heads, heads, keyWidth, s.config.Get("value_dim").Int(keyWidth))
}

func groupedQueryAttention(s *step) {
	s.attend(s.size("num_query_heads"), s.size("num_key_value_heads"), s.size("head_dim"), s.size("head_dim"))
}

func (s *step) attend(heads, keyHeads, keyWidth, valueWidth int64) {
	query, value, key := s.named("query", 0), s.named("value", 1), s.named("key", 2)
	if !slices.ContainsFunc(s.call.Inputs, func(a Argument) bool { return a.Keyword == "key" || a.Keyword == "" && a.position == 2 }) {
		key = value
	}
	last := []int64{-1}
	width := s.config.Get("output_shape").ints(1)
	if width == nil {
		width = pick(query, last)
	}
	s.projection("query", query, pick(query, last), tensor.Shape{heads, keyWidth})
	s.projection("key", key, pick(key, last), tensor.Shape{keyHeads, keyWidth})
	if s.config.Get("use_gate").Bool(false) {
		s.projection("gate", query, pick(query, last), tensor.Shape{heads, valueWidth})
	}
	s.projection("value", value, pick(value, last), tensor.Shape{keyHeads, valueWidth})
	s.projection("output", query, tensor.Shape{heads, valueWidth}, width)
	if query == nil {
		return
	}
	keys := without(key, 0, -1) // that each query is compared with
	if axes := s.config.Get("attention_axes").ints(1); len(axes) > 0 {
		keys = pick(key, axes)
	}
	s.multiplies(without(query, -1), keys, tensor.Shape{heads, sum(keyWidth, valueWidth)})
	s.gives(join(without(query, -1), width))
	switch {
	case !s.call.Keywords.Get("return_attention_scores").Bool(false):
	case len(query) == 3:
		s.gives(tensor.Shape{query[0], heads, query[1], sizeAt(value, 1)})
	default:
		s.gives(nil)
	}
}
