package query

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/objects"
)

// An objectTree lists every reference of an object graph once, depth first. Only an object's
// first place, the one on its shortest path, has its references below it; any other is a repeat.
// So sharing and cycles leave the tree as large as the graph.
type objectTree struct {
	*objects.Graph
	variables *link.Table
	places    []objectPlace
	kinds     []objectKind // by object
	firsts    []int        // the first place of each object
}

type objectPlace struct {
	objects.Child
	slotOf        int // the variable that a slot belongs to, or -1
	parent, depth int
	end           int // of the places below it
}

// unnamed is the object of the place that gathers those which no path leads to.
const unnamed = math.MinInt

func (s *Scope) objectTree(ctx context.Context) (*objectTree, error) {
	variables, err := s.Variables(ctx)
	if err != nil {
		return nil, err
	}
	return Once(s, "object tree", func() (*objectTree, error) {
		graph := variables.Objects
		if graph == nil {
			if graph, err = s.Model.Checkpoint.Objects(); err != nil {
				return nil, err
			}
		}
		tree := newObjectTree(graph)
		tree.variables = variables
		tree.kinds = s.objectKinds(tree)
		return tree, nil
	})
}

func newObjectTree(graph *objects.Graph) *objectTree {
	t := &objectTree{Graph: graph}
	if graph.Object(0) == nil {
		return t
	}
	owners, strays := t.chooseOwners()
	t.firsts = make([]int, len(graph.Objects))
	type visit struct{ place, next int }
	var stack []visit
	add := func(place objectPlace, isFirst bool) {
		place.parent, place.depth, place.end = -1, len(stack), len(t.places)+1
		if len(stack) > 0 {
			place.parent = stack[len(stack)-1].place
		}
		if isFirst {
			stack = append(stack, visit{place: len(t.places)})
		}
		if isFirst && place.Object != unnamed {
			t.firsts[place.Object] = len(t.places)
		}
		t.places = append(t.places, place)
	}
	for _, top := range []int{0, unnamed}[:1+min(len(strays), 1)] {
		for add(objectPlace{Child: objects.Child{Object: top}, slotOf: -1}, true); len(stack) > 0; {
			at := &stack[len(stack)-1]
			id, next := t.places[at.place].Object, at.next
			at.next++
			if place, found := t.reference(id, next); found {
				add(place, t.Object(place.Object) != nil && owners[place.Object] == [2]int{id, next})
			} else if id == unnamed && next < len(strays) {
				add(objectPlace{Child: objects.Child{Object: strays[next]}, slotOf: -1}, true)
			} else {
				t.places[at.place].end, stack = len(t.places), stack[:len(stack)-1]
			}
		}
	}
	return t
}

// reference counts through an object's children and then its slots.
func (t *objectTree) reference(id, position int) (place objectPlace, found bool) {
	switch object := t.Object(id); {
	case object == nil || position >= len(object.Children)+len(object.Slots):
		return place, false
	case position < len(object.Children):
		return objectPlace{Child: object.Children[position], slotOf: -1}, true
	default:
		slot := object.Slots[position-len(object.Children)]
		return objectPlace{Child: objects.Child{Name: slot.Name, Object: slot.Object}, slotOf: max(0, slot.Original)}, true
	}
}

// chooseOwners gives each object the object and position of its first reference, as Graph.Parent
// does. Slots come after all children, and the strays, which nothing leads to, last.
func (t *objectTree) chooseOwners() (owners [][2]int, strays []int) {
	none, top := [2]int{-1, -1}, [2]int{-1, 0}
	owners = slices.Repeat([][2]int{none}, len(t.Objects))
	for start := range owners {
		if owners[start] != none {
			continue
		}
		if owners[start] = top; start > 0 {
			strays = append(strays, start)
		}
		reached := []int{start}
		for _, withSlots := range []bool{false, true} {
			for i := 0; i < len(reached); i++ {
				for position := 0; ; position++ {
					place, found := t.reference(reached[i], position)
					if !found || place.slotOf >= 0 && !withSlots {
						break
					}
					if t.Object(place.Object) != nil && owners[place.Object] == none {
						owners[place.Object], reached = [2]int{reached[i], position}, append(reached, place.Object)
					}
				}
			}
		}
	}
	return owners, strays
}

func (t *objectTree) isRepeat(place int) bool {
	id := t.places[place].Object
	return t.Object(id) != nil && t.firsts[id] != place
}

// ref tells a repeat from the first place by its position.
func (t *objectTree) ref(place int) Ref {
	if t.Object(t.places[place].Object) == nil {
		return Ref{}
	}
	ref := ObjectRef(t.places[place].Object)
	if t.isRepeat(place) {
		ref.In = strconv.Itoa(place)
	}
	return ref
}

// placeOf is -1 if the Ref names no object.
func (t *objectTree) placeOf(ref Ref) int {
	if t.Object(ref.Object()) == nil {
		return -1
	}
	if place, err := strconv.Atoi(ref.In); err == nil && place >= 0 && place < len(t.places) && t.places[place].Object == ref.Object() {
		return place
	}
	return t.firsts[ref.Object()]
}

func (t *objectTree) name(place int) string {
	switch p := &t.places[place]; {
	case place == 0:
		return "root"
	case p.Object == unnamed:
		return "without a path"
	case t.places[p.parent].Object == unnamed:
		return "object " + strconv.Itoa(p.Object)
	default:
		return p.Name
	}
}

// label is the name of a place, with the variable that a slot belongs to.
func (t *objectTree) label(place int) string { return t.name(place) + t.slotEnding(place) }

func (t *objectTree) slotEnding(place int) string {
	if variable := t.places[place].slotOf; t.Object(variable) != nil {
		return " of " + t.dotted(t.firsts[variable])
	}
	return ""
}

func (t *objectTree) path(place int) string { return t.dotted(place) + t.slotEnding(place) }

// dotted keeps only the end of an absurdly long path, or a deep graph would cost its square.
func (t *objectTree) dotted(place int) string {
	const maxLength = 400
	names := []string{t.name(place)}
	for at, length := t.places[place].parent, 0; at > 0 && t.places[at].Object != unnamed; at = t.places[at].parent {
		if length += len(t.name(at)) + 1; length > maxLength {
			names = append(names, "…")
			break
		}
		names = append(names, t.name(at))
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// link leads to an object's first place.
func (t *objectTree) link(id int) ObjectLink {
	if t.Object(id) == nil {
		return ObjectLink{Name: "object " + strconv.Itoa(id), Remark: "missing"}
	}
	return ObjectLink{Ref: ObjectRef(id), Name: t.path(t.firsts[id])}
}
