package tensorflow

import (
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// An identity is what a weight and its copy have in common. Names alone repeat within a model.
type identity struct {
	name, shape string
	dtype       tensor.DType
	crc         uint32 // 0 to match on the rest, since slices have no checksum in common
}

func identityOf(key *weights.Weight, withCRC bool) identity {
	same := identity{name: key.Variable, shape: key.Shape.String(), dtype: key.DType}
	if withCRC && len(key.Parts) == 1 {
		same.crc = key.Parts[0].CRC
	}
	return same
}

// markCopies finds Keras 3's second copy. Its export lists the variables that the graph serves
// from as "_all_variables", and saves the model's own beside them.
func (m *marker) markCopies() {
	served, originals := map[*weights.Weight]bool{}, map[identity]*weights.Weight{}
	for _, list := range m.named(func(name string) bool { return name == "_all_variables" }) {
		for _, item := range m.enter(list) {
			if key := m.key(item.Object); key != nil && isWeight(key) {
				served[key], originals[identityOf(key, true)], originals[identityOf(key, false)] = true, key, key
			}
		}
	}
	for _, key := range m.keyOf {
		if len(served) == 0 || key == nil || served[key] {
			continue
		}
		original := originals[identityOf(key, true)]
		if same := originals[identityOf(key, false)]; original == nil && same != nil && len(same.Parts) > 1 {
			original = same
		}
		if original != nil {
			key.Role, key.Original = weights.SecondCopy, original.Key
		}
	}
}
