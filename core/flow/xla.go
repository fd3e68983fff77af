package flow

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// An XlaModule is the compiled program inside an XlaCallModule node, which is not a TensorFlow graph.
type XlaModule struct {
	Size      int64    // in bytes
	Producer  string   // such as "StableHLO_v1.9.0"; "" unless the module is MLIR bytecode
	Platforms []string // that it was built for
	Ops       []string // the kinds of op that it uses, sorted; nil if they cannot be read
	Functions []string // the library functions that it calls back
}

// XlaModuleOf describes what a node holds, or gives nil if it is no XlaCallModule.
func XlaModuleOf(node *graph.Node) *XlaModule {
	if node == nil || node.Op != "XlaCallModule" {
		return nil
	}
	module := &XlaModule{Platforms: node.Attr("platforms").Texts()}
	for _, function := range node.Attr("function_list").Funcs() {
		module.Functions = append(module.Functions, function.Name)
	}
	var err error // a damaged module is described by its size alone
	for r := node.Attr("module").Stored().Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|wire.Tag(graph.AttrString) {
			module.Size = r.Message().Size()
			module.Producer, module.Ops = readBytecode(r.Message().Section())
		}
	}
	return module
}

// String says in a sentence or two what the module holds.
func (m *XlaModule) String() string {
	text := "Holds a compiled StableHLO program of " + plain.Bytes(m.Size)
	if len(m.Platforms) > 0 {
		text += ", built for " + strings.Join(m.Platforms, ", ")
	}
	if len(m.Ops) > 0 {
		text += ". It uses " + strings.Join(m.Ops, ", ")
	}
	return text + "."
}

// bytecode is the unread rest of some MLIR bytecode. It becomes nil when a read runs past its end.
type bytecode []byte

func (b *bytecode) take(size uint64) []byte {
	if size > uint64(len(*b)) {
		*b = nil
		return nil
	}
	taken := (*b)[:size]
	*b = (*b)[size:]
	return taken
}

// number reads a varint whose first byte gives its length by its trailing zeros.
func (b *bytecode) number() uint64 {
	if len(*b) == 0 {
		*b = nil
		return 0
	}
	var whole [8]byte
	size := bits.TrailingZeros8((*b)[0]) + 1
	if data := b.take(uint64(size)); size <= len(whole) {
		copy(whole[:], data)
		return binary.LittleEndian.Uint64(whole[:]) >> size
	} else if data != nil {
		copy(whole[:], data[1:])
	}
	return binary.LittleEndian.Uint64(whole[:])
}

// readBytecode reads only the small sections that name things, since a module may hold gigabytes of weights.
func readBytecode(module *io.SectionReader) (producer string, ops []string) {
	const stringSection, dialectSection, maxSection, maxSections = 0, 1, 16 << 20, 16
	read := func(offset, size int64) bytecode {
		data := make([]byte, max(0, min(size, module.Size()-offset, maxSection)))
		if tensor.ReadFull(module, data, offset) != nil {
			return nil
		}
		return data
	}
	start := read(0, 256)
	header := start
	if string(header.take(4)) != "ML\xefR" {
		return "", nil
	}
	version := header.number()
	name, rest, _ := bytes.Cut(header, []byte{0})
	sections := map[byte]bytecode{}
	for offset, count := int64(len(start)-len(rest)), 0; offset < module.Size() && count < maxSections; count++ {
		start = read(offset, 32)
		header = start
		id, size, alignment := header.take(1), header.number(), uint64(1)
		if id != nil && id[0]&0x80 != 0 {
			alignment = header.number()
		}
		if header == nil || size > uint64(module.Size()) || alignment == 0 || alignment > maxSection {
			break
		}
		offset += int64(len(start) - len(header))
		offset += (int64(alignment) - offset%int64(alignment)) % int64(alignment)
		if kind := id[0] & 0x7f; kind == stringSection || kind == dialectSection {
			sections[kind] = read(offset, int64(size))
		}
		offset += int64(size)
	}
	return string(name), opNames(sections[dialectSection], stringTable(sections[stringSection]), version)
}

// stringTable reads a count, the sizes from last to first, and the strings, each ending in a zero.
func stringTable(section bytecode) []string {
	texts := make([]string, min(section.number(), uint64(len(section))))
	data := section
	for i := range slices.Backward(texts) {
		size := section.number()
		if size == 0 || size > uint64(len(data)) {
			return nil
		}
		texts[i], data = string(data[uint64(len(data))-size:len(data)-1]), data[:uint64(len(data))-size]
	}
	return texts
}

// opNames reads the dialects, and then the ops of each.
func opNames(section bytecode, texts []string, version uint64) (names []string) {
	const withDialectVersions, withOpCount, withRegisteredFlag = 1, 4, 5
	for count := section.number(); count > 0 && section != nil; count-- {
		if entry := section.number(); version >= withDialectVersions && entry&1 != 0 {
			section.take(1)
			section.take(section.number())
		}
	}
	if version >= withOpCount {
		section.number()
	}
	for len(section) > 0 {
		section.number() // the dialect
		for count := section.number(); count > 0; count-- {
			index := section.number()
			if version >= withRegisteredFlag {
				index >>= 1
			}
			if section == nil || index >= uint64(len(texts)) {
				return nil
			}
			name := texts[index]
			if stem, found := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_v"); found {
				name = stem
			}
			if name != "module" && name != "func" && name != "return" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
