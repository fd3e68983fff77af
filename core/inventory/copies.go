package inventory

import "github.com/tfloupe/tfloupe/core/tensor"

// A likeness is what a weight and its copy have in common. Names alone repeat within a model.
type likeness struct {
	name, shape string
	dtype       tensor.DType
	crc         uint32 // 0 to match on the rest, since slices have no checksum in common
}

func likenessOf(key *Key, withCRC bool) likeness {
	like := likeness{name: key.Variable, shape: key.Shape.String(), dtype: key.DType}
	if withCRC && len(key.Parts) == 1 {
		like.crc = key.Parts[0].CRC
	}
	return like
}

// markCopies finds Keras 3's second copy. Its export lists the variables that the graph serves
// from as "_all_variables", and saves the model's own beside them.
func (m *marker) markCopies() {
	served, originals := map[*Key]bool{}, map[likeness]*Key{}
	for _, list := range m.named(func(name string) bool { return name == "_all_variables" }) {
		for _, item := range m.enter(list) {
			if key := m.key(item.Object); key != nil && isWeight(key) {
				served[key], originals[likenessOf(key, true)], originals[likenessOf(key, false)] = true, key, key
			}
		}
	}
	for _, key := range m.keyOf {
		if len(served) == 0 || key == nil || served[key] {
			continue
		}
		original := originals[likenessOf(key, true)]
		if like := originals[likenessOf(key, false)]; original == nil && like != nil && len(like.Parts) > 1 {
			original = like
		}
		if original != nil {
			key.Role, key.Original = SecondCopy, original.Key
		}
	}
}
