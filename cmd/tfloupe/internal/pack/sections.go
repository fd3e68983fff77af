package pack

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	codeSection = 10
	dataSection = 11
)

type reader struct {
	data []byte
	at   int
}

func (r *reader) take(length int) []byte {
	r.at += length
	return r.data[r.at-length : r.at]
}

// number takes the bytes of a LEB128 number.
func (r *reader) number() []byte {
	return r.take(1 + slices.IndexFunc(r.data[r.at:], func(b byte) bool { return b < 0x80 }))
}

func (r *reader) uint() int {
	value, _ := binary.Uvarint(r.number())
	return int(value)
}

// findSection returns where a section's size is written, and where the section ends.
func findSection(module []byte, id byte) (start, end int) {
	const preamble = 8
	for r := (reader{module, preamble}); ; {
		isWanted := r.take(1)[0] == id
		start = r.at
		if r.take(r.uint()); isWanted {
			return start, r.at
		}
	}
}

// gap is a run of zeros that is left out of the data, since each start of the page reads and hashes the whole module.
// The linker leaves out shorter ones too, but their addresses compress far worse than the zeros do.
var gap = make([]byte, 256)

// trimData writes the module's data again, without what the page never reads.
func trimData(module []byte) []byte {
	start, end := findSection(module, dataSection)
	r := reader{module, start}
	r.uint() // the section's size
	var memory []byte
	for range r.uint() {
		r.take(2) // memory 0, and opConst32
		offset := r.uint()
		r.take(1) // opEnd
		content := r.take(r.uint())
		memory = append(memory, make([]byte, max(0, offset+len(content)-len(memory)))...)
		copy(memory[offset:], content)
	}
	dropLines(memory)
	section := segments(memory)
	return slices.Concat(module[:start], binary.AppendUvarint(nil, uint64(len(section))), section, module[end:])
}

// segments spells the contents of a data section.
func segments(memory []byte) []byte {
	var spelled []byte
	var count uint64
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; count++ {
		offset := len(memory) - len(rest)
		content, after, _ := bytes.Cut(rest, gap)
		// The offset is a signed number, always in four bytes, so that its sign bit stays clear.
		spelled = append(spelled, 0, opConst32, byte(offset)|0x80, byte(offset>>7)|0x80, byte(offset>>14)|0x80, byte(offset>>21), opEnd)
		spelled = append(binary.AppendUvarint(spelled, uint64(len(content))), content...)
		rest = bytes.TrimLeft(after, "\x00")
	}
	return append(binary.AppendUvarint(nil, count), spelled...)
}
