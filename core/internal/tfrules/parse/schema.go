package parse

import (
	"strconv"
	"strings"
	"sync"
)

// layout lists, for each message of a model, the fields in which protobuf can find a fault: those that hold
// a message, text (which must be UTF-8), or a packed list of varints, 32-bit or 64-bit numbers.
// "Name{}" is a map from text to Name, and "Name[]" one with numbers as keys.
const layout = `
SavedModel 2=MetaGraph
MetaGraph 1=MetaInfo 2=Graph 3=Saver 4=Collection{} 5=Signature{} 6=Asset 7=Objects
MetaInfo 1=text 2=Ops 3=Any 4=text 5=text 6=text 8=text{}
Any 1=text
Saver 1=text 2=text 3=text
Collection 1=Texts 2=Plain 3=Integers 4=Floats 5=Anys
Plain
Texts 1=text
Integers 1=varints
Floats 1=fixed32s
Anys 1=Any
Signature 1=Port{} 2=Port{} 3=text 4=Tensor{}
Port 1=text 3=Shape 4=Saver 5=Composite
Composite 1=TypeSpec 2=Port
Asset 1=Port 2=text

Graph 1=Node 2=Library 4=Versions 5=DebugInfo
Versions 3=varints
Node 1=text 2=text 3=text 4=text 5=Attr{} 6=Pair 7=FullType
Pair 1=text 2=text
FullType 2=FullType 3=text
Attr 1=AttrList 7=Shape 8=Tensor 9=text 10=Callee
AttrList 3=varints 4=fixed32s 5=varints 6=varints 7=Shape 8=Tensor 9=Callee
Callee 1=text 2=Attr{}
Library 1=Function 2=Pair 3=Pair
Function 1=Op 3=Node 4=text{} 5=Attr{} 6=text{} 7=ArgAttrs[] 8=Plain
ArgAttrs 1=Attr{}
Ops 1=Op
Op 1=text 2=OpArg 3=OpArg 4=OpAttr 5=text 6=text 8=Second 20=text
Second 2=text
OpArg 1=text 2=text 4=text 5=text 6=text 7=Handled 17=FullType
OpAttr 1=text 2=text 3=Attr 4=text 7=Attr
DebugInfo 1=text 2=Stack{} 4=Frame[] 5=Texts 6=Stack[]
Frame 4=text 5=text
Stack 1=Frame 2=fixed64s

Shape 2=Second
Tensor 2=Shape 5=fixed32s 6=fixed64s 7=varints 9=fixed32s 10=varints 11=varints 12=fixed64s 13=varints 14=Handle 15=Variant 16=varints 17=varints
Handle 1=text 2=text 3=text 5=text 6=Handled
Handled 2=Shape
Variant 1=text 3=Tensor

Objects 1=Object 2=Trace{}
Object 1=Second 3=Second 4=UserObject 5=Plain 6=FunctionObject 7=Variable 8=TraceObject 9=Texts 10=Texts 11=Plain{} 12=Pair 13=text 14=Any 15=Second 16=text
UserObject 1=text 2=Versions 3=text
FunctionObject 1=text 2=PythonSignature
Variable 2=Shape 6=text 7=text 8=Variable
TraceObject 1=text 2=text 4=PythonSignature
PythonSignature 1=Value 5=Value
Trace 2=varints 3=Value 4=Value
Value 1=Plain 13=text 31=Shape 33=TensorSpec 34=TypeSpec 35=BoundedSpec 51=Values 52=Values 53=Dict 54=NamedTuple 55=Tensor 56=Tensor
Values 1=Value
Dict 1=Value{}
NamedTuple 1=text 2=NamedValue
NamedValue 1=text 2=Value
TensorSpec 1=text 2=Shape
BoundedSpec 1=text 2=Shape 4=Tensor 5=Tensor
TypeSpec 2=Value 3=text`

// A fieldType says what a length-delimited field holds.
type fieldType struct {
	scalar scalar
	fields []*fieldType // of a message, by number; nil for a field that may hold anything
}

type scalar uint8

const (
	message scalar = iota
	text
	varints
	fixed32s
	fixed64s
)

var schema = sync.OnceValue(func() map[string]*fieldType {
	types := map[string]*fieldType{"text": {scalar: text}, "varints": {scalar: varints}, "fixed32s": {scalar: fixed32s}, "fixed64s": {scalar: fixed64s}}
	named := func(name string) *fieldType {
		if types[name] == nil {
			types[name] = &fieldType{}
		}
		return types[name]
	}
	for line := range strings.SplitSeq(layout, "\n") {
		name, fields, _ := strings.Cut(line, " ")
		parent := named(name)
		for field := range strings.FieldsSeq(fields) {
			digits, typeName, _ := strings.Cut(field, "=")
			number, _ := strconv.Atoi(digits)
			found := named(strings.TrimRight(typeName, "{}[]"))
			if strings.HasSuffix(typeName, "{}") {
				found = &fieldType{fields: []*fieldType{1: types["text"], 2: found}}
			} else if strings.HasSuffix(typeName, "[]") {
				found = &fieldType{fields: []*fieldType{2: found}}
			}
			parent.fields = append(append(parent.fields, make([]*fieldType, number-len(parent.fields))...), found)
		}
	}
	return types
})
