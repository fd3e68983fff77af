package diff

import (
	"slices"
	"strings"
)

// Each function here maps keys of B to the key of A that TensorFlow fills them from, or to ""
// if there is none. A key that is left out is filled from the same key.

// matchNames crosses between an object-based side and one that a Saver wrote, whose keys are the
// names of variables.
func matchNames(a, b *saved) map[string]string {
	sources := map[string]string{}
	if b.isObjectBased {
		for _, keys := range b.keysByObject() {
			for _, stored := range keys {
				sources[stored.key] = stored.name
			}
		}
		return sources
	}
	for _, keys := range a.keysByObject() {
		for _, stored := range keys {
			if _, isKey := a.index(stored.name); !isKey {
				sources[stored.name] = stored.key
			}
		}
	}
	return sources
}

// A reference leads from an object to a child, to a slot of a variable, or to a stored value.
type reference struct {
	from     int
	name     string
	variable int
}

// noVariable marks a reference that is no slot.
const noVariable = -1

// matchObjects walks both object graphs at once, as tf.train.Checkpoint.restore does.
// The spelling of keys plays no part: it depends on which path to a shared object is shortest.
func matchObjects(a, b *saved) map[string]string {
	if a.objects.Object(0) == nil || b.objects.Object(0) == nil {
		return nil
	}
	sources, keyOf := map[string]string{}, map[reference]string{}
	for id, keys := range b.keysByObject() {
		for _, stored := range keys {
			sources[stored.key], keyOf[reference{id, stored.attribute, noVariable}] = "", stored.key
		}
	}
	keysOfA := a.keysByObject()
	for _, pair := range pairObjects(a, b) {
		for _, stored := range keysOfA[pair.a] {
			// Where several objects of A lead to one of B, the first fills it.
			if key, found := keyOf[reference{pair.b, stored.attribute, noVariable}]; found && sources[key] == "" {
				sources[key] = stored.key
			}
		}
	}
	return sources
}

type objectPair struct{ a, b int }

// pairObjects lists the objects that the same path leads to, breadth first. Each object of A is
// paired once, so a variable that A shares between two paths fills only the first in B.
func pairObjects(a, b *saved) []objectPair {
	targets := map[reference]int{}
	for id := range b.objects.Objects {
		for _, child := range b.objects.Objects[id].Children {
			targets[reference{id, child.Name, noVariable}] = child.Object
		}
		for _, slot := range b.objects.Objects[id].Slots {
			targets[reference{id, slot.Name, slot.Original}] = slot.Object
		}
	}
	pairs, inB := []objectPair{{0, 0}}, map[int]int{0: 0}
	follow := func(id int, path reference) {
		target, found := targets[path]
		if _, isPaired := inB[id]; found && !isPaired && a.objects.Object(id) != nil {
			pairs, inB[id] = append(pairs, objectPair{id, target}), target
		}
	}
	for i := 0; i < len(pairs); i++ {
		for _, child := range a.objects.Objects[pairs[i].a].Children {
			follow(child.Object, reference{pairs[i].b, child.Name, noVariable})
		}
	}
	for _, pair := range pairs {
		for _, slot := range a.objects.Objects[pair.a].Slots {
			if variable, isPaired := inB[slot.Original]; isPaired {
				follow(slot.Object, reference{pair.b, slot.Name, variable})
			}
		}
	}
	return pairs
}

// A storedKey is a key that belongs to an object.
type storedKey struct{ key, attribute, name string }

// keysByObject lists the keys of each object. A table names only the start of its keys.
func (s *saved) keysByObject() [][]storedKey {
	if s.objects == nil {
		return nil
	}
	keys, isTaken := make([][]storedKey, len(s.objects.Objects)), make([]bool, len(s.specs))
	for id := range keys {
		for _, stored := range s.stored(id) {
			at, isExact := s.index(stored.Key)
			for ; at < len(s.specs) && !isTaken[at] && stored.Key != ""; at++ {
				ending, found := strings.CutPrefix(s.specs[at].key, stored.Key)
				if !found || isExact && ending != "" {
					break
				}
				isTaken[at] = true
				keys[id] = append(keys[id], storedKey{s.specs[at].key, stored.Attribute + ending, stored.FullName + ending})
			}
		}
	}
	return keys
}

func (s *saved) index(key string) (int, bool) {
	return slices.BinarySearchFunc(s.specs, key, func(spec Spec, key string) int { return strings.Compare(spec.key, key) })
}
