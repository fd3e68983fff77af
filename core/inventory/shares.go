package inventory

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// share returns all that has the role, which may be nothing.
func (inv *Inventory) share(role Role) Share {
	if i := slices.IndexFunc(inv.Shares, func(s Share) bool { return s.Role == role }); i >= 0 {
		return inv.Shares[i]
	}
	return Share{Role: role}
}

var fileRoles = map[core.FileRole]Role{core.FileGraph: Graph, core.FileAsset: Assets, core.FileIndex: Index, core.FileMetadata: Index}

func (inv *Inventory) sum(model *core.Model) {
	add := func(role Role, bytes int64, tensors int) {
		i := slices.IndexFunc(inv.Shares, func(s Share) bool { return s.Role == role })
		if i < 0 {
			i, inv.Shares = len(inv.Shares), append(inv.Shares, Share{Role: role})
		}
		inv.Shares[i].Bytes, inv.Shares[i].Tensors = saturate(inv.Shares[i].Bytes, bytes), inv.Shares[i].Tensors+tensors
	}
	addWeight := func(shape tensor.Shape) {
		count, _ := shape.Elements()
		inv.Parameters = saturate(inv.Parameters, count)
	}
	for _, key := range inv.Keys {
		if add(key.Role, key.Size, 1); key.Role == Weights {
			addWeight(key.Shape)
		}
	}
	for _, file := range model.Files {
		if role, found := fileRoles[file.Role]; found {
			add(role, file.Size, 0)
		}
	}
	if main := model.Main(); main != nil && inv.share(Weights).Tensors == 0 && !hasVariables(main.Graph) {
		for _, constant := range main.Graph.Constants() {
			if !isFrozenWeight(constant) {
				continue
			}
			// A compressed file is smaller than the constants in it.
			size := min(constant.StoredSize(), inv.share(Graph).Bytes)
			add(Weights, size, 1)
			add(Graph, -size, 0)
			addWeight(constant.Shape)
			inv.InConstants = true
		}
	}
	inv.Shares = slices.DeleteFunc(inv.Shares, func(s Share) bool { return s.Bytes == 0 && s.Tensors == 0 })
	slices.SortFunc(inv.Shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Role, a.Role)) })
}

// saturate adds sizes that a damaged file may have made up.
func saturate(sum, more int64) int64 { return sum + min(more, math.MaxInt64-max(sum, 0)) }

func hasVariables(g *graph.Graph) bool {
	for body := range g.Bodies() {
		for i := range body.Nodes {
			if inline.IsVariable(body.Nodes[i].Op) {
				return true
			}
		}
	}
	return false
}
