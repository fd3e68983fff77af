package main

import "encoding/binary"

// A message is protobuf being written. Each method appends a field.
type message []byte

func (m message) number(field int, value int64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field<<3)), uint64(value))
}

func (m message) bytes(field int, value []byte) message {
	return append(binary.AppendUvarint(binary.AppendUvarint(m, uint64(field<<3|2)), uint64(len(value))), value...)
}

func (m message) text(field int, value string) message { return m.bytes(field, []byte(value)) }

func (m message) fixed32(field int, value uint32) message {
	return binary.LittleEndian.AppendUint32(binary.AppendUvarint(m, uint64(field<<3|5)), value)
}

// entry appends to a map from strings.
func (m message) entry(field int, key string, value message) message {
	return m.bytes(field, message{}.text(1, key).bytes(2, value))
}

const float32Type = 1

// shapeOf is a TensorShapeProto.
func shapeOf(sizes ...int64) (shape message) {
	for _, size := range sizes {
		shape = shape.bytes(2, message{}.number(1, size))
	}
	return shape
}
