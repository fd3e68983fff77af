package pack

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// The layout of Go's table of functions, as in the runtime's pcHeader, moduledata and _func.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerCount, headerNames, headerUnits, headerValues, headerFunctions          = 8, 32, 40, 56, 64
	moduleFuncData                                                                = 320
	funcName, funcFrames, funcFile, funcTables, funcUnit, funcDataCount, funcSize = 4, 16, 20, 28, 32, 43, 44

	noFuncData = math.MaxUint32
)

// Of a function's tables by program counter and of its other data, these serve only a stack trace, or preemption by signals.
var (
	tracingTables = []int{0, 2, 3}
	tracingData   = []int{3, 5, 6}
)

// dropLines zeroes what a stack trace needs beyond the names of functions: files, lines, inlined calls and arguments.
// That is a seventh of the download.
func dropLines(memory []byte) {
	header := bytes.Index(memory, []byte(tableMagic))
	u32 := func(at int) int { return int(binary.LittleEndian.Uint32(memory[at:])) }
	inHeader := func(field int) int { return header + u32(header+field) }
	// The module starts with the addresses of the header and of the names.
	module := bytes.Index(memory, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(header)), uint64(inHeader(headerNames))))
	if header < 0 || module < 0 {
		panic("the table of functions has another layout")
	}
	values, functions := region{inHeader(headerValues), map[int]bool{}}, inHeader(headerFunctions)
	data := region{u32(module + moduleFuncData), map[int]bool{}}
	names := memory[inHeader(headerNames):inHeader(headerUnits)]
	keptNames := make([]byte, len(names)) // the others are of inlined functions
	for i := range u32(header + headerCount) {
		at := functions + u32(functions+8*i+4)
		name, _, _ := bytes.Cut(names[u32(at+funcName):], []byte{0})
		copy(keptNames[u32(at+funcName):], name)
		field := func(of region, at int, isKept bool, none uint32) {
			if offset := u32(at); uint32(offset) != none {
				of.isKept[offset] = of.isKept[offset] || isKept
			}
			if !isKept {
				binary.LittleEndian.PutUint32(memory[at:], none)
			}
		}
		field(values, at+funcFrames, true, 0)
		field(values, at+funcFile, false, 0)
		field(values, at+funcFile+4, false, 0)
		clear(memory[at+funcUnit : at+funcUnit+8]) // and the first line
		tables := u32(at + funcTables)
		for n := range tables {
			field(values, at+funcSize+4*n, !slices.Contains(tracingTables, n), 0)
		}
		for n := range int(memory[at+funcDataCount]) {
			field(data, at+funcSize+4*(tables+n), !slices.Contains(tracingData, n), noFuncData)
		}
	}
	copy(names, keptNames)
	clear(memory[inHeader(headerUnits):values.start])
	values.clearUnused(memory)
	data.clearUnused(memory)
}

// A region holds items, each of which ends where the next begins.
type region struct {
	start  int
	isKept map[int]bool // by offset
}

func (r region) clearUnused(memory []byte) {
	offsets := slices.Sorted(maps.Keys(r.isKept))
	for i, offset := range offsets[:len(offsets)-1] {
		if !r.isKept[offset] {
			clear(memory[r.start+offset : r.start+offsets[i+1]])
		}
	}
}
