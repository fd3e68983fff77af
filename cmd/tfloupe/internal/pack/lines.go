package pack

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"regexp"
	"slices"
)

// The layout of Go's table of functions, as in the runtime's pcHeader, moduledata and _func.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerCount, headerNames, headerUnits, headerValues, headerFunctions          = 8, 32, 40, 56, 64
	moduleBuckets, moduleFuncData                                                 = 152, 320
	funcName, funcFrames, funcFile, funcTables, funcUnit, funcDataCount, funcSize = 4, 16, 20, 28, 32, 43, 44

	// The runtime finds a function by the first five bytes of its buckets, and never reads the rest.
	bucketsSize, bucketsRead = 16 * 20, 5

	noFuncData = math.MaxUint32
)

// Of a function's tables by program counter and of its other data, these serve only a stack trace, or preemption by signals.
var (
	tracingTables = []int{0, 2, 3}
	tracingData   = []int{3, 5, 6}
)

// dropLines zeroes what a stack trace needs beyond the names of our own functions: files, lines, inlined calls and arguments.
// That is a fifth of the download. It also zeroes the unread buckets, which are 4 MB once unpacked.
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
	keptNames := []byte("\x00" + unnamed + "\x00") // the runtime takes offset 0 for no name
	for i := range u32(header + headerCount) {
		at := functions + u32(functions+8*i+4)
		name, _, _ := bytes.Cut(names[u32(at+funcName):], []byte{0})
		nameAt := 1
		if isNameKept(name) {
			nameAt, keptNames = len(keptNames), append(append(keptNames, name...), 0)
		}
		binary.LittleEndian.PutUint32(memory[at+funcName:], uint32(nameAt))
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
	for i := range u32(header+headerCount) - 1 { // the last function has fewer buckets
		buckets := u32(module+moduleBuckets) + i*bucketsSize
		clear(memory[buckets+bucketsRead : buckets+bucketsSize])
	}
	clear(names[copy(names, keptNames):])
	clear(memory[inHeader(headerUnits):values.start])
	values.clearUnused(memory)
	data.clearUnused(memory)
}

// unnamed stands for each name that is dropped. It is spelled as a method, which the runtime expects of a wrapper that panics.
const unnamed = "unnamed.(*T).f"

// isNameKept holds for the runtime, which knows its own functions by their names, and for our declared functions.
func isNameKept(name []byte) bool {
	return bytes.HasPrefix(name, []byte("runtime.")) || ownFunction.Match(name) && !closure.Match(name)
}

var (
	ownFunction = regexp.MustCompile(`^github\.com/tfloupe/[^[]*$`)
	closure     = regexp.MustCompile(`\.(func|deferwrap|gowrap)\d|-range\d|-fm$`)
)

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
