package checkpoint

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"

	"github.com/tfloupe/tfloupe/core/internal/table"
	"github.com/tfloupe/tfloupe/core/tensor"
)

var errGarbled = errors.New("a length or a checksum within the data is wrong")

// A frameReader computes the CRC of strings or variants. TensorFlow feeds it their lengths as
// fixed-size numbers, so it is not the CRC of the stored bytes.
type frameReader struct {
	*bufio.Reader
	order   binary.AppendByteOrder
	size    uint64
	crc     uint32
	lengths []byte // that the CRC has yet to take in
}

func (c *Checkpoint) verifyFrames(entry *Entry, part *Part, stored io.Reader) (intact bool, err error) {
	room := int(min(part.Size+16, maxRead))
	f := frameReader{Reader: bufio.NewReaderSize(stored, room), order: binary.LittleEndian, size: uint64(part.Size), lengths: make([]byte, 0, min(room, 4096))}
	if c.BigEndian {
		f.order = binary.BigEndian
	}
	count, _ := part.Shape.Elements()
	switch entry.DType {
	case tensor.String:
		err = f.readStrings(count)
	case tensor.Variant:
		err = f.readVariants(count)
	default:
		err = f.take(f.size)
	}
	if errors.Is(err, errGarbled) || errors.Is(err, io.EOF) {
		return false, nil
	}
	return table.Mask(f.crc) == part.CRC, err
}

func (f *frameReader) readStrings(count int64) error {
	var textSize uint64
	for range count {
		length, err := f.readLength()
		if textSize += length; err != nil {
			return err
		}
		if length > math.MaxUint32 {
			f.lengths = f.order.AppendUint64(f.lengths, length)
		} else {
			f.lengths = f.order.AppendUint32(f.lengths, uint32(length))
		}
		if len(f.lengths)+8 > cap(f.lengths) {
			f.flushLengths()
		}
	}
	f.flushLengths()
	if err := f.readChecksum(); err != nil {
		return err
	}
	return f.take(textSize)
}

func (f *frameReader) readVariants(count int64) error {
	for range count {
		length, err := f.readLength()
		if err != nil {
			return err
		}
		f.lengths = f.order.AppendUint64(f.lengths, length)
		f.flushLengths()
		if err := f.take(length); err != nil {
			return err
		}
		if err := f.readChecksum(); err != nil {
			return err
		}
	}
	return nil
}

func (f *frameReader) readLength() (uint64, error) {
	ahead, err := f.Peek(binary.MaxVarintLen64)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	length, width := binary.Uvarint(ahead)
	if width <= 0 || length > f.size {
		return 0, errGarbled
	}
	_, err = f.Discard(width)
	return length, err
}

func (f *frameReader) flushLengths() {
	f.crc, f.lengths = crc32.Update(f.crc, table.Castagnoli, f.lengths), f.lengths[:0]
}

// readChecksum compares the CRC so far with the stored one, which the CRC then takes in too.
func (f *frameReader) readChecksum() error {
	stored, err := f.Peek(4)
	if err != nil {
		return err
	}
	if string(stored) != string(f.order.AppendUint32(f.lengths, table.Mask(f.crc))) {
		return errGarbled
	}
	return f.take(4)
}

// take feeds the next bytes to the CRC.
func (f *frameReader) take(size uint64) error {
	for size > 0 {
		data, err := f.Peek(int(min(size, uint64(f.Size()))))
		if err != nil {
			return err
		}
		f.crc = crc32.Update(f.crc, table.Castagnoli, data)
		size -= uint64(len(data))
		_, _ = f.Discard(len(data)) // they were just peeked
	}
	return nil
}
