package savedmodel

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Keys that TensorFlow gives a meaning.
const (
	DefaultSignatureKey = "serving_default"
	InitSignatureKey    = "__saved_model_init_op"
	TrainSignatureKey   = "__saved_model_train_op"
)

// A Signature names the tensors that a caller feeds and fetches.
type Signature struct {
	Key             string
	Method          string
	Inputs, Outputs []Port                    // by key
	Defaults        map[string]graph.Constant // by input key
	IsImplied       bool                      // the file stores none, and this is what its graph takes and gives
}

// Encoding says how a port's value is laid out in tensors.
type Encoding string

// The encodings.
const (
	Dense     Encoding = "dense"
	Sparse    Encoding = "sparse"
	Composite Encoding = "composite"
)

// A Port is an input or output of a signature.
type Port struct {
	Key        string
	Encoding   Encoding
	Tensor     string // of a dense port; in an internal signature, a bare node name
	DType      tensor.DType
	Shape      tensor.Shape  // nil for a composite port
	Components []Port        // of a sparse port: indices, values and dense shape; of a composite one: as stored
	TypeSpec   objects.Value // of a composite port

	Quantization *tensor.Quantization // nil unless its integers stand for real numbers
	StoredName   string               // of the tensor, in a format where that is not the name of a node
}

// IsInternal reports whether the signature is TensorFlow's own, and not meant to be called.
func (s *Signature) IsInternal() bool { return s.Key == InitSignatureKey || s.Key == TrainSignatureKey }

// Run describes a call of the signature, for Graph.Reach.
func (s *Signature) Run() (run graph.Run) {
	for _, port := range s.Inputs {
		run.Feeds = append(run.Feeds, port.Tensors()...)
	}
	for _, port := range s.Outputs {
		run.Fetches = append(run.Fetches, port.Tensors()...)
	}
	return run
}

// Tensors lists the names of the port's tensor, or of all its components.
func (p Port) Tensors() []string {
	if p.Encoding == Dense {
		return []string{p.Tensor}
	}
	var names []string
	for _, component := range p.Components {
		names = append(names, component.Tensors()...)
	}
	return names
}

// Position is N for the key "output_N", which TensorFlow gives to the results of a function
// that returns a tensor, a list or a tuple.
func (p Port) Position() (int, bool) {
	digits, found := strings.CutPrefix(p.Key, "output_")
	position, err := strconv.Atoi(digits)
	return position, found && err == nil && position >= 0 && strconv.Itoa(position) == digits
}

// Misordered returns, by position, the dense outputs "output_N" that are not tensor N of their
// node. That happens from eleven outputs on, since TensorFlow sorts the keys as text.
func (s *Signature) Misordered() []Port {
	if !slices.ContainsFunc(s.Outputs, func(port Port) bool { return port.Key == "output_0" }) {
		return nil
	}
	var misordered []Port
	for _, port := range s.Outputs {
		_, index := graph.SplitTensorName(port.Tensor)
		if position, ok := port.Position(); ok && port.Encoding == Dense && position != index {
			misordered = append(misordered, port)
		}
	}
	slices.SortStableFunc(misordered, func(a, b Port) int { return len(a.Key) - len(b.Key) })
	return misordered
}

func decodeSignature(key string, r wire.Reader) *Signature {
	signature := &Signature{Key: key, Defaults: map[string]graph.Constant{}}
	inputs, outputs := map[string]Port{}, map[string]Port{}
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			port := decodePort(r.Entry())
			inputs[port.Key] = port
		case wire.Bytes | 2:
			port := decodePort(r.Entry())
			outputs[port.Key] = port
		case wire.Bytes | 3:
			signature.Method = r.Text()
		case wire.Bytes | 4:
			constant, err := graph.DecodeConstant(r.MessageAt(2))
			if err != nil {
				r.Stop(err)
			}
			signature.Defaults[r.TextAt(1)] = constant
		}
	}
	byKey := func(a, b Port) int { return cmp.Compare(a.Key, b.Key) }
	signature.Inputs = slices.SortedFunc(maps.Values(inputs), byKey)
	signature.Outputs = slices.SortedFunc(maps.Values(outputs), byKey)
	return signature
}

func decodePort(key string, r wire.Reader) Port {
	port := Port{Key: key, Encoding: Dense, Shape: tensor.Shape{}}
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			port.Encoding, port.Tensor, port.Components = Dense, r.Text(), nil
		case wire.Varint | 2:
			port.DType = tensor.DType(r.Int32())
		case wire.Bytes | 3:
			port.Shape = tensor.DecodeShape(r.Nested())
		case wire.Bytes | 4:
			port.Encoding, port.Tensor = Sparse, ""
			port.Components = []Port{
				{Key: "indices", Encoding: Dense, Tensor: r.TextAt(2), DType: tensor.Int64},
				{Key: "values", Encoding: Dense, Tensor: r.TextAt(1)},
				{Key: "dense_shape", Encoding: Dense, Tensor: r.TextAt(3), DType: tensor.Int64},
			}
		case wire.Bytes | 5:
			port.Encoding, port.Tensor, port.Components = Composite, "", nil
			port.decodeComposite(r.Nested())
		}
	}
	switch port.Encoding {
	case Sparse:
		rank := int64(len(port.Shape))
		if port.Shape == nil {
			rank = -1
		}
		port.Components[0].Shape = tensor.Shape{-1, rank}
		port.Components[1].Shape, port.Components[1].DType = tensor.Shape{-1}, port.DType
		port.Components[2].Shape = tensor.Shape{rank}
	case Composite:
		port.Shape = nil
	}
	return port
}

func (p *Port) decodeComposite(r wire.Reader) {
	p.TypeSpec.Class = "UNKNOWN"
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			p.TypeSpec = objects.DecodeTypeSpec(&r)
		case wire.Bytes | 2:
			p.Components = append(p.Components, decodePort(strconv.Itoa(len(p.Components)), r.Nested()))
		}
	}
}
