package kerasconfig

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules of the dense, merging, reshaping and normalizing layers.

func unchanged(s *step) { s.gives(s.input()) }

func identity(s *step) { s.outputs = slices.Clone(s.inputs) }

func unchangedWithWeights(s *step) {
	s.hasOtherWeights = true
	unchanged(s)
}

func opaque(s *step) { s.hasOtherWeights, s.work.IsOpaque = true, true }

func lambda(s *step) {
	s.work.IsOpaque = true
	if stated := s.config.Get("output_shape").Shape(); stated != nil {
		s.givesAs(tensor.Invalid, join([]int64{sizeAt(s.input(), 0)}, stated))
	}
}

func dense(s *step) {
	units := s.size("units", "output_dim")
	s.has("kernel", sizeAt(s.input(), -1), units)
	s.hasBias(units)
	s.appliesKernels(without(s.input(), -1))
	s.gives(withSize(s.input(), -1, units))
}

func keras1Dense(s *step) {
	if units := s.size("output_dim"); units >= 0 {
		s.gives(withSize(s.input(), -1, units))
	} else {
		unchanged(s)
	}
	opaque(s)
}

func embedding(s *step) {
	tokens, width := s.size("input_dim"), s.size("output_dim")
	if s.has("embeddings", tokens, width); !s.config.Get("tie_weights").Bool(true) {
		s.has("reverse_embeddings", width, tokens)
	}
	if s.call.Keywords.Get("reverse").Bool(false) {
		s.gives(withSize(s.input(), -1, tokens))
		s.multiplies(s.outputs[0].Shape, tensor.Shape{width})
	} else {
		s.gives(withAxis(s.input(), -1, width))
	}
}

func einsumDense(s *step) {
	operands, result, _ := strings.Cut(s.config.Get("equation").Text(), "->")
	given, kernel, _ := strings.Cut(operands, ",")
	input, stated, letters := s.input(), s.config.Get("output_shape").ints(1), strings.Trim(result, ".")
	if len(operands)+len(result) > 4*maxRank {
		opaque(s)
		return
	}
	sizes := map[rune]int64{}
	// The stated shape leaves out the batch, or all that "..." stands for.
	for i, letter := range letters {
		sizes[letter] = sizeAt(stated, int64(i-len(letters)))
	}
	own, first := strings.Trim(given, "."), 0
	if strings.HasPrefix(given, "...") {
		first = -len(own)
	}
	for i, letter := range own {
		if size, isStated := sizes[letter]; !isStated || size < 0 {
			sizes[letter] = sizeAt(input, int64(first+i))
		}
	}
	shapeOf := func(letters string) (shape tensor.Shape) {
		for _, letter := range letters {
			size, isKnown := sizes[letter]
			if !isKnown {
				size = -1
			}
			shape = append(shape, size)
		}
		return shape
	}
	s.has("kernel", shapeOf(kernel)...)
	if axes := s.config.Get("bias_axes").Text(); strings.ContainsAny(letters, axes) {
		spanned := letters[strings.IndexAny(letters, axes):]
		bias := shapeOf(spanned)
		for i, letter := range []rune(spanned) {
			if !strings.ContainsRune(axes, letter) {
				bias[i] = 1
			}
		}
		if strings.HasSuffix(result, "...") {
			bias = join(bias, filled(max(0, len(input)-len(own)), 1))
		}
		s.has("bias", bias...)
	}
	switch {
	case strings.HasPrefix(result, "..."):
		s.gives(join(input[:max(0, len(input)-len(own))], shapeOf(letters)))
	case strings.HasSuffix(result, "..."):
		s.gives(join(shapeOf(letters), tail(input, len(own))))
	default:
		s.gives(shapeOf(letters))
	}
	summed := strings.Map(func(letter rune) rune {
		if strings.ContainsRune(letters, letter) {
			return -1
		}
		return letter
	}, own)
	if input == nil {
		s.multiplies(nil)
	}
	s.multiplies(s.outputs[0].Shape, join(shapeOf(summed)))
}

// quantize adds the weights that a quantized policy brings.
func (s *step) quantize() {
	mode, _, isQuantized := strings.Cut(Policy(s.config), "_from_")
	if !isQuantized || len(s.weights) == 0 || s.weights[0].Name != "kernel" && s.weights[0].Name != "embeddings" {
		return
	}
	switch main := s.weights[0]; {
	case main.Owner != "": // the inner layers have their own policies, which are not stored
	case mode == "float8":
		for _, name := range [...]string{"inputs", "kernel", "outputs_grad"} {
			s.has(name + "_scale")
			s.has(name+"_amax_history", s.config.Get("dtype").Get("config").Get("amax_history_length").Int(1024))
		}
		return
	case mode == "int8":
		s.weights[0].Trainable = false
		s.keeps(main.Name+"_scale", nil)
		s.hasOtherWeights = s.layer.Class == "ReversibleEmbedding"
		return
	case strings.HasPrefix(mode, "int4"): // packed, and laid out differently by each release
		s.weights[0].Trainable, s.weights[0].Shape = false, nil
		s.keeps(main.Name+"_scale", nil)
		s.keeps(main.Name+"_zero", nil)
		s.keeps("g_idx", nil)
	default:
		s.weights = nil
	}
	s.hasOtherWeights = true
}

