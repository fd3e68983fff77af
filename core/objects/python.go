package objects

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// String spells the value as Python's repr does, on one line and with no control characters.
// Of a tensor that was baked in it gives the shape and type.
func (v Value) String() string {
	var text strings.Builder
	v.spell(&text)
	return text.String()
}

// TypeName is the name of the value's Python class, such as "NoneType" or "RaggedTensorSpec".
func (v Value) TypeName() string {
	switch v.Kind {
	case ValueNamedTuple:
		return bareName(v.Name)
	case ValueTypeSpec:
		return bareName(cmp.Or(v.Name, specNames[v.Class], "TypeSpec"))
	}
	return typeNames[v.Kind]
}

var typeNames = map[ValueKind]string{
	ValueAbsent: "UnknownArgument", ValueNone: "NoneType", ValueInt: "int", ValueFloat: "float", ValueString: "str",
	ValueBool: "bool", ValueShape: "TensorShape", ValueDType: "DType", ValueTensorSpec: "TensorSpec",
	ValueTensor: "Tensor", ValueList: "list", ValueTuple: "tuple", ValueDict: "dict",
}

// specNames serves old files, which store a spec's class by number alone.
var specNames = map[string]string{
	"SPARSE_TENSOR_SPEC": "SparseTensorSpec", "INDEXED_SLICES_SPEC": "IndexedSlicesSpec",
	"RAGGED_TENSOR_SPEC": "RaggedTensorSpec", "TENSOR_ARRAY_SPEC": "TensorArraySpec",
	"DATA_DATASET_SPEC": "DatasetSpec", "DATA_ITERATOR_SPEC": "IteratorSpec", "OPTIONAL_SPEC": "OptionalSpec",
	"PER_REPLICA_SPEC": "PerReplicaSpec", "VARIABLE_SPEC": "VariableSpec", "ROW_PARTITION_SPEC": "RowPartitionSpec",
}

// spell recurses no deeper than the wire reader lets messages nest.
func (v Value) spell(text *strings.Builder) {
	switch v.Kind {
	case ValueAbsent:
		text.WriteString("<unknown>")
	case ValueNone:
		text.WriteString("None")
	case ValueInt:
		text.WriteString(strconv.FormatInt(v.Int, 10))
	case ValueFloat:
		text.WriteString(pythonFloat(v.Float))
	case ValueString:
		text.WriteString(pythonString(v.Name))
	case ValueBool:
		text.WriteString([]string{"False", "True"}[v.Int&1])
	case ValueShape:
		if v.Shape == nil {
			text.WriteString("TensorShape(None)")
		} else {
			text.WriteString("TensorShape([" + pythonSizes(v.Shape) + "])")
		}
	case ValueDType:
		text.WriteString("tf." + v.DType.String())
	case ValueTensorSpec:
		name := "None"
		if v.Name != "" {
			name = pythonString(v.Name)
		}
		fmt.Fprintf(text, "TensorSpec(shape=%s, dtype=tf.%s, name=%s)", shapeTuple(v.Shape), v.DType, name)
	case ValueTensor:
		fmt.Fprintf(text, "<tf.Tensor: shape=%s, dtype=%s>", shapeTuple(v.Shape), v.DType)
	case ValueTypeSpec:
		text.WriteString(v.TypeName())
		v.spellState(text)
	case ValueList:
		writeItems(text, "[", v.Items, "]", nil)
	case ValueTuple:
		if len(v.Items) == 1 {
			writeItems(text, "(", v.Items, ",)", nil)
		} else {
			writeItems(text, "(", v.Items, ")", nil)
		}
	case ValueDict:
		writeItems(text, "{", v.Items, "}", func(key string) string { return pythonString(key) + ": " })
	case ValueNamedTuple:
		writeItems(text, v.TypeName()+"(", v.Items, ")", keyword)
	}
}

// spellState writes the arguments that a type spec was made from. Those of an extension type
// are stored as (name, value) pairs.
func (v Value) spellState(text *strings.Builder) {
	state := v.Items
	if len(state) == 1 && state[0].Kind == ValueTuple {
		state = state[0].Items
	}
	var fields []Value
	for _, pair := range state {
		if v.Class == "EXTENSION_TYPE_SPEC" && len(pair.Items) == 2 && pair.Items[0].Kind == ValueString {
			field := pair.Items[1]
			field.Key = pair.Items[0].Name
			fields = append(fields, field)
		}
	}
	if len(fields) == len(state) {
		writeItems(text, "(", fields, ")", keyword)
	} else {
		writeItems(text, "(", state, ")", nil)
	}
}

func writeItems(text *strings.Builder, open string, items []Value, end string, label func(key string) string) {
	text.WriteString(open)
	for i, item := range items {
		if i > 0 {
			text.WriteString(", ")
		}
		if label != nil {
			text.WriteString(label(item.Key))
		}
		item.spell(text)
	}
	text.WriteString(end)
}

func keyword(name string) string { return bareName(name) + "=" }

// bareName escapes a name that Python writes without quotes.
func bareName(name string) string {
	quoted := pythonString(name)
	return quoted[1 : len(quoted)-1]
}

func pythonSizes(shape tensor.Shape) string {
	sizes := make([]string, len(shape))
	for i, size := range shape {
		if sizes[i] = "None"; size >= 0 {
			sizes[i] = strconv.FormatInt(size, 10)
		}
	}
	return strings.Join(sizes, ", ")
}

func shapeTuple(shape tensor.Shape) string {
	switch {
	case shape == nil:
		return "<unknown>"
	case len(shape) == 1:
		return "(" + pythonSizes(shape) + ",)"
	}
	return "(" + pythonSizes(shape) + ")"
}

func pythonFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func pythonString(text string) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	quoted := utf8.AppendRune(nil, quote)
	for _, r := range text {
		switch short := strings.IndexRune("\t\n\r", r); {
		case r == quote || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case short >= 0:
			quoted = append(quoted, '\\', "tnr"[short])
		case unicode.IsPrint(r):
			quoted = utf8.AppendRune(quoted, r)
		case r <= 0xff:
			quoted = fmt.Appendf(quoted, `\x%02x`, r)
		case r <= 0xffff:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = fmt.Appendf(quoted, `\U%08x`, r)
		}
	}
	return string(utf8.AppendRune(quoted, quote))
}
