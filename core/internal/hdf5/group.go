package hdf5

import (
	"cmp"
	"strings"
)

// An entry is a member of a group.
type entry struct {
	name    string
	address uint64
	link    *Link
}

// entries returns those that it could read, even with an error.
func (r *reader) entries(h header) (entries []entry, err error) {
	var links []block
	for _, m := range h {
		if m.kind == linkMessage {
			links = append(links, m.body)
		}
	}
	if table := h.find(symbolTableMessage); table != nil {
		entries, err = r.symbolTable(table.u64(0), table.u64(8))
	} else if info := h.find(linkInfoMessage); info != nil {
		if info = info.from(2 + ifSet(info.u8(1), 1, 8)); info.u64(0) != nowhere {
			links, err = r.denseLinks(info.u64(0), info.u64(8))
		}
	}
	for _, link := range links {
		entries = append(entries, decodeLink(link))
	}
	// With these, two objects would have one path.
	named, kept := map[string]bool{}, entries[:0]
	for _, e := range entries {
		if e.name == "" || named[e.name] || strings.Contains(e.name, "/") {
			err = cmp.Or(err, r.damaged(0, "a name in a group is empty, is repeated or has a slash"))
			continue
		}
		named[e.name], kept = true, append(kept, e)
	}
	return kept, err
}

func decodeLink(body block) entry {
	const hasOrder, hasKind, hasEncoding = 0x04, 0x08, 0x10
	flags := body.u8(1)
	kind := body.uint(2, ifSet(flags, hasKind, 1))
	body = body.from(2 + ifSet(flags, hasKind, 1) + ifSet(flags, hasOrder, 8) + ifSet(flags, hasEncoding, 1))
	size := int(body.uint(0, 1<<(flags&3)))
	body = body.from(1 << (flags & 3))
	e, rest := entry{name: string(body.part(0, size))}, body.from(size)
	switch target := rest.part(2, rest.u16(0)); kind {
	case 0:
		e.address = rest.u64(0)
	case 1:
		e.link = &Link{SoftLink, string(target)}
	default:
		e.link = &Link{ExternalLink, target.from(1).text()}
	}
	return e
}

func (r *reader) localHeap(address uint64) (block, error) {
	heap, err := r.signed(address, 32, "HEAP", "heap of names")
	if err != nil {
		return nil, err
	}
	return r.read(heap.u64(24), heap.u64(8))
}

func (r *reader) symbolTable(tree, heap uint64) (entries []entry, err error) {
	const entrySize, softLinkCache = 40, 2
	names, err := r.localHeap(heap)
	if err != nil {
		return nil, err
	}
	err = r.leaves(tree, 8, anyLevel, func(_ block, address uint64) error {
		node, err := r.signed(address, 8, "SNOD", "symbol node")
		if err != nil {
			return err
		}
		symbols, err := r.read(address+8, uint64(node.u16(6)*entrySize))
		for ; len(symbols) > 0 && err == nil; symbols = symbols.from(entrySize) {
			e := entry{name: names.from(int(symbols.u64(0))).text(), address: symbols.u64(8)}
			if err = r.spend(int64(len(e.name))); symbols.u32(16) == softLinkCache {
				e.link = &Link{SoftLink, names.part(int(symbols.u32(24)), 1024).text()}
			}
			entries = append(entries, e)
		}
		return err
	})
	return entries, err
}

const anyLevel = -1

// leaves visits the children of the lowest nodes of a version 1 B-tree, each with the key before it.
// Damage in one branch does not hide the others.
func (r *reader) leaves(address uint64, keySize, level int, visit func(key block, child uint64) error) (firstErr error) {
	node, err := r.signed(address, 24, "TREE", "B-tree")
	if err != nil {
		return err
	}
	// Since levels only go down, no node can be inside itself.
	if level != anyLevel && node.u8(5) != level {
		return r.damaged(address, "a node of a B-tree is on the wrong level")
	}
	pairs, firstErr := r.read(address+24, uint64(node.u16(6)*(keySize+8)))
	if isOfGroup := node.u8(4) == 0; isOfGroup || node.u8(5) > 0 {
		r.prefetch(len(pairs)/(keySize+8), func(i int) uint64 { return pairs.u64(i*(keySize+8) + keySize) })
	}
	for ; len(pairs) > 0 && r.budget >= 0; pairs = pairs.from(keySize + 8) {
		if child := pairs.u64(keySize); node.u8(5) > 0 {
			err = r.leaves(child, keySize, node.u8(5)-1, visit)
		} else {
			err = visit(pairs.part(0, keySize), child)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return cmp.Or(r.spend(0), firstErr)
}

// denseLinks reads the link messages in a fractal heap, which a version 2 B-tree indexes.
func (r *reader) denseLinks(heapAddress, treeAddress uint64) (links []block, err error) {
	heap, heapErr := r.signed(heapAddress, 142, "FRHP", "fractal heap")
	tree, treeErr := r.signed(treeAddress, 26, "BTHD", "B-tree")
	switch recordSize, count := tree.u16(10), tree.u16(24); {
	case heapErr != nil || treeErr != nil || count == 0:
		return nil, cmp.Or(heapErr, treeErr)
	case heap.u16(7) != 0:
		return nil, r.unsupported("a filtered fractal heap")
	case heap.u16(140) != 0:
		return nil, r.unsupported("a dense group with indirect heap blocks")
	case tree.u16(12) != 0:
		return nil, r.unsupported("a version 2 B-tree with more than one level")
	default:
		objects, heapErr := r.signed(heap.u64(132), heap.u64(112), "FHDB", "block of a fractal heap")
		records, treeErr := r.signed(tree.u64(16), uint64(6+count*recordSize), "BTLF", "leaf of a B-tree")
		offsetWidth := (heap.u16(128) + 7) / 8
		err = cmp.Or(heapErr, treeErr)
		for i := 0; i < count && err == nil; i++ {
			id := records.part(6+i*recordSize, recordSize).from(5)
			link := objects.part(int(id.uint(0, offsetWidth)), int(id.uint(offsetWidth, 8)))
			links, err = append(links, link), r.spend(int64(len(link)))
		}
		return links, err
	}
}
