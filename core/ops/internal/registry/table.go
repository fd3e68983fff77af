// Package registry stores the ops of many TensorFlow releases in a form that is searched in place.
//
// A table holds, with fixed-width numbers in little-endian order:
//
//	uint32               the number of releases, then for each, oldest first:
//	uint8 uint8 uint16     its major and minor version and its GraphDef producer number
//	uint32               the number of ops, then for each, sorted by name, and once more for the end:
//	uint32                 where its record starts, counted from the first record
//	records
//
// A record is the op's name, then a revision for each release in which the op appeared, changed
// or went away. A revision is the release's index in one byte, then an OpDef without its name.
// Names and OpDefs follow their length as a varint; a length of zero says that the op is gone.
//
// Nothing is compressed, as the server does that better for the whole program.
package registry

import (
	"encoding/binary"
	"sort"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Release identifies the TensorFlow that a list of ops came from.
type Release struct{ Major, Minor, Producer int }

// A Table is the output of Pack. It is part of the program, not input, so it is trusted.
type Table []byte

// entrySize is the size of each count, release and offset.
const entrySize = 4

func (t Table) entry(i int) int { return int(binary.LittleEndian.Uint32(t[i*entrySize:])) }

// Releases lists the table's releases, oldest first. Other methods take an index into this list.
func (t Table) Releases() []Release {
	releases := make([]Release, t.entry(0))
	for i := range releases {
		e := t.entry(1 + i)
		releases[i] = Release{Major: e & 0xff, Minor: e >> 8 & 0xff, Producer: e >> 16}
	}
	return releases
}

func (t Table) opCount() int { return t.entry(1 + t.entry(0)) }

func (t Table) record(i int) (name []byte, history History) {
	offsets := 2 + t.entry(0)
	records := t[(offsets+t.opCount()+1)*entrySize:]
	record := records[t.entry(offsets+i):t.entry(offsets+i+1)]
	name, size := protowire.ConsumeBytes(record)
	return name, History(record[size:])
}

// Find returns the op's history, which is empty if no release has it.
func (t Table) Find(op string) History {
	i := sort.Search(t.opCount(), func(i int) bool {
		name, _ := t.record(i)
		return string(name) >= op
	})
	if i < t.opCount() {
		if name, history := t.record(i); string(name) == op {
			return history
		}
	}
	return nil
}

// Unpack returns the lists that the table was packed from.
func (t Table) Unpack() []List {
	var lists []List
	for index, release := range t.Releases() {
		list := List{Release: release, Ops: map[string][]byte{}}
		for i := range t.opCount() {
			name, history := t.record(i)
			if def := history.At(index); def != nil {
				list.Ops[string(name)] = def
			}
		}
		lists = append(lists, list)
	}
	return lists
}

// A History is the revisions of one op.
type History []byte

func (h History) next() (def []byte, rest History) {
	def, size := protowire.ConsumeBytes(h[1:])
	if len(def) == 0 {
		def = nil
	}
	return def, h[1+size:]
}

// At returns the OpDef in the release with this index, or nil if that lacks the op.
func (h History) At(release int) (def []byte) {
	for len(h) > 0 && int(h[0]) <= release {
		def, h = h.next()
	}
	return def
}

// Newest returns the OpDef in the last release that has the op, or nil if none does.
func (h History) Newest() (newest []byte) {
	for len(h) > 0 {
		var def []byte
		if def, h = h.next(); def != nil {
			newest = def
		}
	}
	return newest
}
