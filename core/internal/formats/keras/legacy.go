package keras

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/weights"
)

// How the weights of a legacy file are matched with the layers.

func leavesOf(l *kerasconfig.Layer) []*kerasconfig.Layer {
	if l.Graph == nil {
		return []*kerasconfig.Layer{l}
	}
	return slices.DeleteFunc(slices.Collect(l.All()), func(inner *kerasconfig.Layer) bool { return inner.Graph != nil })
}

func callsForWeights(l *kerasconfig.Layer) bool {
	return slices.ContainsFunc(leavesOf(l), func(leaf *kerasconfig.Layer) bool { return len(leaf.Weights) > 0 })
}

func withWeights(groups []group) []group {
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.weights) == 0 })
}

// bindGroups goes by name where it can, since that also works for custom layers. Keras itself goes by order.
func (b *binder) bindGroups() {
	layers, named := b.model.Graph.Layers, map[string][]*weights.Weight{}
	for _, g := range b.tensors.groups {
		named[g.name] = g.weights
	}
	b.nameByPosition()
	wanting := slices.DeleteFunc(slices.Clone(layers), func(l *kerasconfig.Layer) bool { return !callsForWeights(l) })
	hasAllNames := !slices.ContainsFunc(wanting, func(l *kerasconfig.Layer) bool { return named[l.Name] == nil })
	if stored := withWeights(b.tensors.layerGroups()); len(stored) == len(wanting) && (b.ignoresNames || !hasAllNames) {
		clear(named)
		for i, l := range wanting {
			named[l.Name] = stored[i].weights
		}
	} else if b.ignoresNames {
		b.misfit(b.model, "has %s with weights, but the file has %d", plain.Count(len(wanting), "layer"), len(stored))
	}
	for _, l := range layers {
		if l.Graph == nil {
			b.bindInOrder(l, named[l.Name])
		} else {
			b.bindNested(l, named[l.Name])
		}
	}
}

// nameByPosition names the custom layers whose get_config leaves the name out, since each layer has a group.
func (b *binder) nameByPosition() {
	layers := slices.DeleteFunc(slices.Clone(b.model.Graph.Layers), func(l *kerasconfig.Layer) bool { return l.IsImplied })
	if groups := b.tensors.layerGroups(); len(groups) == len(layers) && !b.ignoresNames {
		for i, l := range layers {
			if l.Graph == nil && !l.Entry.Get("name").Exists() && !l.Config.Get("name").Exists() {
				l.Name, l.Path = groups[i].name, groups[i].name
			}
		}
	}
}

// A slot is a weight that a layer calls for.
type slot struct {
	layer *kerasconfig.Layer
	kerasconfig.Weight
}

// storedOrder has all the trainable weights first.
func storedOrder(layers ...*kerasconfig.Layer) []slot {
	var trainable, others []slot
	for _, l := range layers {
		for _, wanted := range l.Weights {
			if wanted.Trainable && l.Trainable {
				trainable = append(trainable, slot{l, wanted})
			} else {
				others = append(others, slot{l, wanted})
			}
		}
	}
	return append(trainable, others...)
}

func (b *binder) bindInOrder(l *kerasconfig.Layer, stored []*weights.Weight) {
	slots := storedOrder(l)
	fits := len(slots) == len(stored) && !b.isKeras1
	if !fits && len(slots) > 0 && b.knowsWeights(l) && !b.tensors.isPartial && !b.isUnbuilt() {
		b.misfit(l, "has %s, but the file has %d for it", plain.Count(len(slots), "weight"), len(stored))
	}
	if !b.knowsWeights(l) && (l.Kind == kerasconfig.Custom || len(stored) > 0) {
		b.hasUnverified = true
	}
	for i, w := range stored {
		v := kerasgraph.Named(l, w)
		if fits {
			b.compare(l, slots[i].Weight, w, "")
			v.Owner, v.IsTrainable = slots[i].Owner, l.IsTrainable() && slots[i].Trainable
		}
		b.variables[l] = append(b.variables[l], v)
	}
}

// bindNested shares out the one group of a nested model.
func (b *binder) bindNested(model *kerasconfig.Layer, stored []*weights.Weight) {
	var leaves, repeats []*kerasconfig.Layer
	seen := map[*kerasconfig.Layer]bool{}
	for _, l := range leavesOf(model) {
		if original := b.original(l); seen[original] {
			repeats = append(repeats, l)
		} else {
			seen[original], leaves = true, append(leaves, l)
		}
	}
	shares, slots := kerasgraph.ShareByName(leaves, stored), storedOrder(leaves...)
	isRight := len(shares[nil]) == 0 && !slices.ContainsFunc(leaves, func(l *kerasconfig.Layer) bool {
		return b.knowsWeights(l) && len(l.Weights) > 0 && len(shares[l]) != len(l.Weights)
	})
	if len(slots) == len(stored) && (!isRight || b.ignoresNames) {
		clear(shares)
		for i, s := range slots {
			shares[s.layer] = append(shares[s.layer], stored[i])
		}
	}
	if len(shares[nil]) > 0 { // which layer lacks what cannot be told
		if !slices.ContainsFunc(leaves, func(l *kerasconfig.Layer) bool { return !b.knowsWeights(l) }) && !b.tensors.isPartial {
			b.misfit(model, "has %s, but the file has %d for it", plain.Count(len(slots), "weight"), len(stored))
		}
		b.bindInOrder(model, shares[nil])
		leaves = slices.DeleteFunc(leaves, func(l *kerasconfig.Layer) bool { return len(shares[l]) != len(l.Weights) && b.knowsWeights(l) })
		b.hasUnverified = true
	}
	for _, l := range leaves {
		b.bindInOrder(l, shares[l])
	}
	for _, l := range repeats {
		b.share(l, b.original(l))
	}
}
