package behaviour

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/xla"
)

// openModules lets both sides be compared by the ops of their StableHLO modules, if all of those can be read.
// Otherwise the same program could be one op on one side, and many on the other.
func openModules(models [2]*model) {
	isUnread := func(m *xla.Module) bool { return m.Program().Main == nil }
	for _, m := range models {
		if slices.ContainsFunc(xla.Modules(m.graph), isUnread) {
			return
		}
	}
	models[0].opensModules, models[1].opensModules = true, true
}

// addPlatforms keeps what the node of an opened module says beside its ops: where they may run.
func (k *block) addPlatforms() {
	for _, frame := range k.flat.Frames[1:] {
		if node := frame.Caller(); node.Op == xla.Op {
			t := term{op: node.Op, prefix: k.prefix + k.scopes[frame.Parent], node: node, body: frame.Parent.Body, isPlatforms: true}
			t.settings = []setting{{name: "platforms", text: "[" + strings.Join(node.Attr("platforms").Texts(), ", ") + "]"}}
			k.effects = append(k.effects, k.add(t))
		}
	}
}

func isInModule(body *graph.Body) bool { return body != nil && body.Graph().Host.Body != nil }

// spellsSizes reports whether a setting only spells out a shape, which StableHLO does wherever a layer's width matters.
func spellsSizes(t *term, setting string) bool {
	return isInModule(t.body) && (setting == "result" || setting == "slice_sizes" || setting == "limit_indices")
}

// addSpelledSizes reports those that differ, unless another change accounts for them.
func (j *judge) addSpelledSizes() {
	if !j.hasResizing {
		for _, c := range j.spelledSizes {
			j.add(&j.Changes, c)
		}
	}
}

// onlySpreads reports whether an op of a module only fits a value to the op that takes it, as a broadcast does.
func onlySpreads(t *term) bool { return isInModule(t.body) && t.body.Graph().Role(t.op) == graph.Reads }
