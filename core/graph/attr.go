package graph

import (
	"math"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// AttrKind is the type of an attribute's value, or of the items of its list.
type AttrKind int

// The kinds of Attr. The first seven are numbered like their fields in AttrValue.
const (
	AttrNone        AttrKind = 0 // absent, or an empty list
	AttrString      AttrKind = 2
	AttrInt         AttrKind = 3
	AttrFloat       AttrKind = 4
	AttrBool        AttrKind = 5
	AttrDType       AttrKind = 6
	AttrShape       AttrKind = 7
	AttrTensor      AttrKind = 8
	AttrPlaceholder AttrKind = 9 // names an attribute of the enclosing function
	AttrFunc        AttrKind = 10
)

// An Attr is an attribute, decoded when one of its methods is called. The plural methods treat
// a single value as a list of one, and the singular ones give the first item. All of them give
// the zero value if the attribute is absent, of another kind or damaged; Err tells the last.
type Attr struct {
	Name      string
	Present   bool // stored, or filled in
	IsDefault bool // not stored, but filled in from the op's declaration

	value wire.Message
}

// A FuncRef names a library function, with the attributes that it is instantiated with.
type FuncRef struct {
	Name  string
	Attrs []Attr
}

// AttrFromBytes wraps a serialized AttrValue, such as a default of an ops.AttrDef.
func AttrFromBytes(name string, value []byte) Attr {
	return Attr{Name: name, Present: value != nil, value: wire.FromBytes(name, value)}
}

// Stored is the AttrValue as it lies in the file. It is for this module only.
func (a Attr) Stored() wire.Message { return a.value }

// walk calls visit for the value, or for each field of its list.
func (a Attr) walk(visit func(kind AttrKind, r wire.Reader)) (isList bool, err error) {
	if a.value.Size() == 0 {
		return false, nil
	}
	return a.walkFields(visit)
}

// walkFields is apart because its error is allocated, which an absent attribute should not cost.
func (a Attr) walkFields(visit func(kind AttrKind, r wire.Reader)) (isList bool, err error) {
	var last wire.Reader // the fields form a oneof, so the last one counts
	for r := a.value.Read(&err); r.Next(); {
		if number := r.Tag.Number(); number <= int(AttrFunc) && r.Tag.Type() == wireTypeOf(AttrKind(number)) {
			last = r
		}
	}
	if last.Tag != wire.Bytes|1 {
		if last.Tag != 0 {
			visit(AttrKind(last.Tag.Number()), last)
		}
		return false, err
	}
	for r := last.Nested(); r.Next(); {
		kind := AttrKind(r.Tag.Number())
		if kind < AttrString || kind > AttrPlaceholder || r.Tag.Type() != wire.Bytes && r.Tag.Type() != wireTypeOf(kind) {
			continue
		}
		if kind == AttrPlaceholder { // a list has no placeholders, and keeps its functions here
			kind = AttrFunc
		}
		visit(kind, r)
	}
	return true, err
}

func wireTypeOf(kind AttrKind) wire.Tag {
	switch kind {
	case AttrInt, AttrBool, AttrDType:
		return wire.Varint
	case AttrFloat:
		return wire.Fixed32
	}
	return wire.Bytes
}

// Kind says what the attribute holds.
func (a Attr) Kind() (kind AttrKind, isList bool) {
	isList, _ = a.walk(func(found AttrKind, _ wire.Reader) { kind = found })
	return kind, isList
}

// Err reports damage in the attribute, though not in the values of a tensor.
func (a Attr) Err() error {
	_, err := a.walk(func(kind AttrKind, r wire.Reader) {
		switch kind {
		case AttrShape:
			tensor.DecodeShape(r.Nested())
		case AttrTensor:
			decodeTensor(r)
		case AttrFunc:
			decodeFuncRef(&r)
		case AttrInt, AttrFloat, AttrBool, AttrDType:
			r.Scalars(wireTypeOf(kind), func(uint64) {})
		}
	})
	return err
}

func numbers[T any](a Attr, want AttrKind, convert func(uint64) T) (values []T) {
	_, err := a.walk(func(kind AttrKind, r wire.Reader) {
		if kind == want {
			r.Scalars(wireTypeOf(kind), func(bits uint64) { values = append(values, convert(bits)) })
		}
	})
	if err != nil {
		return nil
	}
	return values
}

func messages[T any](a Attr, want AttrKind, decode func(wire.Reader) T) (values []T) {
	_, err := a.walk(func(kind AttrKind, r wire.Reader) {
		if kind == want {
			values = append(values, decode(r))
		}
	})
	if err != nil {
		return nil
	}
	return values
}

func first[T any](values []T) (value T) {
	if len(values) > 0 {
		value = values[0]
	}
	return value
}

// Ints returns the attribute's integers.
func (a Attr) Ints() []int64 {
	return numbers(a, AttrInt, func(bits uint64) int64 { return int64(bits) })
}

// Int returns the attribute's integer.
func (a Attr) Int() int64 { return first(a.Ints()) }

// Floats returns the attribute's floats.
func (a Attr) Floats() []float32 {
	return numbers(a, AttrFloat, func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) })
}

