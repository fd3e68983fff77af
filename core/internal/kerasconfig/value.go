package kerasconfig

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Value is a part of a config. The zero Value is one that is absent. Asking a Value for what
// it is not gives a zero result, so that a path can be followed without a check at each step.
type Value struct {
	document *document
	index    int32
}

// JSON is the value as it was written.
func (v Value) JSON() string {
	if v.document == nil {
		return ""
	}
	return v.document.text[v.document.spans[v.index].start:v.document.spans[v.index].end]
}

func (v Value) startsWith(c byte) bool {
	return v.document != nil && v.document.text[v.document.spans[v.index].start] == c
}

// Exists reports whether the value is written, if only as null.
func (v Value) Exists() bool { return v.document != nil }

// IsSet reports whether the value is there and is not null.
func (v Value) IsSet() bool { return v.Exists() && !v.startsWith('n') }

// IsText reports whether the value is a string.
func (v Value) IsText() bool { return v.startsWith('"') }

// IsObject reports whether the value has members.
func (v Value) IsObject() bool { return v.startsWith('{') }

// IsList reports whether the value is a list, or a tuple.
func (v Value) IsList() bool { return v.list().startsWith('[') }

// Text is the value of a string.
func (v Value) Text() (text string) {
	quoted := v.JSON()
	if !v.IsText() {
		return ""
	}
	if text = quoted[1 : len(quoted)-1]; strings.Contains(text, `\`) {
		_ = json.Unmarshal([]byte(quoted), &text) // a wrong escape stays as it was written
	}
	return text
}

// Bool is the value of a boolean, and otherwise the fallback.
func (v Value) Bool(fallback bool) bool { return v.startsWith('t') || fallback && !v.startsWith('f') }

// Int is the value of a whole number, and otherwise the fallback.
func (v Value) Int(fallback int64) int64 {
	word := v.JSON()
	if !isNumber(word) {
		return fallback
	}
	number, err := strconv.ParseInt(strings.TrimSuffix(word, ".0"), 10, 48)
	if err != nil {
		return fallback
	}
	return number
}

func (v Value) children() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := v.index + 1; v.document != nil && i < v.document.spans[v.index].next; i = v.document.spans[i].next {
			if !yield(Value{v.document, i}) {
				return
			}
		}
	}
}

// Members gives those of an object, in the order written.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := v.index + 1; v.IsObject() && i < v.document.spans[v.index].next; i = v.document.spans[i+1].next {
			if !yield(Value{v.document, i}.Text(), Value{v.document, i + 1}) {
				return
			}
		}
	}
}

// Get returns the member with the first of these keys that is there.
func (v Value) Get(keys ...string) Value {
	const maxMembers = 1000 // no class has so many arguments, and a look-up must stay quick
	if !v.IsObject() {
		return Value{}
	}
	text, spans := v.document.text, v.document.spans
	for _, key := range keys {
		for i, n := v.index+1, 0; i < spans[v.index].next && n < maxMembers; i, n = spans[i+1].next, n+1 {
			if text[spans[i].start+1:spans[i].end-1] == key {
				return Value{v.document, i + 1}
			}
		}
	}
	return Value{}
}

// Class is the name of the class of a serialized object.
func (v Value) Class() string { return v.Get("class_name").Text() }

// list unwraps the ways in which the releases write a tuple, a shape and an array.
func (v Value) list() Value {
	switch v.Class() {
	case "__tuple__", "TensorShape", "__tensor__", "__numpy__":
		if v = v.Get("items", "config"); v.IsObject() {
			return v.Get("value")
		}
	}
	return v
}

// Items gives those of a list.
func (v Value) Items() iter.Seq[Value] {
	if v = v.list(); !v.startsWith('[') {
		v = Value{}
	}
	return v.children()
}

// At is the item of a list at a small index.
func (v Value) At(index int) Value {
	for item := range v.Items() {
		if index--; index < 0 {
			return item
		}
	}
	return Value{}
}

// Parts gives the items of a list, or the values of an object.
func (v Value) Parts() iter.Seq[Value] {
	if v.IsList() {
		return v.Items()
	}
	return func(yield func(Value) bool) {
		for _, member := range v.Members() {
			if !yield(member) {
				return
			}
		}
	}
}

// Shape reads a list of whole numbers, with -1 for null. It is nil for anything else.
func (v Value) Shape() tensor.Shape {
	if !v.IsList() {
		return nil
	}
	shape := tensor.Shape{}
	for item := range v.Items() {
		if item.IsSet() && !isNumber(item.JSON()) || len(shape) == maxRank {
			return nil
		}
		shape = append(shape, item.Int(-1))
	}
	return shape
}

// ints reads a list of whole numbers, or one number, which it repeats.
func (v Value) ints(repeat int) []int64 {
	if !isNumber(v.JSON()) {
		return v.Shape()
	}
	return filled(repeat, v.Int(-1))
}

func filled(count int, size int64) tensor.Shape {
	shape := make(tensor.Shape, count)
	for i := range shape {
		shape[i] = size
	}
	return shape
}
