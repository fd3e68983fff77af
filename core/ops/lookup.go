package ops

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops/internal/registry"
)

//go:embed registry.bin
var table registry.Table

// decoded holds each revision that was asked for. Unknown names are not kept, so no model
// can make it grow without bound.
var decoded = struct {
	sync.Mutex
	newest    map[string]*Def
	revisions map[*byte]*Def // by where they start in the table
}{newest: map[string]*Def{}, revisions: map[*byte]*Def{}}

// Lookup returns the op as the newest release that has it declares it, or nil if no known
// release has it. The result is shared and must not be changed.
func Lookup(name string) *Def {
	decoded.Lock()
	defer decoded.Unlock()
	def := decoded.newest[name]
	if def == nil {
		if def = decode(name, table.Find(name).Newest()); def != nil {
			decoded.newest[def.Name] = def
		}
	}
	return def
}

// Lookup returns the op as r.Nearest() declares it, or nil if that lacks it. The result is
// shared and must not be changed; releases that declare an op alike usually share it too.
func (r Release) Lookup(name string) *Def {
	revision := table.Find(name).At(r.nearestIndex())
	decoded.Lock()
	defer decoded.Unlock()
	return decode(name, revision)
}

// decode must be called with the lock held.
func decode(name string, revision []byte) *Def {
	if revision == nil {
		return nil
	}
	if def := decoded.revisions[&revision[0]]; def != nil {
		return def
	}
	var err error // stays nil: a test decodes the whole table
	def := DecodeDef(wire.FromBytes("", revision).Read(&err))
	def.Name = strings.Clone(name) // the caller's string may point into a model
	decoded.revisions[&revision[0]] = &def
	return &def
}
