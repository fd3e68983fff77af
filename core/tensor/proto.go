package tensor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// Fields of TensorProto that are not lists of numbers.
const (
	contentField = 4
	stringField  = 8
	float8Field  = 18
)

// ElsewhereField is tfloupe's own field of TensorProto. A format that keeps the values apart from the graph adds it,
// or they would read as zeros. It is for this module only.
const ElsewhereField = 1000

var errElsewhere = errors.New("its values are among the model's weights")

// DecodeAs reads a TensorProto of a known type and shape. Large values stay in the file. It is for this module only.
func DecodeAs(message wire.Message, dtype DType, shape Shape) (Tensor, error) {
	t := Tensor{DType: dtype, Shape: shape}
	if dtype.Class() == ClassOpaque {
		return t, nil
	}
	count, known := shape.Elements()
	size, fits := shape.Bytes(dtype)
	if !known || !fits && dtype.Class() != ClassString {
		return t, message.Damaged("a tensor has the impossible shape " + shape.String())
	}
	stored, err := readStoredValues(message, dtype)
	switch {
	case err != nil:
		return t, err
	case dtype.Class() == ClassString && stored.content.Size() > 0:
		t.Strings = PackedStrings(stored.content.Section(), count, 0, message.Damaged("a tensor's strings do not match their lengths"))
	case dtype.Class() == ClassString:
		t.Strings = &listedStrings{source: message.Section(), count: stored.strings}
	case stored.content.Size() == 0:
		t.Data, err = pad(stored.numbers, dtype.Size(), size)
	case stored.content.Size() != size:
		err = message.Damaged(fmt.Sprintf("a %s tensor of shape %s holds %d bytes, not %d", dtype, shape, stored.content.Size(), size))
	default:
		t.Data = stored.content.Section()
	}
	return t, err
}

type storedValues struct {
	content wire.Message
	numbers *io.SectionReader
	strings int64 // how many are listed
}

func readStoredValues(message wire.Message, dtype DType) (stored storedValues, err error) {
	field, wireType := valueField(dtype)
	width := dtype.Size()
	if dtype.Class() == ClassComplex {
		width /= 2
	}
	var inPlace wire.Message // a lone packed list of floats already has the layout that we need
	var numbers []byte
	for r := message.Read(&err); r.Next(); {
		switch {
		case r.Tag == wire.Bytes|contentField:
			stored.content = r.Message()
		case r.Tag == wire.Varint|ElsewhereField:
			return stored, errElsewhere
		case r.Tag.Number() != field:
		case r.Tag == wire.Bytes|stringField:
			stored.strings++
		case r.Tag == wire.Bytes|float8Field:
			inPlace = r.Message()
		case wireType == wire.Bytes:
		case r.Tag.Type() == wire.Bytes && wireType != wire.Varint && len(numbers) == 0 && inPlace.Size() == 0:
			inPlace = r.Message()
		default:
			if inPlace.Size() > 0 {
				earlier, readErr := inPlace.Bytes()
				if readErr != nil {
					return stored, readErr
				}
				numbers, inPlace = bytes.Clone(earlier), wire.Message{}
			}
			r.Scalars(wireType, func(bits uint64) {
				numbers = binary.LittleEndian.AppendUint64(numbers, bits)[:len(numbers)+width]
			})
		}
	}
	stored.numbers = inPlace.Section()
	if len(numbers) > 0 {
		stored.numbers = io.NewSectionReader(bytes.NewReader(numbers), 0, int64(len(numbers)))
	}
	return stored, err
}

// valueField names the typed list in which a TensorProto keeps values of this type.
func valueField(dtype DType) (number int, wireType wire.Tag) {
	switch dtype.Base() {
	case Float32:
		return 5, wire.Fixed32
	case Float64:
		return 6, wire.Fixed64
	case String:
		return stringField, wire.Bytes
	case Complex64:
		return 9, wire.Fixed32
	case Int64:
		return 10, wire.Varint
	case Bool:
		return 11, wire.Varint
	case Complex128:
		return 12, wire.Fixed64
	case Float16, Bfloat16:
		return 13, wire.Varint
	case Uint32:
		return 16, wire.Varint
	case Uint64:
		return 17, wire.Varint
	}
	if dtype.Class() == ClassFloat {
		return float8Field, wire.Bytes
	}
	return 7, wire.Varint
}
