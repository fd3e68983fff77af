package keras

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/weights"
)

// usualName names a weight after the stock class in its path, if that has so many. Otherwise it stays a number.
func usualName(owner, number string, count int) string {
	class := strings.TrimRight(strings.TrimRight(path.Base(owner), "0123456789"), "_")
	var names []string
	switch {
	case class == "dense" || strings.HasSuffix(class, "_dense") || strings.HasPrefix(class, "depthwise_conv"),
		len(class) >= len("conv1d") && strings.HasPrefix(class, "conv") && class[5] == 'd':
		names = []string{"kernel", "bias"}
	case strings.HasPrefix(class, "separable_conv"):
		names = []string{"depthwise_kernel", "pointwise_kernel", "bias"}
	case class == "cell" && count > 1:
		names = []string{"kernel", "recurrent_kernel", "bias"}
	case class == "embedding":
		names = []string{"embeddings"}
	case class == "batch_normalization" && count == 4, (class == "layer_normalization" || class == "group_normalization") && count == 2:
		names = []string{"gamma", "beta", "moving_mean", "moving_variance"}
	}
	if index, err := strconv.Atoi(number); err == nil && count <= len(names) && 0 <= index && index < count {
		return names[index]
	}
	return number
}

// nameWeights gives each tensor the name that people know it by. One whose name would be taken keeps its key.
func (m *model) nameWeights() {
	isTaken := map[string]bool{}
	name := func(w *weights.Weight, name string) {
		if w.Name == "" && !isTaken[name] && (m.store.byKey[name] == nil || name == w.Key) {
			w.Name, isTaken[name] = name, true
		}
	}
	var trainable []*weights.Weight
	for l := range m.layers() {
		for i, v := range m.variables[l] {
			if v.Stored == nil || v.Stored.Name != "" {
				continue
			}
			if originals := m.variables[m.original(l)]; i < len(originals) && originals[i].Stored != nil && originals[i].Stored != v.Stored {
				v.Stored.Role, v.Stored.Original, v.Stored.Name = weights.SecondCopy, originals[i].Stored.Key, originals[i].Stored.Name
				continue
			}
			if name(v.Stored, v.FullName(l)); v.IsTrainable {
				trainable = append(trainable, v.Stored)
			}
			v.Stored.NotTrained = !v.IsTrainable
		}
	}
	m.nameSlots(trainable, name)
	for _, g := range m.store.layerGroups() {
		for _, w := range g.weights {
			name(w, g.name+"/"+path.Join(kerasgraph.OwnerIn(g.name, w.Key), kerasgraph.ShortName(w.Key)))
		}
	}
	m.store.tree.each("", func(owner, own string, w *weights.Weight) {
		if w.Role == weights.Weights || own != path.Base(w.Key) {
			name(w, path.Join(m.store.tree.displayed(owner), own))
		}
	})
	for _, w := range m.store.all {
		if w.Role == weights.Optimizer && m.store.isLegacy {
			name(w, "optimizer/"+strings.TrimSuffix(strings.TrimPrefix(w.Key, "optimizer_weights/"), ":0"))
		}
		w.Name = cmp.Or(w.Name, w.Key)
	}
}

// displayed is a path of attributes with each member of a list of layers under its own name, where that is stored.
func (b *branch) displayed(owner string) string {
	var parts []string
	var previous string
	for attribute := range strings.SplitSeq(owner, "/") {
		switch b = b.at(attribute); {
		case attribute == "layers" || attribute == "cell":
		case previous == "layers" && b != nil:
			parts = append(parts, cmp.Or(b.name, attribute))
		default:
			parts = append(parts, attribute)
		}
		previous = attribute
	}
	return strings.Join(parts, "/")
}

// slotsOf has the optimizers that keep their slots weight by weight.
var slotsOf = map[string][]string{
	"adam": {"momentum", "velocity"}, "adamw": {"momentum", "velocity"}, "lamb": {"momentum", "velocity"},
	"sgd": {"momentum"}, "lion": {"momentum"}, "rmsprop": {"velocity"}, "adagrad": {"accumulator"},
}

// nameSlots names the optimizer's numbered tensors, if their count and shapes bear that out.
func (m *model) nameSlots(trainable []*weights.Weight, name func(*weights.Weight, string)) {
	stored := m.store.tree.at("optimizer")
	if stored == nil {
		return
	}
	at := func(number int) *weights.Weight { return stored.own[strconv.Itoa(number)] }
	counters := []string{"iteration"}
	if m.major() != 2 && at(1) != nil && len(at(1).Shape) == 0 {
		counters = append(counters, "learning_rate")
	}
	for i, counter := range counters {
		if at(i) != nil && len(at(i).Shape) == 0 {
			name(at(i), "optimizer/"+counter)
		}
	}
	slots := slotsOf[strings.ToLower(kerasgraph.NameOf(m.compile.Get("optimizer")))]
	count := len(slots) * len(trainable)
	for i := range count {
		if slot := at(len(counters) + i); len(stored.own) != len(counters)+count || slot == nil || !slot.Shape.Equal(trainable[i/len(slots)].Shape) {
			return
		}
	}
	for i := range count {
		of := trainable[i/len(slots)]
		name(at(len(counters)+i), "optimizer/"+cmp.Or(of.Name, of.Key)+"/"+slots[i%len(slots)])
	}
}
