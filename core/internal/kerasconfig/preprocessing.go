package kerasconfig

import (
	"math/bits"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules of the layers that encode categories, text and audio.

// encode gives the output for indices of a shape, in a vocabulary of a size.
func (s *step) encode(indices tensor.Shape, size int64) {
	switch mode := s.config.Get("output_mode").Text(); {
	case mode == "int" || mode == "":
		s.givesAs(tensor.Int64, indices)
	case mode == "one_hot" && (len(indices) < 2 || sizeAt(indices, -1) != 1):
		s.givesAs(tensor.Invalid, withAxis(indices, -1, size))
	default:
		s.givesAs(tensor.Invalid, withSize(indices, -1, size))
	}
}

// vocabularySize also notes that a vocabulary may be stored as a weight.
func (s *step) vocabularySize() int64 {
	s.hasOtherWeights = true
	if s.config.Get("pad_to_max_tokens").Bool(false) {
		return s.size("max_tokens")
	}
	return s.size("vocabulary_size")
}

func lookup(s *step) {
	s.encode(s.input(), s.vocabularySize())
	if s.config.Get("invert").Bool(false) && s.layer.Class == "StringLookup" {
		s.outputs[0].DType = tensor.String
	}
}

func textVectorization(s *step) {
	tokens := s.input()
	if s.config.Get("split").IsSet() {
		if len(tokens) > 1 && sizeAt(tokens, -1) == 1 {
			tokens = without(tokens, -1)
		}
		tokens = withAxis(tokens, -1, -1)
	}
	if length := s.size("output_sequence_length"); length >= 0 {
		tokens = withSize(tokens, -1, length)
	}
	s.encode(tokens, s.vocabularySize())
}

func binning(s *step) {
	size := s.size("num_tokens", "num_bins", "max_tokens")
	if boundaries := s.config.Get("bin_boundaries"); boundaries.IsList() {
		size = 1
		for range boundaries.Items() {
			size++
		}
	}
	s.hasOtherWeights = s.layer.Class == "Discretization" // Keras 2 keeps a summary of the data
	s.encode(s.input(), size)
}

func melSpectrogram(s *step) {
	frames := sum(quotient(sizeAt(s.input(), -1), s.size("sequence_stride")), 1)
	s.gives(withAxis(withSize(s.input(), -1, s.size("num_mel_bins")), -1, frames))
	s.multiplies(s.outputs[0].Shape, tensor.Shape{s.size("fft_length")/2 + 1})
}

func stftSpectrogram(s *step) {
	length := s.size("frame_length")
	fft := s.config.Get("fft_length").Int(1 << bits.Len64(uint64(max(1, length)-1)))
	bins, im := fft/2+1, s.imageOf(s.input(), 1)
	if mode := s.config.Get("mode").Text(); mode != "imag" {
		s.has("real_kernel", length, 1, bins)
	}
	if mode := s.config.Get("mode").Text(); mode != "real" {
		s.has("imag_kernel", length, 1, bins)
	}
	w := window{tensor.Shape{length}, tensor.Shape{s.config.Get("frame_step").Int(length / 2)}, tensor.Shape{1}, s.config.Get("padding").Text()}
	s.appliesKernels(im.resized(w.slide).shape())
	if im = im.resized(w.slide); s.config.Get("expand_dims").Bool(false) {
		im.extent = append(im.extent, bins)
	} else {
		im.channels = product(im.channels, bins)
	}
	s.gives(im.shape())
}
