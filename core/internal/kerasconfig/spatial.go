package kerasconfig

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// The rules of the layers that slide a window, or change the size of an image.

// An image is a shape taken apart. Its extent has one size for each axis of the window.
type image struct {
	batch, extent  tensor.Shape
	channels       int64
	channelsFirst  bool
	hasAnotherRank bool
}

func (s *step) image() image { return s.imageOf(s.input(), s.rank) }

func (s *step) imageOf(shape tensor.Shape, rank int) image {
	order := s.config.Get("data_format", "dim_ordering").Text()
	im := image{extent: filled(rank, -1), channels: -1, channelsFirst: order == "channels_first" || order == "th"}
	if im.hasAnotherRank = len(shape) <= rank; im.hasAnotherRank {
		return im
	}
	im.batch, shape = shape[:len(shape)-rank-1], shape[len(shape)-rank-1:]
	if im.channelsFirst {
		im.channels, im.extent = shape[0], shape[1:]
	} else {
		im.channels, im.extent = shape[rank], shape[:rank]
	}
	return im
}

func (im image) withChannels(channels int64) tensor.Shape {
	switch {
	case im.hasAnotherRank:
		return nil
	case im.channelsFirst:
		return join(im.batch, []int64{channels}, im.extent)
	}
	return join(im.batch, im.extent, []int64{channels})
}

func (im image) shape() tensor.Shape { return im.withChannels(im.channels) }

func (im image) resized(resize func(axis int, size int64) int64) image {
	im.extent = slices.Clone(im.extent)
	for axis, size := range im.extent {
		im.extent[axis] = resize(axis, size)
	}
	return im
}

// perAxis is an argument that has one number for each axis of the window, or one for them all.
func (s *step) perAxis(fallback int64, names ...string) tensor.Shape {
	argument := s.config.Get(names...)
	if !argument.IsSet() {
		return filled(s.rank, fallback)
	}
	if sizes := argument.ints(s.rank); len(sizes) == s.rank {
		return sizes
	}
	return filled(s.rank, -1)
}

type window struct {
	size, stride, dilation tensor.Shape
	padding                string
}

func (s *step) window() window {
	w := window{
		size:     s.perAxis(-1, "kernel_size", "pool_size", "filter_length", "pool_length"),
		stride:   s.perAxis(1, "strides", "subsample", "subsample_length", "stride"),
		dilation: s.perAxis(1, "dilation_rate", "atrous_rate"),
		padding:  s.config.Get("padding", "border_mode").Text(),
	}
	// Keras 1 has an argument for each axis.
	for axis, names := range [][]string{{"nb_row", "kernel_dim1"}, {"nb_col", "kernel_dim2"}, {"kernel_dim3"}}[:s.rank] {
		w.size[axis] = s.config.Get(names...).Int(w.size[axis])
	}
	return w
}

// span is how far the window reaches along an axis.
func (w window) span(axis int) int64 { return sum(product(w.size[axis]-1, w.dilation[axis]), 1) }

func (w window) slide(axis int, size int64) int64 {
	switch span := w.span(axis); {
	case w.padding == "same" || w.padding == "causal":
	case span < 0:
		return -1
	case w.padding == "full":
		size = shifted(size, span-1)
	default:
		size = shifted(size, 1-span)
	}
	return quotient(shifted(size, w.stride[axis]-1), w.stride[axis])
}

func (s *step) filters() int64 { return s.size("filters", "nb_filter") }

func convolution(s *step) {
	im, w := s.image(), s.window()
	s.has("kernel", join(w.size, []int64{quotient(im.channels, s.config.Get("groups").Int(1)), s.filters()})...)
	s.hasBias(s.filters())
	s.gives(im.resized(w.slide).withChannels(s.filters()))
	s.appliesKernels(im.resized(w.slide).positions())
}

