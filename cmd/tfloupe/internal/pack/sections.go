package pack

import (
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

// joinData puts the module's data in one segment. The linker makes 100,000 to leave out zeros,
// whose addresses compress far worse than the zeros do.
func joinData(module []byte) []byte {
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
	section := append(binary.AppendUvarint([]byte{1, 0, opConst32, 0, opEnd}, uint64(len(memory))), memory...)
	return slices.Concat(module[:start], binary.AppendUvarint(nil, uint64(len(section))), section, module[end:])
}
