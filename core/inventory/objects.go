package inventory

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// readObjects gives the keys the names and roles that a TF2 object graph shows. A key's own
// path would mislead: Keras 3 saves weights under "optimizer/_trainable_variables".
func (inv *Inventory) readObjects(main *savedmodel.MetaGraph) {
	if inv.objects == nil {
		return
	}
	var declared *objects.Graph
	if main != nil {
		declared = main.Objects
	}
	keyOf := make([]*Key, len(inv.objects.Objects))
	for id := range inv.objects.Objects {
		for _, stored := range inv.objects.Objects[id].Stored {
			// A table or an iterator names only how its keys start.
			i, isWhole := inv.checkpoint.Index(stored.Key)
			for ; i < len(inv.Keys) && inv.Keys[i].Object < 0 && stored.Key != "" && strings.HasPrefix(inv.Keys[i].Key, stored.Key); i++ {
				key := &inv.Keys[i]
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
	m := marker{Graph: inv.objects, keyOf: keyOf, seen: make([]bool, len(keyOf))}
	m.markOptimizers()
	m.markMetrics()
	m.markCopies()
}

// A marker gives roles to objects, and looks into each container once.
type marker struct {
	*objects.Graph
	keyOf []*Key
	seen  []bool
}

func (m *marker) key(id int) *Key {
	if m.Object(id) == nil {
		return nil
	}
	return m.keyOf[id]
}

func (m *marker) mark(id int, role Role) {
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

func (m *marker) markOptimizers() {
	optimizers := m.named(func(name string) bool { return strings.HasSuffix(name, "optimizer") })
	for id := range m.Objects {
		object := &m.Objects[id]
		for _, slot := range object.Slots {
			m.mark(slot.Object, Optimizer)
		}
		if len(object.Slots) > 0 || hasChild(object, "_iterations", "iter") && hasChild(object, "_learning_rate", "learning_rate", "_variables", "decay") {
			optimizers = append(optimizers, id)
		}
	}
	for _, id := range optimizers {
		for _, child := range m.enter(id) {
			m.mark(child.Object, Optimizer)
			if holdsTheTrained(child.Name) || !isList(m.Object(child.Object)) {
				continue
			}
			for _, item := range m.enter(child.Object) {
				m.mark(item.Object, Optimizer)
			}
		}
	}
}

func hasChild(object *objects.Object, names ...string) bool {
	return slices.ContainsFunc(object.Children, func(child objects.Child) bool { return slices.Contains(names, child.Name) })
}

func isList(object *objects.Object) bool {
	return object != nil && len(object.Children) > 0 && strings.Trim(object.Children[0].Name, "0123456789") == ""
}

// holdsTheTrained reports whether an optimizer's list of that name holds the model's weights.
func holdsTheTrained(name string) bool {
	return strings.Contains(name, "trainable") || strings.Contains(name, "param") || strings.Contains(name, "var_list")
}

func (m *marker) markMetrics() {
	queue := m.named(func(name string) bool {
		return name == "metrics" || name == "_metrics" || name == "_compile_metrics" || name == "_loss_tracker"
	})
	for ; len(queue) > 0; queue = queue[1:] {
		m.mark(queue[0], State)
		for _, child := range m.enter(queue[0]) {
			queue = append(queue, child.Object)
		}
	}
}
