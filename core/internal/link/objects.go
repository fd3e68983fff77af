package link

import (
	"cmp"
	"strings"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/objects"
)

const slotMarker = "/.OPTIMIZER_SLOT/"

// addStored lists the variables of a lone checkpoint. Without an object graph, each key is one.
func (t *Table) addStored() {
	if t.checkpoint == nil {
		return
	}
	t.Objects, _ = t.checkpoint.Objects() // if it is damaged, the keys still tell most
	if t.Objects == nil {
		t.Variables = make([]*Variable, 0, len(t.checkpoint.Entries))
		for i := range t.checkpoint.Entries {
			if entry := &t.checkpoint.Entries[i]; entry.Key != checkpoint.ObjectGraphKey {
				t.add(Variable{Name: checkpoint.ShortKey(entry.Key), Key: entry.Key, DType: entry.DType, Shape: entry.Shape})
			}
		}
		return
	}
	for id := range t.Objects.Objects {
		if stored, ok := t.Objects.Objects[id].Value(); ok {
			variable := t.add(Variable{Name: cmp.Or(stored.FullName, checkpoint.ShortKey(stored.Key)), Key: stored.Key})
			if entry := t.checkpoint.Entry(stored.Key); entry != nil {
				variable.DType, variable.Shape = entry.DType, entry.Shape
			}
			t.attach(variable, id)
		}
	}
}

// addObjects gives each variable object of a TF2 model its row. The graph's own keys come first,
// since they hold even when the checkpoint is missing or is that of another model.
func (t *Table) addObjects() {
	if t.Objects = t.MetaGraph.Objects; t.Objects == nil {
		return
	}
	paths := newPathIndex(t.Objects)
	for _, variable := range t.Variables {
		if id, found := paths.objectOfKey(variable.Key); found {
			t.attach(variable, id)
		}
	}
	t.attachCaptures()
	var byKey map[string][]*Variable
	for id := range t.Objects.Objects {
		if t.Objects.Objects[id].Kind != objects.KindVariable || t.byObject[id] != nil && t.byObject[id].Key != "" {
			continue
		}
		if byKey == nil {
			byKey = t.indexKeys()
		}
		stored, _ := t.checkpoint.Objects() // if it is damaged, the variable has no key
		value, _ := stored.Object(id).Value()
		if restored := byKey[value.Key]; len(restored) == 1 {
			t.attach(restored[0], id)
		}
		if t.byObject[id] == nil {
			t.attach(t.add(Variable{}), id)
		}
		t.byObject[id].Key = value.Key
	}
}

// attachCaptures pairs the last inputs of each top-level call with the objects that its function captured.
func (t *Table) attachCaptures() {
	g := t.MetaGraph.Graph
	for i := range g.Nodes {
		node := &g.Nodes[i]
		if !inline.IsCall(node.Op) {
			continue
		}
		trace := t.Objects.Traces[node.Attr("f").Func().Name]
		if trace == nil || len(trace.Captures) > inline.DataInputs(node) {
			continue
		}
		captured := node.Inputs[inline.DataInputs(node)-len(trace.Captures):]
		for position, id := range trace.Captures {
			if variable := t.byNode[g.Resolve(captured[position]).Node]; variable != nil {
				if t.attach(variable, id); t.byObject[id] != variable {
					variable.Twin = t.byObject[id]
				}
			}
		}
	}
}

// attach joins a row and a variable object, unless either is taken.
func (t *Table) attach(variable *Variable, id int) {
	object := t.Objects.Object(id)
	if object == nil || object.Kind != objects.KindVariable || variable.Object >= 0 || t.byObject[id] != nil {
		return
	}
	variable.Object, t.byObject[id] = id, variable
	declared := object.Variable
	if declared == nil {
		return
	}
	variable.Name, variable.Trainable = cmp.Or(declared.Name, variable.Name), TrainableNo
	if declared.Trainable {
		variable.Trainable = TrainableYes
	}
	if variable.Node == "" {
		variable.DType, variable.Shape = declared.DType, declared.Shape
	}
}

// A pathIndex follows the paths that checkpoint keys spell.
type pathIndex map[edge]int

// An edge is a child of an object, or with slotOf ≥ 0 a slot of an optimizer.
type edge struct {
	from, slotOf int
	name         string
}

func newPathIndex(g *objects.Graph) pathIndex {
	index := make(pathIndex, len(g.Objects))
	for id := range g.Objects {
		for _, child := range g.Objects[id].Children {
			index[edge{id, -1, child.Name}] = child.Object
		}
		for _, slot := range g.Objects[id].Slots {
			index[edge{id, slot.Original, slot.Name}] = slot.Object
		}
	}
	return index
}

var keyEscapes = strings.NewReplacer("..", ".", ".S", "/")

func unescape(part string) string {
	if !strings.Contains(part, ".") {
		return part
	}
	return keyEscapes.Replace(part)
}

func (p pathIndex) objectAt(path string) (id int, found bool) {
	if path == "" {
		return 0, true
	}
	for part := range strings.SplitSeq(path, "/") {
		if id, found = p[edge{id, -1, unescape(part)}]; !found {
			break
		}
	}
	return id, found
}

func (p pathIndex) objectOfKey(key string) (int, bool) {
	path, isValue := strings.CutSuffix(key, checkpoint.ValueSuffix)
	path, slot, isSlot := strings.Cut(path, slotMarker)
	id, found := p.objectAt(path)
	if !isValue || !found || !isSlot {
		return id, isValue && found
	}
	slash := strings.LastIndexByte(slot, '/')
	optimizer, found := p.objectAt(slot[:max(slash, 0)])
	id, isSlot = p[edge{optimizer, id, unescape(slot[slash+1:])}]
	return id, found && isSlot
}
