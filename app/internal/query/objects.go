package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
)

func init() { AddSearchable(Searchable{"Objects", "objects", 50, listObjects}) }

// An ObjectFilter picks places of the object tree. Their ancestors are shown with them.
type ObjectFilter struct {
	Text  string // words in the path, kind or variable name
	Group string // one of ObjectGroups; "" for any
}

// ObjectGroups is what an ObjectFilter can narrow the tree to.
var ObjectGroups = []string{groupVariables, groupSlots, groupFunctions, groupTables, groupAssets, groupConstants}

// Folds says which places of the object tree are open.
type Folds struct {
	All, None bool         // by default; with neither, a small or filtered tree is open
	Except    map[int]bool // by place
}

// ObjectsParams asks for a window of the object tree.
type ObjectsParams struct {
	Filter   ObjectFilter
	Folds    Folds
	Window   Window
	Selected Ref
}

// An ObjectRow is a place in the object tree.
type ObjectRow struct {
	Ref                Ref
	Place, Depth       int
	CanOpen, IsOpen    bool
	Name               string
	Kind, Value, Aside string
	IsOwnName          bool       // Aside is a name from the model
	First              ObjectLink // of a repeat
}

// An ObjectLink leads to an object, a node, a function or a key. Without a Ref it leads nowhere.
type ObjectLink struct {
	Ref          Ref
	Name, Remark string
}

// An ObjectList is a window of the object tree.
type ObjectList struct {
	Rows[ObjectRow]
	Objects, Matches int
	Groups           map[string]int // how many objects each has
	Closed           []int          // the places to open for the selection to show
}

// Objects lists the object graph as a tree. It has no Objects if the model has no object graph.
var Objects = Define("objects", func(ctx context.Context, s *Scope, params ObjectsParams) (ObjectList, error) {
	tree, err := s.objectTree(ctx)
	if err != nil || len(tree.places) == 0 {
		return ObjectList{}, err
	}
	filtered, err := Latest(s, "filtered objects", params.Filter, func() (*filteredTree, error) { return s.filterObjects(ctx, tree, params.Filter) })
	if err != nil {
		return ObjectList{}, err
	}
	shown, _ := Latest(s, "shown objects", fmt.Sprintf("%q %v", params.Filter, params.Folds), func() (shown []int, _ error) {
		for place := 0; place < len(tree.places); {
			if filtered.has(place) {
				shown = append(shown, place)
			}
			if filtered.has(place) && filtered.isOpen(place, params.Folds) {
				place++
			} else {
				place = tree.places[place].end
			}
		}
		return shown, nil
	})
	list := ObjectList{Objects: len(tree.Objects), Matches: filtered.matches, Groups: s.objectGroups(tree)}
	place := tree.placeOf(tree.objectOf(params.Selected))
	selected, isShown := slices.BinarySearch(shown, place)
	if !isShown {
		selected, list.Closed = -1, filtered.closedAbove(place, params.Folds)
	}
	list.Rows = RowsIn(params.Window, len(shown), selected, func(position int) ObjectRow {
		row := s.objectRow(tree, shown[position])
		row.IsOpen = filtered.isOpen(row.Place, params.Folds)
		row.CanOpen = row.CanOpen && (filtered.kept == nil || filtered.isAbove[row.Place])
		return row
	})
	return list, nil
})

// objectOf finds the variable behind a key or node that was selected on another tab.
func (t *objectTree) objectOf(ref Ref) Ref {
	if variables := t.variables.ByKey(ref.Name); ref.Kind == KindKey && len(variables) > 0 {
		return ObjectRef(variables[0].Object)
	}
	if variable := t.variables.ByNode(ref.Name); ref.Kind == KindNode && ref.In == "" && variable != nil {
		return ObjectRef(variable.Object)
	}
	return ref
}

type filteredTree struct {
	*objectTree
	kept, isAbove []bool // by place; nil without a filter
	matches       int
}

func (f *filteredTree) has(place int) bool { return f.kept == nil || f.kept[place] }

func (f *filteredTree) isOpen(place int, folds Folds) bool {
	const smallTree = 40
	if isOpen, found := folds.Except[place]; found {
		return isOpen
	}
	p := &f.places[place]
	return place == 0 || folds.All || !folds.None && (f.kept != nil || len(f.places) <= smallTree || p.parent == 0 && p.Name == "signatures")
}

