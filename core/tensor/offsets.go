package tensor

import (
	"encoding/binary"
	"io"
)

// offsetStrings reads strings stored as a count, the offset of each and of the end, and then all their bytes.
type offsetStrings struct {
	source  *io.SectionReader
	damaged error
}

// OffsetStrings reads count strings as TensorFlow Lite stores them, with numbers of 32 bits. If those do not fit the
// source, it or a later read fails with the given error. It is for this module only.
func OffsetStrings(source *io.SectionReader, count int64, damaged error) (StringReader, error) {
	if count > source.Size()/4-2 {
		return nil, damaged
	}
	var stored [4]byte
	if err := ReadFull(source, stored[:], 0); err != nil {
		return nil, err
	}
	if int64(binary.LittleEndian.Uint32(stored[:])) != count {
		return nil, damaged
	}
	return offsetStrings{source, damaged}, nil
}

func (o offsetStrings) ReadStrings(values []Value, first, limit int64) error {
	offsets := make([]byte, 4*(len(values)+1))
	if err := ReadFull(o.source, offsets, 4+4*first); err != nil {
		return err
	}
	at := func(i int) int64 { return int64(binary.LittleEndian.Uint32(offsets[4*i:])) }
	text := textReader{source: o.source}
	for i := range values {
		if at(i) > at(i+1) || at(i+1) > o.source.Size() {
			return o.damaged
		}
		var err error
		if values[i], err = text.read(at(i), at(i+1)-at(i), limit); err != nil {
			return err
		}
	}
	return nil
}
