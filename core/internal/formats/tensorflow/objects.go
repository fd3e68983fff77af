package tensorflow

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// readObjects gives the keys the names and roles that a TF2 object graph shows.
func (l *lister) readObjects(main *savedmodel.MetaGraph) {
	var declared *objects.Graph
	if main != nil {
		declared = main.Objects
	}
	keyOf := make([]*weights.Weight, len(l.objects.Objects))
	for id := range l.objects.Objects {
		for _, stored := range l.objects.Objects[id].Stored {
			// A table or an iterator names only how its keys start.
			i, isWhole := l.checkpoint.Index(stored.Key)
			for ; i < len(l.keyed) && l.keyed[i].Object < 0 && stored.Key != "" && strings.HasPrefix(l.keyed[i].Key, stored.Key); i++ {
				key := &l.keyed[i]
				if key.Object, key.Variable, keyOf[id] = id, stored.FullName, key; isWhole {
					break
				}
			}
		}
		if key, object := keyOf[id], declared.Object(id); key != nil && object != nil && object.Variable != nil {
			key.NotTrained = !object.Variable.Trainable
			if key.Variable == "" {
				key.Variable = object.Variable.Name
			}
		}
	}
	m := marker{Graph: l.objects, keyOf: keyOf, seen: make([]bool, len(keyOf))}
	m.markMetrics()
	m.markCopies()
}

// A marker gives roles to objects, and looks into each container once.
type marker struct {
	*objects.Graph
	keyOf []*weights.Weight
	seen  []bool
}

func (m *marker) key(id int) *weights.Weight {
	if m.Object(id) == nil {
		return nil
	}
	return m.keyOf[id]
}

func (m *marker) mark(id int, role weights.Role) {
	if key := m.key(id); key != nil && key.Role == "" {
		key.Role = role
	}
}

// enter returns an object's children the first time only.
func (m *marker) enter(id int) []objects.Child {
	if m.Object(id) == nil || m.seen[id] {
		return nil
	}
	m.seen[id] = true
	return m.Objects[id].Children
}

// named returns the objects that any object refers to by such a name.
func (m *marker) named(matches func(name string) bool) (ids []int) {
	for id := range m.Objects {
		for _, child := range m.Objects[id].Children {
			if matches(child.Name) {
				ids = append(ids, child.Object)
			}
		}
	}
	return ids
}

func (m *marker) markMetrics() {
	queue := m.named(func(name string) bool {
		return name == "metrics" || name == "_metrics" || name == "_compile_metrics" || name == "_loss_tracker"
	})
	for ; len(queue) > 0; queue = queue[1:] {
		m.mark(queue[0], weights.State)
		for _, child := range m.enter(queue[0]) {
			queue = append(queue, child.Object)
		}
	}
}
