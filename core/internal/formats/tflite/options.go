package tflite

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfloupe/tfloupe/core/internal/flatbuffer"
	"github.com/tfloupe/tfloupe/core/plain"
)

// An enum has the names of some numbers.
type enum []string

func (e enum) name(number int64) string {
	if number >= 0 && number < int64(len(e)) && e[number] != "" {
		return e[number]
	}
	return strconv.FormatInt(number, 10)
}

// An optionField is a field of one of the schema's tables of options.
type optionField struct {
	name     string
	number   int
	dtype    string // "int32", or for a vector "[int32]"
	fallback float64
	enum     enum
}

// An option is a setting of an operator.
type option struct {
	name      string
	value     any // a bool, an int64, a uint64, a float, a string, opaque, or an []any or a map[string]any of these
	isDefault bool
}

// opaque is the size of bytes that are no text.
type opaque int64

var widths = map[string]int64{"bool": 1, "int8": 1, "uint8": 1, "int32": 4, "uint32": 4, "float32": 4, "int64": 8}

func (d decoder) decodeOptions(op *operator, stored flatbuffer.Table) {
	if op.isCustom {
		d.decodeCustomOptions(op, insideOrOutside(stored, 5, 9))
		return
	}
	union, field := firstOptions, 3
	if stored.Uint(field, 1) == 0 {
		union, field = secondOptions, 11
	}
	number := stored.Uint(field, 1)
	if number >= uint64(len(union)) {
		op.options = []option{{name: "(options)", value: fmt.Sprintf("table %d, which is newer than tfloupe", number)}}
		return
	}
	if table := stored.Table(field + 1); table.Exists() {
		for _, f := range union[number] {
			op.options = append(op.options, d.decodeOption(table, f))
		}
	}
}

func (d decoder) decodeOption(table flatbuffer.Table, f optionField) option {
	itemType, isVector := strings.CutPrefix(strings.TrimSuffix(f.dtype, "]"), "[")
	integer := func(number int64) any {
		switch {
		case f.enum != nil:
			return f.enum.name(number)
		case itemType == "bool":
			return number != 0
		case itemType == "uint32":
			return int64(uint32(number))
		}
		return number
	}
	var items []any
	switch {
	case f.dtype == "string":
		text := table.Text(f.number)
		return option{f.name, text, text == ""}
	case f.dtype == "[uint8]" && table.Vector(f.number, 1).Size > 0:
		return option{f.name, d.flexValue(table.Vector(f.number, 1)), false}
	case f.dtype == "[float32]":
		for _, number := range table.Floats(f.number) {
			items = append(items, float32(number))
		}
	case isVector:
		for _, number := range table.Ints(f.number, widths[itemType]) {
			items = append(items, integer(number))
		}
	case f.dtype == "float32" && table.Has(f.number):
		return option{f.name, table.Float(f.number), table.Float(f.number) == float32(f.fallback)}
	case f.dtype == "float32":
		return option{f.name, float32(f.fallback), true}
	case table.Has(f.number):
		number := table.Int(f.number, widths[itemType])
		return option{f.name, integer(number), number == int64(f.fallback)}
	default:
		return option{f.name, integer(int64(f.fallback)), true}
	}
	return option{f.name, items, len(items) == 0}
}

func (d decoder) decodeCustomOptions(op *operator, stored flatbuffer.Range) {
	if stored.Size == 0 {
		return
	}
	if _, isFlex := op.flexOp(); isFlex {
		inner := d.reader.Inside(stored)
		root, _ := inner.Flex() // other bytes are shown by their size
		if pair, _ := root.([]any); len(pair) == 2 {
			if node, isBytes := pair[1].(flatbuffer.Range); isBytes {
				op.flexNode = inner.Bytes(node)
				return
			}
		}
	}
	members, isMap := d.flexValue(stored).(map[string]any)
	if !isMap {
		members = map[string]any{"(options)": opaque(stored.Size)}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		op.options = append(op.options, option{name: name, value: members[name]})
	}
}

// flexOp is the TensorFlow op that an operator runs in the Flex library.
func (c opCode) flexOp() (op string, isFlex bool) {
	op, isFlex = strings.CutPrefix(c.op, "Flex")
	return op, isFlex && c.isCustom
}

// flexValue reads bytes that are usually a FlexBuffer, but may be anything.
func (d decoder) flexValue(stored flatbuffer.Range) any {
	inner := d.reader.Inside(stored)
	root, err := inner.Flex()
	if err != nil {
		return opaque(stored.Size)
	}
	return withTexts(inner, root)
}

// withTexts reads the strings that are short and readable. The others can be a whole compiled network.
func withTexts(reader *flatbuffer.Reader, value any) any {
	const maxText = 1000
	switch value := value.(type) {
	case flatbuffer.Range:
		if value.Size <= maxText {
			if text := reader.Bytes(value); utf8.Valid(text) {
				return string(text)
			}
		}
		return opaque(value.Size)
	case []any:
		for i := range value {
			value[i] = withTexts(reader, value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = withTexts(reader, value[key])
		}
	}
	return value
}

// spell writes the value of an option for people.
func spell(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "none"
	case opaque:
		return plain.Count(int64(value), "byte") + " that only the op's own code can read"
	case []any:
		for _, item := range value {
			parts = append(parts, spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+": "+spell(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}

func (op *operator) option(name string) any {
	if i := slices.IndexFunc(op.options, func(o option) bool { return o.name == name }); i >= 0 {
		return op.options[i].value
	}
	return nil
}

// callees yields the indexes of the subgraphs that an operator runs, each with the part that it plays, such as "body".
func (op *operator) callees() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for _, o := range op.options {
			part, _, isCall := strings.Cut(o.name, "subgraph")
			if op.isCustom || !isCall && o.name != "called_computations" {
				continue
			}
			part = cmp.Or(strings.TrimSuffix(part, "_"), "callee")
			if index, isOne := o.value.(int64); isOne && !yield(part, index) {
				return
			}
			list, _ := o.value.([]any)
			for i, index := range list {
				if index, isIndex := index.(int64); isIndex && !yield(part+" "+strconv.Itoa(i), index) {
					return
				}
			}
		}
	}
}