func (f *filteredTree) closedAbove(place int, folds Folds) (closed []int) {
	if place < 0 || !f.has(place) {
		return nil
	}
	for at := f.places[place].parent; at >= 0; at = f.places[at].parent {
		if !f.isOpen(at, folds) {
			closed = append(closed, at)
		}
	}
	return closed
}

func (s *Scope) filterObjects(ctx context.Context, tree *objectTree, filter ObjectFilter) (*filteredTree, error) {
	f := &filteredTree{objectTree: tree, matches: len(tree.Objects)}
	if strings.TrimSpace(filter.Text) == "" && filter.Group == "" {
		return f, nil
	}
	index, err := Once(s, "object places", func() (*textindex.Index, error) {
		return textindex.New(ctx, len(tree.places), func(place int, to []string) []string { return objectTexts(tree, place, to) })
	})
	if err != nil {
		return nil, err
	}
	f.kept, f.isAbove, f.matches = make([]bool, len(tree.places)), make([]bool, len(tree.places)), 0
	isCounted := make([]bool, len(tree.Objects))
	for _, match := range index.Match(filter.Text) {
		place := int(match)
		id := tree.places[place].Object
		// A group alone lists each object once, but a typed path finds it wherever it is.
		if tree.Object(id) == nil || filter.Group != "" && (tree.kinds[id].group != filter.Group || tree.isRepeat(place) && filter.Text == "") {
			continue
		}
		if f.kept[place] = true; !isCounted[id] {
			isCounted[id] = true
			f.matches++
		}
		for at := tree.places[place].parent; at >= 0 && !f.isAbove[at]; at = tree.places[at].parent {
			f.kept[at], f.isAbove[at] = true, true
		}
	}
	return f, nil
}

func objectTexts(tree *objectTree, place int, to []string) []string {
	id := tree.places[place].Object
	if to = append(to, tree.path(place)); tree.Object(id) != nil && !tree.isRepeat(place) {
		kind := tree.kinds[id]
		to = append(to, kind.word, kind.ownName)
	}
	return to
}

func (s *Scope) objectGroups(tree *objectTree) map[string]int {
	groups, _ := Once(s, "object groups", func() (map[string]int, error) {
		groups := map[string]int{}
		for id := range tree.Objects {
			groups[tree.kinds[id].group]++
		}
		return groups, nil
	})
	return groups
}

func (s *Scope) objectRow(tree *objectTree, place int) ObjectRow {
	p := &tree.places[place]
	row := ObjectRow{Ref: tree.ref(place), Place: place, Depth: p.depth, CanOpen: p.end > place+1, Name: tree.label(place)}
	switch {
	case p.Object == unnamed:
		row.Aside = "Only functions, or nothing at all, refer to these"
	case tree.Object(p.Object) == nil:
		row.Kind, row.Aside = "missing", fmt.Sprintf("The graph has no object %d", p.Object)
	case tree.isRepeat(place):
		row.Kind, row.First = tree.kinds[p.Object].word, tree.link(p.Object)
	default:
		kind := tree.kinds[p.Object]
		row.Kind, row.Aside, row.IsOwnName = kind.word, kind.ownName, kind.ownName != ""
		if row.Value = s.objectValue(tree, p.Object); row.Value == "" && row.Aside == "" {
			row.Aside = referenceCount(tree.Object(p.Object))
		}
	}
	return row
}

func listObjects(ctx context.Context, s *Scope) (*textindex.Index, func(int) Hit, error) {
	tree, err := s.objectTree(ctx)
	if err != nil || len(tree.places) == 0 {
		return nil, nil, err
	}
	index, err := textindex.New(ctx, len(tree.Objects), func(id int, to []string) []string {
		return append(to, tree.path(tree.firsts[id]), tree.kinds[id].ownName)
	})
	return index, func(id int) Hit {
		kind := tree.kinds[id]
		return Hit{ObjectRef(id), tree.path(tree.firsts[id]), strings.TrimSpace(kind.word + " " + kind.ownName)}
	}, err
}
