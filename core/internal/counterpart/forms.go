package counterpart

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/behaviour"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A form is something that a converter may make of a weight, before it moves the axes and rounds.
type form struct {
	weight *weights.Weight
	parts  []*weights.Weight // all that is folded into it
	shape  tensor.Shape
	step   float64 // how finely the weight itself is stored, if it is quantized
	sample []element
	isUsed bool

	vector []float64 // all its values, if it is worked out
	scale  []float64 // or else for each channel, if the stored values are multiplied
	run    int64     // how many values in a row have one channel
}

type element struct {
	position int64
	value    float64
}

func (f *form) first() float64 { return f.sample[0].value }

func (f *form) isFolded() bool { return f.parts != nil || f.scale != nil }

func (f *form) factor(position int64) float64 {
	if f.scale == nil {
		return 1
	}
	return f.scale[position/f.run%int64(len(f.scale))]
}

const sampleRuns, sampleRun = 4, 48

// eachRun visits a few runs that are spread over a tensor, since its first rows may be padding.
func eachRun(size int64, visit func(first, count int64)) {
	if size <= sampleRuns*sampleRun {
		visit(0, size)
		return
	}
	for i := range int64(sampleRuns) {
		visit(i*((size-sampleRun)/(sampleRuns-1)), sampleRun)
	}
}

// storedForm is nil if the weight cannot be read.
func (s *Search) storedForm(w *weights.Weight) *form {
	values, err := w.Real()
	f := &form{weight: w, shape: w.Shape}
	eachRun(sizeOf(w), func(first, count int64) {
		var numbers []float64
		if err == nil {
			numbers, err = s.reader.Read(values, first, count)
		}
		for i, x := range numbers {
			f.sample = append(f.sample, element{first + int64(i), x})
		}
	})
	if err != nil {
		return nil
	}
	if q := w.Quantization; q != nil && len(q.Scales) > 0 {
		f.step = slices.Max(q.Scales)
	}
	return f
}

func workedOut(w *weights.Weight, parts []*weights.Weight, shape tensor.Shape, values []float64) *form {
	f := &form{weight: w, parts: parts, shape: shape, vector: values}
	eachRun(int64(len(values)), func(first, count int64) {
		for at := first; at < first+count; at++ {
			f.sample = append(f.sample, element{at, values[at]})
		}
	})
	return f
}

// pieces cuts a recurrent layer's weight as the converter does: an LSTM's into four gates, and a GRU's bias into its two rows.
func (s *Search) pieces(w *weights.Weight, isWanted func(size int64) bool) (forms []*form) {
	const maxSize = 1 << 24
	name, size := strings.ToLower(w.Name), sizeOf(w)
	if len(w.Shape) == 0 || len(w.Shape) > 2 || size > maxSize {
		return nil
	}
	count, width := int64(4), w.Shape[len(w.Shape)-1]
	switch {
	case len(w.Shape) == 2 && w.Shape[0] == 2 && strings.HasSuffix(name, "bias"):
		count, width = 2, size
	case width%count != 0 || !strings.Contains(name, "lstm") && !strings.Contains(name, "cell"):
		return nil
	}
	values, err := w.Real()
	if err != nil || !isWanted(size/count) {
		return nil
	}
	numbers, err := s.reader.Read(values, 0, size)
	for piece := int64(0); piece < count && err == nil; piece++ {
		var cut []float64
		for start := piece * width / count; start < size; start += width {
			cut = append(cut, numbers[start:start+width/count]...)
		}
		forms = append(forms, workedOut(w, nil, tensor.Shape{size / width, width / count}, cut))
	}
	return forms
}

// foldedForms is the bias, and either the scaled kernel or the scale by itself.
func foldedForms(a behaviour.Affine, kernel *form) (forms []*form) {
	parts := slices.Concat(a.Scale.Parts, a.Shift.Parts)
	addVector := func(c behaviour.Channels) {
		if c.Weight != nil {
			forms = append(forms, workedOut(c.Weight, parts, tensor.Shape{int64(len(c.Values))}, c.Values))
		}
	}
	addVector(a.Shift)
	if a.Kernel == nil {
		addVector(a.Scale)
	} else if kernel != nil && a.Scale.Values != nil {
		f := &form{weight: a.Kernel, parts: parts, shape: kernel.shape, step: kernel.step, sample: slices.Clone(kernel.sample), scale: a.Scale.Values, run: 1}
		if a.IsTransposed {
			f.run = f.shape[len(f.shape)-1]
		}
		for i := range f.sample {
			f.sample[i].value *= f.factor(f.sample[i].position)
		}
		forms = append(forms, f)
	}
	return forms
}

// A layout sees the source as [rows, channels, run], and the target as [channels, rows, run]. That covers
// every kernel that TensorFlow Lite turns. With one row, nothing moves.
type layout struct{ rows, channels, run int64 }

func (l layout) moved(position int64) int64 {
	row, channel := position/l.run/l.channels, position/l.run%l.channels
	return (channel*l.rows+row)*l.run + position%l.run
}

func layouts(source, target tensor.Shape) []layout {
	size, _ := source.Elements()
	found := []layout{{1, size, 1}}
	front := slices.IndexFunc(target, func(length int64) bool { return length > 1 })
	if len(source) < 2 || front < 0 || target[front] == size {
		return found
	}
	channels, last := target[front], len(source)-1
	for axis, product := last, int64(1); axis > 0 && product < channels; axis-- {
		if product *= source[axis]; product == channels {
			found = append(found, layout{size / channels, channels, 1})
		}
	}
	if last > 1 && source[last-1] == channels && source[last] > 1 {
		found = append(found, layout{size / channels / source[last], channels, source[last]})
	}
	return found
}
