package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/fault"
)

// MaxDepth is how deeply messages may nest, as in TensorFlow's own parser.
const MaxDepth = 100

// A Tag is a wire type joined with a field number, as in wire.Bytes|3. Matching both at
// once makes a known field of the wrong type an unknown field, as protobuf requires.
type Tag uint32

// The wire types.
const (
	Varint  = Tag(protowire.VarintType) << 29
	Fixed64 = Tag(protowire.Fixed64Type) << 29
	Bytes   = Tag(protowire.BytesType) << 29
	Fixed32 = Tag(protowire.Fixed32Type) << 29
)

// Number is the tag's field number.
func (t Tag) Number() int { return int(t & (1<<29 - 1)) }

// Type is the tag without its field number.
func (t Tag) Type() Tag { return t &^ (1<<29 - 1) }

// A Reader steps through the fields of a message. It shares one error with the readers of
// its nested messages, and all of them stop at the first fault, so decoders check only once.
type Reader struct {
	Tag Tag // of the current field

	file     *source
	err      *error
	depth    int
	position int64  // of the next field
	end      int64  // of the message
	ahead    []byte // what is in memory from position on, never past end

	start   int64  // of the current field
	number  uint64 // its value, or its length
	payload []byte // nil if it has none, or if that is not in memory
}

// Read starts reading the message. The first fault is stored in *err.
func (m Message) Read(err *error) Reader {
	return Reader{file: m.file, err: err, position: m.offset, end: m.offset + m.size, ahead: m.data}
}

// Next moves to the next field, and reports whether there is one.
func (r *Reader) Next() bool {
	if r.position >= r.end || *r.err != nil {
		return false
	}
	r.start, r.payload = r.position, nil
	// Nearly every field of a graph has one byte for its tag, and one for its number or its length.
	a := r.ahead
	if len(a) < 2 || a[0] < 8 || a[1] >= 0x80 {
		return r.nextField()
	}
	switch end := 2 + int(a[1]); {
	case a[0]&0x87 == byte(protowire.BytesType) && end <= len(a):
		r.Tag, r.number, r.payload = Bytes|Tag(a[0]>>3), uint64(a[1]), a[2:end:end]
		r.ahead, r.position = a[end:], r.position+int64(end)
	case a[0]&0x87 == byte(protowire.VarintType):
		r.Tag, r.number = Varint|Tag(a[0]>>3), uint64(a[1])
		r.ahead, r.position = a[2:], r.position+2
	default:
		return r.nextField()
	}
	return true
}

func (r *Reader) nextField() bool {
	const maxHeader = 2 * binary.MaxVarintLen64
	if len(r.ahead) < maxHeader && !r.fill(maxHeader) {
		return false
	}
	number, wireType, tagSize := protowire.ConsumeTag(r.ahead)
	if tagSize < 0 || !number.IsValid() {
		return r.failField("a field has no valid tag")
	}
	rest, size := r.ahead[tagSize:], 0
	switch wireType {
	case protowire.VarintType, protowire.BytesType:
		r.number, size = protowire.ConsumeVarint(rest)
	case protowire.Fixed64Type:
		r.number, size = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(rest)
		r.number = uint64(bits)
	default:
		return r.failField(fmt.Sprintf("field %d has wire type %d, which TensorFlow never writes", number, wireType))
	}
	if size < 0 {
		return r.failField(fmt.Sprintf("field %d is incomplete", number))
	}
	r.Tag = Tag(wireType)<<29 | Tag(number)
	r.ahead, r.position = rest[size:], r.position+int64(tagSize+size)
	return wireType != protowire.BytesType || r.takePayload()
}

func (r *Reader) takePayload() bool {
	if r.number > uint64(r.end-r.position) {
		if r.end == r.file.size && r.depth == 0 && r.number < math.MaxInt32 {
			*r.err = fault.CutOff(r.file.name, r.end, uint64(r.position)+r.number)
			return false
		}
		return r.failField(fmt.Sprintf("field %d claims %d bytes, more than its message holds", r.Tag.Number(), r.number))
	}
	size := int64(r.number)
	if size <= eagerSize && !r.fill(size) {
		return false
	}
	if size <= int64(len(r.ahead)) {
		r.payload, r.ahead = r.ahead[:size:size], r.ahead[size:]
	} else {
		r.ahead = nil
	}
	r.position += size
	return true
}

// fill brings the next n bytes, or the rest of the message, into memory.
func (r *Reader) fill(n int64) bool {
	left := r.end - r.position
	if n = min(n, left); int64(len(r.ahead)) >= n {
		return true
	}
	data, err := r.file.load(r.position, n)
	if err != nil {
		*r.err = err
		return false
	}
	r.ahead = data[:min(int64(len(data)), left)]
	return true
}

