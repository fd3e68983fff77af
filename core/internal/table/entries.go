package table

import (
	"encoding/binary"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/wire"
)

const (
	// Writers spell a key in full every 16 entries, so keys take at most 16 times their block.
	maxKeyRatio = 64
	// A larger plain block holds a large value, which is worth leaving in the file.
	largeBlock = 1 << 20
	keyChunk   = 32 << 10
	maxHeader  = 3 * binary.MaxVarintLen32
	malformed  = "a block's entries make no sense"
)

type entryHeader struct{ shared, unshared, valueSize, size int64 }

// readHeader reads the start of an entry that has room bytes left and follows previous.
func readHeader(data []byte, room int64, previous string) (header entryHeader, ok bool) {
	for _, field := range [...]*int64{&header.shared, &header.unshared, &header.valueSize} {
		value, size := binary.Uvarint(data[header.size:])
		if size <= 0 || value > 1<<40 {
			return header, false
		}
		*field, header.size = int64(value), header.size+int64(size)
	}
	return header, header.shared <= int64(len(previous)) && header.size+header.unshared+header.valueSize <= room
}

// entriesEnd is where a block's list of restart points begins, given its last four bytes.
func entriesEnd(blockSize int64, tail []byte) int64 {
	if len(tail) < 4 {
		return -1
	}
	return blockSize - 4 - 4*int64(binary.LittleEndian.Uint32(tail[len(tail)-4:]))
}

// Each checks a block and calls visit for each of its entries, in order.
func (t *Table) Each(block Block, visit func(key string, value []byte)) error {
	data, err := t.contents(block)
	if err != nil {
		return err
	}
	end := entriesEnd(int64(len(data)), data)
	if end < 0 {
		return t.damaged(block, malformed)
	}
	var keys strings.Builder // one allocation serves many keys
	var key string
	var keyBytes int64
	for rest := data[:end]; len(rest) > 0; {
		header, ok := readHeader(rest, int64(len(rest)), key)
		if !ok || keyBytes > maxKeyRatio*end {
			return t.damaged(block, malformed)
		}
		size := header.shared + header.unshared
		if keyBytes += size; size > int64(keys.Cap()-keys.Len()) {
			keys = strings.Builder{} // growing would copy the earlier keys, which hold on to their own memory
			keys.Grow(int(max(size, min(2*end, keyChunk))))
		}
		start, value := keys.Len(), rest[header.size+header.unshared:]
		keys.WriteString(key[:header.shared])
		keys.Write(rest[header.size:][:header.unshared])
		key, rest = keys.String()[start:], value[header.valueSize:]
		visit(key, value[:header.valueSize:header.valueSize])
	}
	return nil
}

// Find returns the value of a key. A large one stays in the file, and its block is not checked.
func (t *Table) Find(key string) (value wire.Message, found bool, err error) {
	block, ok := t.BlockFor(key)
	if !ok {
		return value, false, nil
	}
	if block.Size > largeBlock {
		tail, err := t.File.Read(block.Offset+block.Size-4, 5)
		if err != nil {
			return value, false, err
		}
		if tail[4] == plain {
			return t.findInFile(block, entriesEnd(block.Size, tail[:4]), key)
		}
	}
	err = t.Each(block, func(candidate string, data []byte) {
		if candidate == key {
			value, found = wire.Derived(t.File.Name, data), true
		}
	})
	return value, found, err
}

func (t *Table) findInFile(block Block, end int64, wanted string) (value wire.Message, found bool, err error) {
	var key string
	for at := int64(0); at < end; {
		start, err := t.File.Read(block.Offset+at, min(maxHeader, end-at))
		if err != nil {
			return value, false, err
		}
		header, ok := readHeader(start, end-at, key)
		if !ok {
			return value, false, t.damaged(block, malformed)
		}
		suffix, err := t.File.Read(block.Offset+at+header.size, header.unshared)
		if err != nil {
			return value, false, err
		}
		at += header.size + header.unshared
		if key = key[:header.shared] + string(suffix); key == wanted {
			return wire.Within(t.File.Name, t.File, block.Offset+at, header.valueSize), true, nil
		}
		at += header.valueSize
	}
	return value, false, nil
}
