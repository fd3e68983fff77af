// Package wiretest writes protobuf fields for tests.
package wiretest

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Int is a varint field.
func Int(number protowire.Number, value int64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value)))
}

// Bytes is a length-delimited field that holds the parts, one after another.
func Bytes(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

// Shape is a TensorShapeProto field.
func Shape(number protowire.Number, sizes ...int64) string {
	var axes []string
	for _, size := range sizes {
		axes = append(axes, Bytes(2, Int(1, size)))
	}
	return Bytes(number, axes...)
}
