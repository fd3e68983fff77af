package objects

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Structure is a nest of Python values and tensor specs, decoded on request.
type Structure struct{ message wire.Message }

// ValueKind says what a Value is, and so which of its fields are set.
type ValueKind int

// The kinds of Value.
const (
	ValueAbsent     ValueKind = iota
	ValueNone                 // Python's None
	ValueInt                  // Int
	ValueFloat                // Float
	ValueString               // Name holds the text
	ValueBool                 // Int is 0 or 1
	ValueShape                // Shape
	ValueDType                // DType
	ValueTensorSpec           // Name, DType, Shape
	ValueTypeSpec             // Class, Name if it is a registered class, and its state as the only item
	ValueTensor               // DType, Shape: a tensor or array that was baked in
	ValueList                 // Items
	ValueTuple                // Items
	ValueDict                 // Items, by sorted Key, which is the order in which they flatten
	ValueNamedTuple           // Name, Items with a Key each
)

// A Value is a decoded Structure.
type Value struct {
	Kind  ValueKind
	Key   string // in its dict or named tuple
	Name  string
	Class string // such as "RAGGED_TENSOR_SPEC"
	Int   int64
	Float float64
	DType tensor.DType
	Shape tensor.Shape
	Items []Value
}

// Decode reads the whole structure.
func (s Structure) Decode() (value Value, err error) {
	value = decodeValue(s.message.Read(&err))
	return value, err
}

func decodeValue(r wire.Reader) Value {
	var value Value
	for r.Next() {
		switch r.Tag {
		case wire.Bytes | 1:
			value = Value{Kind: ValueNone}
		case wire.Fixed64 | 11:
			value = Value{Kind: ValueFloat, Float: math.Float64frombits(r.Uint())}
		case wire.Varint | 12:
			value = Value{Kind: ValueInt, Int: protowire.DecodeZigZag(r.Uint())}
		case wire.Bytes | 13:
			value = Value{Kind: ValueString, Name: r.Text()}
		case wire.Varint | 14:
			value = Value{Kind: ValueBool, Int: int64(min(r.Uint(), 1))}
		case wire.Bytes | 31:
			value = Value{Kind: ValueShape, Shape: tensor.DecodeShape(r.Nested())}
		case wire.Varint | 32:
			value = Value{Kind: ValueDType, DType: tensor.DType(r.Int32())}
		case wire.Bytes | 33, wire.Bytes | 35:
			value = Value{Kind: ValueTensorSpec, Name: r.TextAt(1), DType: tensor.DType(r.Int32At(3)), Shape: tensor.DecodeShape(r.NestedAt(2))}
		case wire.Bytes | 34:
			value = DecodeTypeSpec(&r)
		case wire.Bytes | 51:
			value = Value{Kind: ValueList, Items: decodeItems(r.Nested(), 1, false)}
		case wire.Bytes | 52:
			value = Value{Kind: ValueTuple, Items: decodeItems(r.Nested(), 1, false)}
		case wire.Bytes | 53:
			value = Value{Kind: ValueDict, Items: decodeItems(r.Nested(), 1, true)}
			slices.SortStableFunc(value.Items, func(a, b Value) int { return cmp.Compare(a.Key, b.Key) })
		case wire.Bytes | 54:
			value = Value{Kind: ValueNamedTuple, Name: r.TextAt(1), Items: decodeItems(r.Nested(), 2, true)}
		case wire.Bytes | 55, wire.Bytes | 56:
			value = Value{Kind: ValueTensor, DType: tensor.DType(r.Int32At(1)), Shape: tensor.DecodeShape(r.NestedAt(2))}
		}
	}
	return value
}

func decodeItems(r wire.Reader, field wire.Tag, keyed bool) []Value {
	var items []Value
	for r.Next() {
		switch {
		case r.Tag != wire.Bytes|field:
		case keyed:
			key, stored := r.Entry()
			item := decodeValue(stored)
			item.Key = key
			items = append(items, item)
		default:
			items = append(items, decodeValue(r.Nested()))
		}
	}
	return items
}

var typeSpecClasses = [...]string{
	"UNKNOWN", "SPARSE_TENSOR_SPEC", "INDEXED_SLICES_SPEC", "RAGGED_TENSOR_SPEC", "TENSOR_ARRAY_SPEC",
	"DATA_DATASET_SPEC", "DATA_ITERATOR_SPEC", "OPTIONAL_SPEC", "PER_REPLICA_SPEC", "VARIABLE_SPEC",
	"ROW_PARTITION_SPEC", "11", "REGISTERED_TYPE_SPEC", "EXTENSION_TYPE_SPEC",
}

// DecodeTypeSpec reads the current field as a TypeSpecProto. It is for this module only.
func DecodeTypeSpec(r *wire.Reader) Value {
	class := r.Int32At(1)
	value := Value{Kind: ValueTypeSpec, Class: strconv.Itoa(class), Name: r.TextAt(3), Items: []Value{decodeValue(r.NestedAt(2))}}
	if class >= 0 && class < len(typeSpecClasses) {
		value.Class = typeSpecClasses[class]
	}
	return value
}
