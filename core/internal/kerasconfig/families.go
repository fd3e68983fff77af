package kerasconfig

import (
	"strings"
	"sync"
)

// A Group is the kind of work that a layer does.
type Group int

// The groups of layers.
const (
	OtherGroup Group = iota
	LinearGroup
	ArithmeticGroup
	ActivationGroup
	NormalizationGroup
	PoolingGroup
	ShapeGroup
	RecurrentGroup
	PreprocessingGroup
	NoiseGroup
	InputGroup
)

// A family is the stock classes that differ only in their rank.
type family struct {
	rule    func(*step)
	group   Group
	summary string
	rank    int
}

// families has each class without its "1D", "2D" or "3D", under each name that it has had.
var families func() map[string]family

// The rules of wrappers look up other rules, which a variable's own value may not do.
func init() { families = sync.OnceValue(listFamilies) }

func listFamilies() map[string]family {
	all := map[string]family{}
	add := func(group Group, rule func(*step), names, summary string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = family{rule: rule, group: group, summary: summary}
		}
	}
	add(LinearGroup, dense, "Dense TimeDistributedDense", "Multiplies the last axis by a matrix, and adds a bias.")
	add(LinearGroup, einsumDense, "EinsumDense", "Multiplies by a kernel as an einsum equation says.")
	add(LinearGroup, embedding, "Embedding ReversibleEmbedding", "Looks up a vector for each integer.")
	add(LinearGroup, convolution, "Conv Convolution AtrousConvolution", "Slides filters over the input.")
	add(LinearGroup, transposedConvolution, "ConvTranspose ConvolutionTranspose Deconvolution", "Reverses the shape of a convolution, usually to enlarge the input.")
	add(LinearGroup, depthwiseConvolution, "DepthwiseConv", "Slides filters over each channel alone.")
	add(LinearGroup, separableConvolution, "SeparableConv SeparableConvolution", "A depthwise convolution, and then one that mixes the channels.")
	add(LinearGroup, locallyConnected, "LocallyConnected", "A convolution with other filters at each position.")
	add(LinearGroup, multiHeadAttention, "MultiHeadAttention", "Attends from a query to keys and values, with several heads.")
	add(LinearGroup, groupedQueryAttention, "GroupQueryAttention GroupedQueryAttention", "Attention in which several query heads share a key and a value.")
	add(LinearGroup, attention, "Attention AdditiveAttention", "Weights the values by how well the keys match the query.")
	add(LinearGroup, dot, "Dot", "The dot product of two inputs, for each example.")
	add(LinearGroup, keras1Dense, "Highway MaxoutDense", "A gated or maximum form of Dense, from Keras 1.")
	add(LinearGroup, spectralNormalization, "SpectralNormalization", "Runs a layer with its kernel divided by its largest singular value.")

	add(RecurrentGroup, recurrent, "SimpleRNN GRU LSTM CuDNNGRU CuDNNLSTM RNN", "Runs a cell over the time steps, and carries its state along.")
	add(RecurrentGroup, convolutionalLSTM, "ConvLSTM", "An LSTM whose products are convolutions.")
	add(RecurrentGroup, cellAlone, "SimpleRNNCell GRUCell LSTMCell StackedRNNCells", "One time step of a recurrent layer.")
	add(RecurrentGroup, bidirectional, "Bidirectional", "Runs a recurrent layer forwards and a second one backwards.")
	add(RecurrentGroup, timeDistributed, "TimeDistributed", "Applies one layer to each time step.")

	add(ArithmeticGroup, merge, "Add Subtract Multiply Average Maximum Minimum", "Combines its inputs element by element.")
	add(ArithmeticGroup, keras1Merge, "Merge", "Combines its inputs as its mode says, in Keras 1.")
	add(ActivationGroup, unchanged, "Activation ReLU LeakyReLU ELU ThresholdedReLU Softmax", "Applies an activation function.")
	add(ActivationGroup, parametricReLU, "PReLU", "A ReLU that learns its slope for negative values.")
	add(ActivationGroup, unchangedWithWeights, "ParametricSoftplus SReLU", "An activation with learned parameters, from Keras 1.")

	add(NormalizationGroup, batchNormalization, "BatchNormalization BatchNormalizationV1 BatchNormalizationV2 SyncBatchNormalization", "Normalizes by the mean and variance that were seen in training.")
	add(NormalizationGroup, layerNormalization, "LayerNormalization GroupNormalization", "Normalizes each example by its own mean and variance.")
	add(NormalizationGroup, rmsNormalization, "RMSNormalization", "Divides each example by its root mean square.")
	add(NormalizationGroup, unchanged, "UnitNormalization", "Scales each vector to length 1.")
	add(NormalizationGroup, normalization, "Normalization", "Normalizes by a fixed mean and variance.")

	add(PoolingGroup, pooling, "MaxPooling MaxPool AveragePooling AvgPool", "Reduces each window to one value.")
	add(PoolingGroup, globalPooling, "GlobalMaxPooling GlobalMaxPool GlobalAveragePooling GlobalAvgPool", "Reduces each channel to one value.")
	add(PoolingGroup, adaptivePooling, "AdaptiveMaxPooling AdaptiveAveragePooling", "Pools to a fixed output size.")

	add(ShapeGroup, concatenate, "Concatenate", "Joins its inputs along an axis.")
	add(ShapeGroup, flatten, "Flatten", "Makes each example one vector.")
	add(ShapeGroup, reshape, "Reshape", "Gives each example another shape.")
	add(ShapeGroup, permute, "Permute", "Reorders the axes.")
	add(ShapeGroup, repeatVector, "RepeatVector", "Repeats a vector along a new time axis.")
	add(ShapeGroup, upSampling, "UpSampling", "Enlarges the input by a whole factor.")
	add(ShapeGroup, zeroPadding, "ZeroPadding", "Adds zeros at the edges.")
	add(ShapeGroup, cropping, "Cropping", "Cuts off the edges.")
	add(ShapeGroup, identity, "Identity Layer", "Passes its input on.")
	add(ShapeGroup, unchanged, "Masking", "Marks the time steps that later layers skip.")

	add(NoiseGroup, unchanged, "Dropout SpatialDropout AlphaDropout GaussianDropout GaussianNoise", "Adds noise in training, and otherwise passes its input on.")
	add(NoiseGroup, unchanged, "ActivityRegularization AddLoss", "Adds to the loss, and passes its input on.")
	add(NoiseGroup, unchangedWithWeights, "AddMetric", "Adds to the metrics, and passes its input on.")
	add(NoiseGroup, unchanged, `AugMix CutMix MixUp RandAugment RandomBrightness RandomColorDegeneration RandomColorJitter RandomContrast
		RandomElasticTransform RandomErasing RandomFlip RandomGaussianBlur RandomGrayscale RandomHue RandomInvert RandomPerspective
		RandomPosterization RandomRotation RandomSaturation RandomSharpness RandomShear RandomTranslation RandomZoom Solarization`,
		"Changes images at random, in training.")
	add(NoiseGroup, randomSize, "RandomHeight RandomWidth", "Stretches images at random, in training.")

	add(PreprocessingGroup, unchanged, "Rescaling", "Multiplies by a constant, and adds another.")
	add(PreprocessingGroup, unchanged, "AutoContrast Equalization ContrastLimitedAdaptiveHistogramEqualization", "Spreads the values of an image over their range.")
	add(PreprocessingGroup, unchanged, "MaxNumBoundingBoxes", "Cuts or pads the list of boxes to a fixed length.")
	add(PreprocessingGroup, resizing, "Resizing CenterCrop RandomCrop", "Brings images to a fixed height and width.")
	add(PreprocessingGroup, textVectorization, "TextVectorization", "Splits text into tokens, and looks them up in a vocabulary.")
	add(PreprocessingGroup, lookup, "StringLookup IntegerLookup", "Looks up each value in a vocabulary.")
	add(PreprocessingGroup, binning, "CategoryEncoding Discretization Hashing HashedCrossing", "Turns each value into a category, or encodes categories.")
	add(PreprocessingGroup, melSpectrogram, "MelSpectrogram", "Turns audio into a spectrogram on the mel scale.")
	add(PreprocessingGroup, stftSpectrogram, "STFTSpectrogram", "Turns audio into a spectrogram.")
	add(PreprocessingGroup, pipeline, "Pipeline", "Applies several preprocessing layers in turn.")
	add(PreprocessingGroup, opaque, "DenseFeatures SequenceFeatures FeatureSpace", "Turns named features into one tensor.")

	add(OtherGroup, lambda, "Lambda", "Calls a Python function.")
	add(OtherGroup, opaque, "TFSMLayer", "Calls a SavedModel, which is loaded from a path.")
	add(OtherGroup, opaque, "TorchModuleWrapper JaxLayer FlaxLayer", "Calls a model of another framework.")
	return all
}

// familyOf has no rule for a class that is not a stock layer.
func familyOf(class string) family {
	for rank, mark := range [...]string{"1D", "2D", "3D"} {
		if before, after, found := strings.Cut(class, mark); found {
			f := families()[before+after]
			f.rank = rank + 1
			return f
		}
	}
	if f := families()[class]; !needsRank(class) {
		return f
	}
	return family{}
}

// needsRank tells a custom class such as "Conv" from the stock "Conv2D".
func needsRank(class string) bool {
	for _, part := range [...]string{"Conv", "onvolution", "Pool", "Locally", "UpSampling", "Padding", "Cropping", "Spatial"} {
		if strings.Contains(class, part) {
			return true
		}
	}
	return false
}

// Describe says what a stock class does. The summary is "" for any other.
func Describe(class string) (group Group, summary string) {
	switch {
	case class == "InputLayer":
		return InputGroup, "An input of the model."
	case IsModelClass(class):
		return OtherGroup, "A model that is used as a layer."
	}
	f := familyOf(class)
	return f.group, f.summary
}

// IsStockLayer reports whether some release of Keras has a layer or a model of this name.
func IsStockLayer(class string) bool {
	_, summary := Describe(class)
	return summary != ""
}