// adapt adds the two factors that LoRA trains in place of the kernel.
func (s *step) adapt() {
	rank := s.size("lora_rank")
	if rank <= 0 || len(s.weights) == 0 {
		return
	}
	main := s.weights[0]
	s.weights[0].Trainable = false
	s.weights = append(s.weights,
		Weight{Name: "lora_" + main.Name + "_a", Shape: sane(withSize(main.Shape, -1, rank)), Trainable: true, IsAdapter: true},
		Weight{Name: "lora_" + main.Name + "_b", Shape: sane(tensor.Shape{rank, sizeAt(main.Shape, -1)}), Trainable: true, IsAdapter: true})
}

// merged is the inputs that are passed as the first argument, without any mask.
func (s *step) merged() (inputs []Tensor) {
	for i, argument := range s.call.Inputs {
		if argument.Keyword == s.call.Inputs[0].Keyword && argument.position == s.call.Inputs[0].position {
			inputs = append(inputs, s.inputs[i])
		}
	}
	return inputs
}

// merge lines up the batch axes, and broadcasts the rest.
func merge(s *step) {
	batch, rest := tensor.Shape{1}, tensor.Shape{}
	for _, input := range s.merged() {
		batch, rest = broadcast(batch, tensor.Shape{sizeAt(input.Shape, 0)}), broadcast(rest, tail(input.Shape, 1))
	}
	s.gives(withAxis(rest, 0, batch[0]))
}

func concatenate(s *step) {
	s.gives(concatenated(s.merged(), s.config.Get("axis", "concat_axis").Int(-1)))
}

func dot(s *step) {
	axes := s.config.Get("axes", "dot_axes").ints(2)
	a, b := without(s.input(), sizeAt(axes, 0)), without(s.inputAt(1), sizeAt(axes, 1))
	switch {
	case a == nil || b == nil:
		s.gives(nil)
	case len(a)+len(b) == 2:
		s.gives(join(a, []int64{1}))
	default:
		s.gives(join(a, tail(b, 1)))
	}
	s.multiplies(s.outputs[0].Shape, pick(s.input(), tensor.Shape{sizeAt(axes, 0)}))
}

func keras1Merge(s *step) {
	switch s.config.Get("mode").Text() {
	case "sum", "mul", "ave", "max":
		merge(s)
	case "concat":
		concatenate(s)
	case "dot":
		dot(s)
	}
	if s.config.Get("layers").Exists() { // the first layer of a Sequential model holds the models that it merges
		s.outputs = nil
		opaque(s)
	}
}

func flatten(s *step) { s.gives(tensor.Shape{sizeAt(s.input(), 0), product(tail(s.input(), 1)...)}) }

func reshape(s *step) {
	s.gives(withAxis(reshaped(tail(s.input(), 1), s.config.Get("target_shape").Shape()), 0, sizeAt(s.input(), 0)))
}

func permute(s *step) { s.gives(pick(s.input(), join([]int64{0}, s.config.Get("dims").Shape()))) }

func repeatVector(s *step) { s.gives(withAxis(s.input(), 1, s.size("n"))) }

// hasLike adds a weight whose shape is unknown if even the rank of the input is.
func (s *step) hasLike(name string, shape tensor.Shape) {
	if s.has(name, shape...); s.input() == nil {
		s.weights[len(s.weights)-1].Shape = nil
	}
}

func parametricReLU(s *step) {
	slopes := s.input()
	for _, axis := range s.config.Get("shared_axes").ints(1) {
		slopes = withSize(slopes, axis, 1)
	}
	s.hasLike("alpha", tail(slopes, 1))
	unchanged(s)
}

// normalized is the sizes of the axes that have their own statistics.
func (s *step) normalized() tensor.Shape {
	axes := []int64{-1}
	if axis := s.config.Get("axis"); axis.Exists() {
		axes = axis.ints(1)
	}
	return pick(s.input(), axes)
}

func (s *step) hasScaleAndCenter(shape tensor.Shape) {
	isRMS := s.config.Get("rms_scaling").Bool(false)
	if s.config.Get("scale").Bool(true) || isRMS {
		s.has("gamma", shape...)
	}
	if s.config.Get("center").Bool(true) && !isRMS {
		s.has("beta", shape...)
	}
}

func batchNormalization(s *step) {
	shape := s.normalized()
	s.hasScaleAndCenter(shape)
	s.keeps("moving_mean", shape)
	s.keeps("moving_variance", shape)
	if s.config.Get("renorm").Bool(false) {
		for _, name := range [...]string{"moving_stddev", "renorm_mean", "renorm_stddev"} {
			s.keeps(name, shape)
		}
		s.hasOtherWeights = true // in releases before 2.1
	}
	s.hasOtherWeights = s.hasOtherWeights || len(shape) != 1 || s.config.Get("virtual_batch_size").IsSet()
	unchanged(s)
}

func layerNormalization(s *step) {
	s.hasScaleAndCenter(s.normalized())
	unchanged(s)
}

func rmsNormalization(s *step) {
	s.has("scale", s.normalized()...)
	unchanged(s)
}

func normalization(s *step) {
	if !s.config.Get("mean").IsSet() {
		s.keeps("mean", s.normalized())
		s.keeps("variance", s.normalized())
		s.keeps("count", tensor.Shape{})
	}
	unchanged(s)
}
