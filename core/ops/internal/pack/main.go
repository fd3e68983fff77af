// Pack adds the op lists that dump.py wrote to the registry, replacing any of the same release.
//
// Usage: pack REGISTRY DUMP...
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops/internal/registry"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: pack REGISTRY DUMP...")
	}
	if err := update(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func update(registryPath string, dumpPaths []string) error {
	var lists []registry.List
	if table, err := os.ReadFile(registryPath); err == nil {
		lists = registry.Table(table).Unpack()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, path := range dumpPaths {
		list, err := readDump(path)
		if err != nil {
			return err
		}
		lists = slices.DeleteFunc(lists, func(old registry.List) bool {
			return old.Major == list.Major && old.Minor == list.Minor
		})
		lists = append(lists, list)
	}
	return os.WriteFile(registryPath, registry.Pack(lists), 0o644)
}

func readDump(path string) (registry.List, error) {
	list := registry.List{Ops: map[string][]byte{}}
	var patch int
	if _, err := fmt.Sscanf(filepath.Base(path), "%d.%d.%d_%d.pb", &list.Major, &list.Minor, &patch, &list.Producer); err != nil {
		return list, fmt.Errorf("%s is not named like 2.8.1_987.pb: %w", path, err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return list, err
	}
	for r := wire.FromBytes(path, data).Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|1 {
			def := trim(r.Nested(), opDef)
			if len(def) == 0 { // as for NoOp; the table would take that for a missing op
				def = stateless
			}
			list.Ops[nameOf(r.Nested())] = def
		}
	}
	return list, err
}

// stateless is an OpDef that spells out is_stateful = false.
var stateless = protowire.AppendVarint(protowire.AppendTag(nil, 17, protowire.VarintType), 0)

func nameOf(def wire.Reader) string {
	for def.Next() {
		if def.Tag == wire.Bytes|1 {
			return def.Text()
		}
	}
	return ""
}

// A filter lists the numbers of the fields to keep, each with its own filter, or nil to keep it whole.
type filter map[int]filter

// These keep what ops.DecodeDef reads, but for the op's name, which the table holds.
var (
	argDef  = filter{1: nil, 3: nil, 4: nil, 5: nil, 6: nil, 7: nil, 16: nil}
	attrDef = filter{1: nil, 2: nil, 3: nil, 7: nil}
	opDef   = filter{2: argDef, 3: argDef, 4: attrDef, 8: {1: nil}, 17: nil}
)

func trim(r wire.Reader, keep filter) (kept []byte) {
	for r.Next() {
		inner, wanted := keep[r.Tag.Number()]
		switch {
		case inner != nil:
			kept = protowire.AppendTag(kept, protowire.Number(r.Tag.Number()), protowire.BytesType)
			kept = protowire.AppendBytes(kept, trim(r.Nested(), inner))
		case wanted:
			field, _ := r.Field().Bytes() // in memory, so it cannot fail
			kept = append(kept, field...)
		}
	}
	return kept
}
