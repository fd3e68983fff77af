package inventory

import (
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
)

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

// markCopies finds Keras 3's second copy. Its export saves the model's variables, and a twin of
// each under "_all_variables". Of each pair, the copy is the one that no function uses.
func (m *marker) markCopies(declared *objects.Graph) {
	listed := map[*Key]bool{}
	for _, list := range m.named(func(name string) bool { return name == "_all_variables" }) {
		for _, item := range m.enter(list) {
			listed[m.key(item.Object)] = true
		}
	}
	if len(listed) == 0 {
		return
	}
	used := map[*Key]bool{}
	if declared != nil {
		for _, trace := range declared.Traces {
			for _, id := range trace.Captures {
				used[m.key(id)] = true
			}
		}
	}
	others := map[likeness]*Key{}
	for _, key := range m.keyOf {
		if key != nil && !listed[key] {
			others[likenessOf(key, true)], others[likenessOf(key, false)] = key, key
		}
	}
	for _, key := range m.keyOf {
		if key == nil || !listed[key] || !isWeight(key) {
			continue
		}
		twin := others[likenessOf(key, true)]
		if like := others[likenessOf(key, false)]; twin == nil && like != nil && len(like.Parts) > 1 {
			twin = like
		}
		switch {
		case twin == nil:
		case !used[key]:
			key.Role, key.Original = SecondCopy, twin.Key
		case !used[twin]:
			twin.Role, twin.Original = SecondCopy, key.Key
		}
	}
}