func transposedConvolution(s *step) {
	im, w, extra := s.image(), s.window(), s.perAxis(-1, "output_padding")
	s.has("kernel", join(w.size, []int64{s.filters(), im.channels})...)
	s.appliesKernels(im.positions())
	s.hasBias(s.filters())
	s.gives(im.resized(func(axis int, size int64) int64 {
		span, spread := w.span(axis), product(size, w.stride[axis])
		switch {
		case span < 0:
			return -1
		case extra[axis] < 0 && w.padding == "same":
			return spread
		case extra[axis] < 0:
			return shifted(spread, max(0, span-w.stride[axis]))
		case w.padding == "same":
			span %= 2
		}
		return shifted(spread, span-w.stride[axis]+extra[axis])
	}).withChannels(s.filters()))
}

func depthwiseConvolution(s *step) {
	im, w, multiplier := s.image(), s.window(), s.config.Get("depth_multiplier").Int(1)
	name := "kernel"
	if s.config.Get("groups", "kernel_initializer").Exists() || !s.config.Get("dtype").IsObject() && !s.layer.Entry.Get("module").Exists() {
		name = "depthwise_kernel" // before Keras 3
	}
	s.has(name, join(w.size, []int64{im.channels, multiplier})...)
	s.hasBias(product(im.channels, multiplier))
	s.gives(im.resized(w.slide).withChannels(product(im.channels, multiplier)))
	s.appliesKernels(im.resized(w.slide).positions())
}

func separableConvolution(s *step) {
	im, w, multiplier := s.image(), s.window(), s.config.Get("depth_multiplier").Int(1)
	s.has("depthwise_kernel", join(w.size, []int64{im.channels, multiplier})...)
	s.has("pointwise_kernel", join(filled(s.rank, 1), []int64{product(im.channels, multiplier), s.filters()})...)
	s.hasBias(s.filters())
	s.gives(im.resized(w.slide).withChannels(s.filters()))
	s.appliesKernels(im.resized(w.slide).positions())
}

func locallyConnected(s *step) {
	im, w := s.image(), s.window()
	result := im.resized(w.slide)
	s.has("kernel", product(result.extent...), product(product(w.size...), im.channels), s.filters())
	if s.config.Get("implementation").Int(1) != 1 {
		s.weights[0].Shape = nil
	}
	s.hasBias(join(result.extent, []int64{s.filters()})...)
	s.gives(result.withChannels(s.filters()))
	s.multiplies(s.outputs[0].Shape, w.size, tensor.Shape{im.channels})
}

func pooling(s *step) {
	w := s.window()
	if !s.config.Get("strides", "stride").IsSet() {
		w.stride = w.size
	}
	s.gives(s.image().resized(w.slide).shape())
}

func globalPooling(s *step) {
	im := s.image()
	if im.extent = nil; s.config.Get("keepdims").Bool(false) {
		im.extent = filled(s.rank, 1)
	}
	s.gives(im.shape())
}

func adaptivePooling(s *step) {
	im := s.image()
	im.extent = s.perAxis(-1, "output_size")
	s.gives(im.shape())
}

func upSampling(s *step) {
	factors := s.perAxis(2, "size", "length")
	s.gives(s.image().resized(func(axis int, size int64) int64 { return product(size, factors[axis]) }).shape())
}

func zeroPadding(s *step) { s.changeEdges("padding", 1) }

func cropping(s *step) { s.changeEdges("cropping", -1) }

func (s *step) changeEdges(name string, sign int64) {
	edges := s.config.Get(name)
	s.gives(s.image().resized(func(axis int, size int64) int64 {
		both := edges
		if flat := edges.Shape(); len(flat) == 2*s.rank {
			return shifted(size, sign*(flat[2*axis]+flat[2*axis+1]))
		} else if edges.IsList() {
			both = edges.At(axis)
		}
		if pair := both.ints(2); len(pair) == 2 {
			return shifted(size, sign*(pair[0]+pair[1]))
		}
		return -1
	}).shape())
}

func resizing(s *step) {
	im := s.imageOf(s.input(), 2)
	im.extent = tensor.Shape{s.size("height"), s.size("width")}
	s.gives(im.shape())
}

func randomSize(s *step) {
	if s.layer.Class == "RandomHeight" {
		s.gives(withSize(s.input(), -3, -1))
	} else {
		s.gives(withSize(s.input(), -2, -1))
	}
}
