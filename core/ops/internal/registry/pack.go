package registry

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A List is the ops of one release.
type List struct {
	Release
	Ops map[string][]byte // serialized OpDefs, never empty, by name
}

// Pack builds the table of these lists, which may come in any order.
func Pack(lists []List) Table {
	lists = slices.SortedFunc(slices.Values(lists), func(a, b List) int {
		return cmp.Or(a.Major-b.Major, a.Minor-b.Minor)
	})
	all := map[string][]byte{}
	table := appendEntry(nil, len(lists))
	for _, list := range lists {
		table = appendEntry(table, list.Major|list.Minor<<8|list.Producer<<16)
		maps.Copy(all, list.Ops)
	}
	table = appendEntry(table, len(all))
	var records []byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		table = appendEntry(table, len(records))
		records = appendRecord(records, name, lists)
	}
	return append(appendEntry(table, len(records)), records...)
}

func appendEntry(table []byte, n int) []byte {
	return binary.LittleEndian.AppendUint32(table, uint32(n))
}

func appendRecord(records []byte, name string, lists []List) []byte {
	records = protowire.AppendString(records, name)
	var previous []byte
	for index, list := range lists {
		if def := list.Ops[name]; !bytes.Equal(def, previous) {
			records = protowire.AppendBytes(append(records, byte(index)), def)
			previous = def
		}
	}
	return records
}
