package objects

import (
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// DecodeSaved reads a SavedObjectGraph. It is for this module only.
func DecodeSaved(message wire.Message) (graph *Graph, err error) {
	graph = &Graph{Traces: map[string]*Trace{}}
	for r := message.Read(&err); r.Next(); {
		switch r.Tag {
		case wire.Bytes | 1:
			graph.Objects = append(graph.Objects, decodeSavedObject(r.Nested()))
		case wire.Bytes | 2:
			name, value := r.Entry()
			graph.Traces[name] = decodeTrace(value)
		}
	}
	return graph, err
}

// DecodeTrackable reads a checkpoint's TrackableObjectGraph. It is for this module only.
func DecodeTrackable(message wire.Message) (graph *Graph, err error) {
	graph = &Graph{}
	for r := message.Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|1 {
			graph.Objects = append(graph.Objects, decodeTrackable(r.Nested()))
		}
	}
	return graph, err
}

func decodeTrackable(r wire.Reader) Object {
	object := Object{Kind: KindObject}
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 2:
			object.Stored = append(object.Stored, decodeStored(r.Nested()))
		case wire.Bytes | 4:
			object.Class = r.TextAt(1)
		default:
			object.decodeReference(&r)
		}
	}
	if _, ok := object.Value(); ok {
		object.Kind = KindVariable
	}
	return object
}

func decodeSavedObject(r wire.Reader) Object {
	object := Object{Kind: KindObject}
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 4:
			object.Class, object.Metadata = r.TextAt(1), r.TextAt(3)
		case wire.Bytes | 5:
			object.Kind, object.Asset = KindAsset, r.Int32At(1)
		case wire.Bytes | 6:
			object.Kind = KindFunction
			object.decodeFunction(r.Nested(), wire.Bytes|2)
		case wire.Bytes | 7:
			object.Kind, object.Variable = KindVariable, decodeVariable(r.Nested())
		case wire.Bytes | 8:
			object.Kind = KindTrace
			object.decodeFunction(r.Nested(), wire.Bytes|4)
		case wire.Bytes | 9:
			object.Kind, object.Node = KindConstant, r.TextAt(1)
		case wire.Bytes | 10:
			object.Kind = KindResource
		case wire.Bytes | 11:
			_, functions := r.Entry()
			object.decodeSaveable(functions)
		case wire.Bytes | 12:
			object.Kind, object.Node = KindCapturedTensor, r.TextAt(1)
		case wire.Bytes | 13:
			object.Class = r.Text()
		default:
			object.decodeReference(&r)
		}
	}
	return object
}

// decodeReference reads the fields that both kinds of graph share.
func (o *Object) decodeReference(r *wire.Reader) {
	switch r.Tag {
	case wire.Bytes | 1:
		o.Children = append(o.Children, Child{Object: r.Int32At(1), Name: r.TextAt(2)})
	case wire.Bytes | 3:
		o.Slots = append(o.Slots, Slot{Original: r.Int32At(1), Name: r.TextAt(2), Object: r.Int32At(3)})
	}
}

func (o *Object) decodeFunction(r wire.Reader, specTag wire.Tag) {
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			o.Traces = append(o.Traces, r.Text())
		case specTag:
			o.fullArgSpec, o.isMethod = Structure{r.MessageAt(1)}, r.Int32At(2) != 0
		}
	}
}

func (o *Object) decodeSaveable(r wire.Reader) {
	for r.Next() {
		switch r.Tag {
		case wire.Varint | 2:
			o.Savers = append(o.Savers, r.Int32())
		case wire.Varint | 3:
			o.Restorers = append(o.Restorers, r.Int32())
		}
	}
}

func decodeStored(r wire.Reader) Stored {
	var stored Stored
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			stored.Attribute = r.Text()
		case wire.Bytes | 2:
			stored.FullName = r.Text()
		case wire.Bytes | 3:
			stored.Key = r.Text()
		}
	}
	return stored
}

func decodeVariable(r wire.Reader) *Variable {
	variable := &Variable{Shape: tensor.Shape{}}
	for r.Next() {
		switch r.Tag {
		case wire.Varint | 1:
			variable.DType = tensor.DType(r.Int32())
		case wire.Bytes | 2:
			variable.Shape = tensor.DecodeShape(r.Nested())
		case wire.Varint | 3:
			variable.Trainable = r.Bool()
		case wire.Bytes | 6:
			variable.Name = r.Text()
		}
	}
	return variable
}

func decodeTrace(r wire.Reader) *Trace {
	trace := &Trace{}
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 2, wire.Varint | 2:
			r.Scalars(wire.Varint, func(id uint64) { trace.Captures = append(trace.Captures, int(int32(id))) })
		case wire.Bytes | 3:
			trace.Arguments = Structure{r.Message()}
		case wire.Bytes | 4:
			trace.Result = Structure{r.Message()}
		}
	}
	return trace
}