// Bools returns the attribute's bools.
func (a Attr) Bools() []bool {
	return numbers(a, AttrBool, func(bits uint64) bool { return bits != 0 })
}

// Bool returns the attribute's bool.
func (a Attr) Bool() bool { return first(a.Bools()) }

// DTypes returns the attribute's types.
func (a Attr) DTypes() []tensor.DType {
	return numbers(a, AttrDType, func(bits uint64) tensor.DType { return tensor.DType(bits) })
}

// DType returns the attribute's type.
func (a Attr) DType() tensor.DType { return first(a.DTypes()) }

// Texts returns the attribute's strings, which may hold any bytes and be large.
func (a Attr) Texts() []string {
	return messages(a, AttrString, func(r wire.Reader) string { return r.RawString() })
}

// Text returns the attribute's string.
func (a Attr) Text() string { return first(a.Texts()) }

// TextSize is the length of Text, which it does not read: a compiled program can hold gigabytes.
func (a Attr) TextSize() int64 {
	return first(messages(a, AttrString, func(r wire.Reader) int64 { return r.Message().Size() }))
}

// Placeholder names the attribute of the enclosing function that gives this one its value.
func (a Attr) Placeholder() string {
	return first(messages(a, AttrPlaceholder, func(r wire.Reader) string { return r.Text() }))
}

// Shapes returns the attribute's shapes.
func (a Attr) Shapes() []tensor.Shape {
	return messages(a, AttrShape, func(r wire.Reader) tensor.Shape { return tensor.DecodeShape(r.Nested()) })
}

// Shape returns the attribute's shape. Without one, the rank is unknown.
func (a Attr) Shape() tensor.Shape { return first(a.Shapes()) }

// Funcs returns the functions that the attribute names.
func (a Attr) Funcs() []FuncRef {
	return messages(a, AttrFunc, func(r wire.Reader) FuncRef { return decodeFuncRef(&r) })
}

// Func returns the function that the attribute names.
func (a Attr) Func() FuncRef { return first(a.Funcs()) }

func decodeFuncRef(field *wire.Reader) FuncRef {
	return FuncRef{Name: field.TextAt(1), Attrs: decodeAttrs(field.Nested(), wire.Bytes|2)}
}

// Constants returns the attribute's tensors, of which only the types and shapes are read.
func (a Attr) Constants() []Constant { return messages(a, AttrTensor, decodeTensor) }

func decodeTensor(field wire.Reader) Constant {
	constant, err := DecodeConstant(field.Message())
	if err != nil {
		field.Stop(err)
	}
	return constant
}

// Constant returns the attribute's tensor. Without one, its DType is tensor.Invalid.
func (a Attr) Constant() (constant Constant) {
	isFound := false // without the list of Constants, since this is asked of every weight
	_, err := a.walk(func(kind AttrKind, r wire.Reader) {
		if kind == AttrTensor && !isFound {
			constant, isFound = decodeTensor(r), true
		}
	})
	if err != nil {
		return Constant{}
	}
	return constant
}
