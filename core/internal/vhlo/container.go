package vhlo

import (
	"bytes"
	"fmt"
	"strings"
)

const magic = "ML\xefR"

// The sections of a module.
const (
	stringSection   = 0
	nameSection     = 1
	entrySection    = 2
	sizeSection     = 3
	programSection  = 4
	propertySection = 8
)

type reader struct {
	err        error
	version    uint64
	size       int
	capacity   int // of the module's bytes, from which that of a part tells its offset
	strings    []string
	dialects   []string
	opNames    []opName
	attrs      []entry
	types      []entry
	properties [][]byte

	values       []*Value // of the open regions, by their stored numbers
	nextID       int
	opCount      int
	room         int64 // for what sharing adds
	entryDepth   int
	programDepth int
}

type opName struct {
	name, versioned string
	attrs           []string
	isKnown         bool
}

// Read decodes a module. Its error is a Damage, or wraps one of this package's errors.
func Read(data []byte) (*Module, error) {
	switch {
	case len(data) == 0:
		return nil, Damage("is empty")
	case !strings.HasPrefix(magic, string(data[:min(len(data), len(magic))])):
		return nil, ErrText
	case len(data) > MaxSize:
		return nil, ErrTooLarge
	}
	r := &reader{size: len(data), capacity: cap(data), room: maxExpansion + 2*int64(len(data))}
	c := &cursor{data, &r.err}
	c.take(uint64(len(magic)))
	if r.version = c.uint(); r.version > MaxVersion {
		return nil, fmt.Errorf("%w (%d, not up to %d)", ErrTooNew, r.version, MaxVersion)
	}
	module := &Module{Producer: string(c.take(uint64(max(0, bytes.IndexByte(c.data, 0)))))}
	c.byte()
	var sections [propertySection + 1]*cursor
	for c.more() {
		if id, section := r.section(c); int(id) < len(sections) {
			sections[id] = section
		}
	}
	for id, section := range sections {
		if section == nil && (id <= programSection || id == propertySection && r.version >= 5) {
			c.fail(cutShort)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	r.readStrings(sections[stringSection])
	isVHLO := r.readNames(sections[nameSection])
	r.readSizes(sections[sizeSection], sections[entrySection])
	if c := sections[propertySection]; c != nil {
		c.list(func() { r.properties = append(r.properties, c.take(c.uint())) })
	}
	if r.err == nil && !isVHLO {
		return nil, ErrOtherDialect
	}
	if module.Dialects, module.Functions = r.dialects, r.readProgram(sections[programSection]); r.err != nil {
		return nil, r.err
	}
	return module, nil
}

func (r *reader) section(c *cursor) (id byte, section *cursor) {
	const isAligned, padding = 0x80, 0xcb
	id, size := c.byte(), c.uint()
	if id&isAligned != 0 {
		for alignment := max(c.uint(), 1); c.more() && uint64(r.size-len(c.data))%alignment != 0 && c.data[0] == padding; {
			c.byte()
		}
	}
	return id &^ isAligned, c.part(size)
}

func (r *reader) readStrings(c *cursor) {
	var sizes []uint64
	c.list(func() { sizes = append(sizes, c.uint()) })
	for i := len(sizes) - 1; i >= 0 && r.err == nil; i-- {
		r.strings = append(r.strings, strings.TrimSuffix(string(c.take(sizes[i])), "\x00"))
	}
}

func (r *reader) text(c *cursor, index uint64) string {
	if !c.has(index, len(r.strings)) {
		return ""
	}
	r.spend(c, int64(len(r.strings[index])))
	return r.strings[index]
}

func (r *reader) dialect(c *cursor) string {
	if index := c.uint(); c.has(index, len(r.dialects)) {
		return r.dialects[index]
	}
	return ""
}

// spend counts what a use of something shared would take if it were spelled out.
func (r *reader) spend(c *cursor, size int64) {
	if r.room -= size; r.room < 0 {
		c.fail(ErrTooLarge)
	}
}

func (r *reader) readNames(c *cursor) (hasVHLO bool) {
	c.list(func() {
		index, hasVersion := c.uint(), false
		if r.version >= 1 {
			index, hasVersion = index>>1, index&1 == 1
		}
		if r.dialects = append(r.dialects, r.text(c, index)); hasVersion {
			r.section(c)
		}
	})
	if r.version >= 4 {
		c.uint()
	}
	for c.more() {
		dialect := r.dialect(c)
		c.list(func() {
			index := c.uint()
			if r.version >= 5 {
				index >>= 1
			}
			stored := r.text(c, index)
			r.spend(c, int64(len(dialect))+entrySize)
			name := opName{name: dialect + "." + stored}
			if dialect == "vhlo" {
				name.name, name.versioned, hasVHLO = withoutVersion(stored), stored, true
				name.attrs, name.isKnown = layoutOf(stored)
			}
			r.opNames = append(r.opNames, name)
		})
	}
	return hasVHLO
}

func withoutVersion(op string) string {
	if name, found := strings.CutSuffix(strings.TrimRight(op, "0123456789"), "_v"); found {
		return name
	}
	return op
}

func (r *reader) readSizes(c, entries *cursor) {
	attrCount, typeCount := c.uint(), c.uint()
	var all []entry
	for c.more() {
		dialect := r.dialect(c)
		c.list(func() {
			size, isBytecode := c.flagged()
			r.spend(c, entrySize)
			if all = append(all, entry{data: entries.take(size)}); isBytecode {
				all[len(all)-1].dialect = dialect
			}
		})
	}
	if attrCount > uint64(len(all)) || uint64(len(all))-attrCount != typeCount {
		c.fail(Damage("has another number of attributes and types than it says"))
		return
	}
	r.attrs, r.types = all[:attrCount], all[attrCount:]
}
