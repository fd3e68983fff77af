// Package weights is the one list of a model's stored tensors, whatever files they lie in.
package weights

import (
	"io"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Weight is a stored tensor, with what the rest of the model says about it.
type Weight struct {
	*Entry

	// Name is what people know it by, such as "logits/kernel". Only a SecondCopy has the Name of another.
	Name     string
	Variable string // its variable's name as stored, if that is apart from the key; several may have the same
	Role     Role
	Original string // for a SecondCopy, the key of the weight
	Object   int    // in the List's Objects, if it has any, or -1

	Node         *Node                // that holds it in the graph; nil if none does, as for a TensorFlow variable
	Quantization *tensor.Quantization // nil unless its integers stand for real numbers
	Storage      *Storage             // nil for raw bytes without a checksum

	NotTrained bool // the model declares it as not trainable
	IsConstant bool // the graph itself holds it. Its key is then "node" or "function/node", and may be that of another
	IsShared   bool // an earlier weight has the very same bytes of the file, which count once
}

// A Node is a node of one of a model's meta graphs.
type Node struct {
	MetaGraph int    // position among them
	Function  string // "" at the top level
	Name      string
}

// A Storage says how some weights are kept, where that is more than raw bytes.
type Storage struct {
	// Open prepares to read the values. If it is nil, they are the bytes of the one part.
	Open func(*Entry) (tensor.Tensor, error)

	// Verify checks a checksum that only the format can compute, given a reader of the part's range.
	Verify func(entry *Entry, part *Part, stored io.Reader) (intact bool, err error)

	IsEncoded bool // the parts' ranges are not the little-endian elements, so only Open can read them
	HasCRC    bool // without Verify, each part's CRC is that of its range
	InSlices  bool // the parts are slices, which must cover the tensor
}

// IsEncoded reports whether only Tensor can read the values.
func (w *Weight) IsEncoded() bool { return w.Storage != nil && w.Storage.IsEncoded }

// HasChecksum reports whether a change to the stored bytes can be noticed.
func (w *Weight) HasChecksum() bool {
	return w.Storage != nil && (w.Storage.HasCRC || w.Storage.Verify != nil)
}

// IsInSlices reports whether the parts are slices, be it only one.
func (w *Weight) IsInSlices() bool { return w.Storage != nil && w.Storage.InSlices }

// IsOneRange reports whether the tensor is one range of a shard, with its elements as they are read.
func (w *Weight) IsOneRange() bool {
	if w.IsEncoded() || len(w.Parts) != 1 || w.Parts[0].Start != nil {
		return false
	}
	size, isFixed := w.Shape.Bytes(w.DType)
	return isFixed && size == w.Parts[0].Size || w.DType.Size() == 0
}

// Tensor prepares to read the values. It fails if a shard that they need is missing or too short,
// but reads none of them and verifies no checksum.
func (w *Weight) Tensor() (tensor.Tensor, error) {
	if w.Storage != nil && w.Storage.Open != nil {
		if err := w.Problem(); err != nil {
			return tensor.Tensor{}, err
		}
		return w.Storage.Open(w.Entry)
	}
	return w.RawTensor(&w.Parts[0])
}

// Real is Tensor, but gives the float32 numbers that quantized integers stand for.
func (w *Weight) Real() (tensor.Tensor, error) {
	values, err := w.Tensor()
	if err == nil && w.Quantization != nil {
		values = values.Dequantized(w.Quantization)
	}
	return values, err
}

// IsFault reports whether what is not finite in the weight is worth a warning. In a graph's constant
// an infinity is ordinary, as in a mask.
func (w *Weight) IsFault(found tensor.NonFinite) bool {
	return found.NaN > 0 || found.Inf > 0 && !w.IsConstant
}

// IsOperand reports whether it is a constant that cannot be a layer's weight: a scalar, a size, a string.
func (w *Weight) IsOperand() bool {
	return w.IsConstant && (len(w.Shape) == 0 || !IsWeightType(w.DType))
}

// IsWeightType reports whether a type is one that training or quantizing gives.
func IsWeightType(dtype tensor.DType) bool {
	return dtype.Class() == tensor.ClassFloat || dtype.Class() == tensor.ClassComplex || dtype != dtype.Plain()
}

// A Role says what some of a model's bytes are for. Later releases may add roles.
type Role string

// The roles of tensors, and then those of other bytes.
const (
	Weights     Role = "weights"
	SecondCopy  Role = "second-copy" // of a weight, as Keras 3 exports it
	Optimizer   Role = "optimizer"
	State       Role = "state" // counters, metrics, random seeds and iterators
	Tables      Role = "tables"
	ObjectGraph Role = "object-graph"

	Graph  Role = "graph" // and the constants in it that are no weights
	Assets Role = "assets"
	Index  Role = "index" // and other metadata
)

var titles = map[Role]string{
	Weights: "Weights", SecondCopy: "Second copy of the weights", Optimizer: "Optimizer state",
	State: "Counters and other state", Tables: "Lookup tables", ObjectGraph: "Object graph",
	Graph: "Graph and functions", Assets: "Assets", Index: "Index and metadata",
}

// Title names the role for people.
func (r Role) Title() string { return titles[r] }