func (r *Reader) failField(cause string) bool {
	r.Fail(cause)
	return false
}

// Fail records that the current field makes no sense, unless there already is a fault.
func (r *Reader) Fail(cause string) {
	if *r.err == nil {
		*r.err = r.file.damaged(r.start, cause)
	}
}

// Stop ends the reading with an error that is not the file's fault, such as a cancellation.
func (r *Reader) Stop(err error) {
	if *r.err == nil {
		*r.err = err
	}
}

// Uint is the current varint or fixed-width field.
func (r *Reader) Uint() uint64 { return r.number }

// Int is the current int64 field.
func (r *Reader) Int() int64 { return int64(r.number) }

// Int32 is the current int32 or enum field.
func (r *Reader) Int32() int { return int(int32(r.number)) }

// Bool is the current bool field.
func (r *Reader) Bool() bool { return r.number != 0 }

// Message is the current length-delimited field, to be read later.
func (r *Reader) Message() Message {
	size := int64(r.number)
	return Message{file: r.file, offset: r.position - size, size: size, data: r.payload}
}

// Field is the current field with its tag, for copying it unchanged.
func (r *Reader) Field() Message {
	field := Message{file: r.file, offset: r.start, size: r.position - r.start}
	if r.file.reader == nil || field.size <= eagerSize {
		data, err := r.file.load(field.offset, field.size)
		if err != nil {
			r.Stop(err)
			return Message{}
		}
		field.data = data[:field.size]
	}
	return field
}

// Nested reads the current field as a message.
func (r *Reader) Nested() Reader {
	if r.depth >= MaxDepth && *r.err == nil {
		*r.err = r.file.tooDeep(r.start)
	}
	return Reader{
		file: r.file, err: r.err, depth: r.depth + 1,
		position: r.position - int64(r.number), end: r.position, ahead: r.payload,
	}
}

// Bytes is the current bytes field, which the caller must not change.
func (r *Reader) Bytes() []byte {
	if r.payload != nil {
		return r.payload
	}
	data, err := r.Message().Bytes()
	if err != nil {
		r.Stop(err)
		return nil
	}
	return data
}

// RawString is the current bytes field as a string that shares its memory.
func (r *Reader) RawString() string {
	data := r.Bytes()
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// Text is the current string field, which must be UTF-8.
func (r *Reader) Text() string {
	text := r.RawString()
	if !utf8.ValidString(text) {
		r.Fail("a name is not valid UTF-8")
		return ""
	}
	return text
}

// Entry reads the current field as an entry of a map from text to messages.
func (r *Reader) Entry() (key string, value Reader) {
	entry := r.Nested()
	value = Reader{file: r.file, err: r.err}
	for entry.Next() {
		switch entry.Tag {
		case Bytes | 1:
			key = entry.Text()
		case Bytes | 2:
			value = entry.Nested()
		}
	}
	return key, value
}

// RawEntry is Entry for a caller that reads the value later, and takes any bytes as the key.
func (r *Reader) RawEntry() (key string, value Message) {
	for entry := r.Nested(); entry.Next(); {
		switch entry.Tag {
		case Bytes | 1:
			key = entry.RawString()
		case Bytes | 2:
			value = entry.Message()
		}
	}
	return key, value
}

// TextEntry reads the current field as an entry of a map from text to text.
func (r *Reader) TextEntry() (key, value string) {
	for entry := r.Nested(); entry.Next(); {
		switch entry.Tag {
		case Bytes | 1:
			key = entry.Text()
		case Bytes | 2:
			value = entry.Text()
		}
	}
	return key, value
}

// Scalars calls each for every number in the current field, a repeated one of the given
// wire type that may or may not be packed.
func (r *Reader) Scalars(wireType Tag, each func(uint64)) {
	if r.Tag.Type() == wireType {
		each(r.number)
	}
	if r.Tag.Type() != Bytes {
		return
	}
	for packed := r.Bytes(); len(packed) > 0; {
		value, size := consumeScalar(wireType, packed)
		if size < 0 {
			r.Fail("a packed list ends in the middle of a number")
			return
		}
		each(value)
		packed = packed[size:]
	}
}

func consumeScalar(wireType Tag, data []byte) (value uint64, size int) {
	switch wireType {
	case Fixed32:
		bits, size := protowire.ConsumeFixed32(data)
		return uint64(bits), size
	case Fixed64:
		return protowire.ConsumeFixed64(data)
	}
	return protowire.ConsumeVarint(data)
}
