package xla

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// UnreadAttr is on an op of which a part cannot be read. It tells the bytes of the whole module apart.
const UnreadAttr = "(partly read from)"

// DTypeOf is tensor.Invalid for an element that TensorFlow has no type for.
func DTypeOf(t *vhlo.Type) tensor.DType {
	for dtype := tensor.Float32; dtype <= tensor.Uint2; dtype++ {
		if dtype.String() == t.Element {
			return dtype
		}
	}
	return tensor.Invalid
}

func typeOf(t *vhlo.Type) graphbuild.Type { return graphbuild.Type{DType: DTypeOf(t), Shape: t.Shape} }

// shapesItsResult has the ops whose result does not follow from their operands and attributes.
var shapesItsResult = []string{"reshape", "broadcast_in_dim", "iota", "rng_bit_generator", "custom_call", "infeed", "recv"}

// describe gives a node its attributes and remarks, and reports whether they say all that the op does.
func describe(node *graphbuild.Node, op *vhlo.Op) (isWhole bool) {
	isWhole = !op.HasUnnamedAttrs && len(op.Attr("called_computations").Items) == 0
	for _, attr := range op.Attrs {
		if isUnset(attr.Attr) {
			continue
		}
		switch numbers, isList := integers(attr.Attr); {
		case isList:
			node.Attrs = append(node.Attrs, graphbuild.Ints(attr.Name, numbers))
		case attr.Kind == vhlo.Integer:
			node.Attrs = append(node.Attrs, graphbuild.Int(attr.Name, attr.Int))
		default:
			node.Attrs = append(node.Attrs, graphbuild.Text(attr.Name, spell(attr.Attr, &isWhole)))
		}
	}
	for i, result := range op.Results {
		isWhole = isWhole && (result.Type.Element != "" || result.Type.Kind != vhlo.TensorType)
		name, text := "result", ""
		if len(op.Results) > 1 {
			name += "_" + strconv.Itoa(i)
		}
		if slices.Contains(shapesItsResult, op.Name) {
			text = spellType(result.Type)
		} else if len(op.Results) == 1 && len(op.Regions) == 0 && (len(op.Operands) == 0 || op.Operands[0].Type.Element != result.Type.Element) {
			name, text = "result_type", result.Type.Element
		}
		if text != "" {
			node.Attrs = append(node.Attrs, graphbuild.Text(name, text))
		}
	}
	if remark := op.Attr("comparison_direction").Text + op.Attr("call_target_name").Text; remark != "" {
		node.Remarks = append(node.Remarks, remark)
	}
	return isWhole
}

// isUnset tells the values that an older version of the op would not have stored.
func isUnset(attr *vhlo.Attr) bool {
	switch attr.Kind {
	case vhlo.TypeAttr:
		return attr.Type.Kind == vhlo.NoneType
	case vhlo.Spelled:
		return attr.Text == "DEFAULT"
	case vhlo.Tensor:
		return attr.Type.Len() == 0
	case vhlo.Array:
		return !slices.ContainsFunc(attr.Items, func(item vhlo.Named) bool { return item.Kind != vhlo.Spelled || !isUnset(item.Attr) })
	default:
		return false
	}
}

// maxListed is how many elements of a tensor an attribute spells out.
const maxListed = 64

func integers(attr *vhlo.Attr) (numbers []int64, isList bool) {
	if attr.Kind != vhlo.Tensor || attr.Type.Element != "int64" || attr.Type.Len() > maxListed {
		return nil, false
	}
	for number := range slices.Chunk(attr.Head(maxListed), 8) {
		numbers = append(numbers, int64(binary.LittleEndian.Uint64(number)))
	}
	return numbers, true
}

func spellType(t *vhlo.Type) string {
	if t.Kind != vhlo.TensorType {
		return t.Element
	}
	return t.Element + " " + tensor.Shape(t.Shape).String()
}

// spell clears isWhole if the text does not say all.
func spell(attr *vhlo.Attr, isWhole *bool) string {
	var items []string
	switch attr.Kind {
	case vhlo.Bool:
		return strconv.FormatBool(attr.Int != 0)
	case vhlo.Integer:
		return strconv.FormatInt(attr.Int, 10)
	case vhlo.String:
		return strconv.Quote(attr.Text)
	case vhlo.Spelled:
		return attr.Text
	case vhlo.TypeAttr:
		*isWhole = *isWhole && attr.Type.Element != ""
		return spellType(attr.Type)
	case vhlo.Array, vhlo.Dictionary:
		for _, item := range attr.Items {
			items = append(items, strings.TrimPrefix(item.Name+": "+spell(item.Attr, isWhole), ": "))
		}
	case vhlo.Tensor:
		values := Head(attr, maxListed)
		for _, value := range values {
			items = append(items, value.String())
		}
		if int64(len(values)) < attr.Type.Len() {
			items, *isWhole = append(items, "…"), false
		}
	default:
		*isWhole = false
		return "(not read)"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// Head is the first values of a tensor. It is nil if they cannot be read.
func Head(attr *vhlo.Attr, count int) []tensor.Value {
	if attr.Kind != vhlo.Tensor || DTypeOf(attr.Type) == tensor.Invalid {
		return nil
	}
	stored := tensor.Tensor{DType: DTypeOf(attr.Type), Shape: attr.Type.Shape, Data: bytes.NewReader(attr.Head(int64(count)))}
	values, _ := stored.Values(0, count, 0) // the reader has compared the bytes with the shape
	return values
}
