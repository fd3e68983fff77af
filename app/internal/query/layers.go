package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/app/internal/textindex"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/summary"
)

// A layerTree groups the rows of a cost by their scopes. Its first items are the rows.
type layerTree struct {
	*counted
	outer  string
	items  []layerItem
	root   int
	groups map[string]int
}

type layerItem struct {
	summary.Group
	parent   int
	children []int
}

func (s *Scope) layerTree(ctx context.Context, source GraphSource) (*layerTree, error) {
	return Latest(s, "layer tree", source, func() (*layerTree, error) {
		cost, err := s.cost(ctx, source)
		if err != nil {
			return nil, err
		}
		return newLayerTree(cost), nil
	})
}

// newLayerTree makes a group of each scope that has more than one row, and more than any scope inside it.
func newLayerTree(cost *counted) *layerTree {
	rows := cost.Rows
	t := &layerTree{counted: cost, outer: summary.Outer(rows), items: make([]layerItem, len(rows)+1), root: len(rows), groups: map[string]int{}}
	scopesOf := func(row *summary.Row) (scopes []string) { // from the outside in
		for end := len(t.outer); end <= len(row.Scope); end++ {
			if end == len(row.Scope) || row.Scope[end] == '/' {
				scopes = append(scopes, row.Scope[:end])
			}
		}
		return scopes
	}
	counts := map[string]int{}
	for i := range rows {
		for _, scope := range scopesOf(&rows[i]) {
			counts[scope]++
		}
	}
	for i := range rows {
		parent, scopes := t.root, scopesOf(&rows[i])
		for depth, scope := range scopes {
			if counts[scope] == 1 || depth+1 < len(scopes) && counts[scopes[depth+1]] == counts[scope] {
				continue
			}
			if _, exists := t.groups[scope]; !exists {
				t.groups[scope], t.items = len(t.items), append(t.items, layerItem{parent: parent})
				t.items[t.groups[scope]].Scope, t.items[parent].children = scope, append(t.items[parent].children, t.groups[scope])
			}
			parent = t.groups[scope]
			t.items[parent].Join(rows[i])
		}
		t.items[i], t.items[parent].children = layerItem{Group: summary.Group{Row: rows[i], Rows: 1}, parent: parent}, append(t.items[parent].children, i)
	}
	return t
}

// find gives the item of a scope or a node, or -1.
func (t *layerTree) find(ref Ref) int {
	if group, found := t.groups[ref.Name]; found && ref.Kind == KindScope {
		return group
	}
	place := link.Place{Function: ref.In, Node: ref.Name}
	row := slices.IndexFunc(t.Rows, func(row summary.Row) bool {
		return ref.Kind == KindNode && row.Node == place || ref.Kind == KindScope && row.Scope == ref.Name
	})
	if row < 0 && ref.Kind == KindNode {
		if spot, isDrawn := t.flow.Find(place); isDrawn {
			return t.RowOf(spot.Node)
		}
	}
	return row
}

func (t *layerTree) refOf(item int) Ref {
	switch own := &t.items[item]; {
	case item < t.root:
		return NodeRef(own.Node.Function, own.Node.Node)
	case strings.HasPrefix(t.flow.Nodes[own.Drawn].Name, own.Scope+"/"):
		return Ref{Kind: KindScope, Name: own.Scope}
	}
	return Ref{} // it lies in a body
}

// A LayerListing says which layers are listed, and how.
type LayerListing struct {
	Source GraphSource
	Filter string
	IsFlat bool
	Order  Order
}

// LayersParams asks for some rows of a listing.
type LayersParams struct {
	LayerListing
	Closed   []string // the groups
	Window   Window
	Selected Ref
}

// A CostRow is a layer, or a group of them.
type CostRow struct {
	summary.Cost
	Ref                    Ref
	Scope, Title, Kind     string
	Category               ops.Category
	Shape                  string
	Layers, Depth          int // Layers is 0 unless it is a group
	IsOpen                 bool
	IsUncounted, IsUnsized bool
}

// CostRows is a window of a listing.
type CostRows struct {
	Rows[CostRow]
	Largest summary.Cost // of the listed layers
	Groups  []string     // the outermost, if they are few enough to be closed at once
}

func (t *layerTree) compare(order Order) func(a, b int) int {
	return func(a, b int) (sign int) {
		switch x, y := &t.items[a], &t.items[b]; order.By {
		case "name":
			sign = plain.CompareNaturally(x.Scope, y.Scope)
		case "kind":
			sign = strings.Compare(x.Kind, y.Kind)
		default:
			sign = cmp.Compare(Measure(order.By).Of(x.Cost), Measure(order.By).Of(y.Cost))
		}
		if order.Descending {
			return -sign
		}
		return sign
	}
}

// list gives every item that would be seen if all groups were open, in order.
func (t *layerTree) list(listing LayerListing) (listed []int) {
	sorted := func(items []int) []int {
		if listing.Order.By != "" {
			items = slices.Clone(items)
			slices.SortStableFunc(items, t.compare(listing.Order))
		}
		return items
	}
	if listing.IsFlat {
		words := textindex.Words(listing.Filter)
		for i := range t.Rows {
			text := strings.ToLower(summary.Title(t.Rows[i].Scope, t.outer) + " " + t.Rows[i].Kind)
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
				listed = append(listed, i)
			}
		}
		return sorted(listed)
	}
	var add func(group int)
	add = func(group int) {
		for _, item := range sorted(t.items[group].children) {
			listed = append(listed, item)
			add(item)
		}
	}
	add(t.root)
	return listed
}

// LayerCosts lists the layers of a computation.
var LayerCosts = Define("layer costs", func(ctx context.Context, s *Scope, params LayersParams) (answer CostRows, _ error) {
	const maxGroups = 1000
	t, err := s.layerTree(ctx, params.Source)
	if err != nil {
		return answer, err
	}
	all, _ := Latest(s, "layer listing", params.LayerListing, func() ([]int, error) { return t.list(params.LayerListing), nil })
	isClosed, isHidden := make([]bool, len(t.items)), make([]bool, len(t.items))
	for _, scope := range params.Closed {
		if group, exists := t.groups[scope]; exists && !params.IsFlat {
			isClosed[group] = true
		}
	}
	shown := make([]int, 0, len(all))
	for _, item := range all {
		own := &t.items[item]
		if isHidden[item] = isClosed[own.parent] || isHidden[own.parent]; !isHidden[item] {
			shown = append(shown, item)
		}
		if item > t.root && own.parent == t.root && len(answer.Groups) < maxGroups {
			answer.Groups = append(answer.Groups, own.Scope)
		}
		if most := answer.Largest; item < t.root {
			answer.Largest = summary.Cost{
				Parameters: max(most.Parameters, own.Parameters), MACs: max(most.MACs, own.MACs), ActivationBytes: max(most.ActivationBytes, own.ActivationBytes),
			}
		}
	}
	selected := t.find(params.Selected)
	for selected >= 0 && isHidden[selected] {
		selected = t.items[selected].parent
	}
	answer.Rows = RowsIn(params.Window, len(shown), slices.Index(shown, selected), func(position int) CostRow {
		row := t.describe(shown[position], params.IsFlat)
		row.IsOpen = !isClosed[shown[position]]
		return row
	})
	return answer, nil
})

func (t *layerTree) describe(item int, isFlat bool) CostRow {
	own, around := &t.items[item], t.outer
	row := CostRow{
		Cost: own.Cost, Ref: t.refOf(item), Scope: own.Scope, Kind: own.Kind, Category: own.Category,
		Shape: own.OutputShape.String(), IsUncounted: own.Uncounted > 0, IsUnsized: own.IsUnsized,
	}
	if item > t.root {
		row.Layers = own.Rows
	}
	for group := own.parent; group != t.root && !isFlat; group = t.items[group].parent {
		around, row.Depth = t.items[own.parent].Scope+"/", row.Depth+1
	}
	row.Title = summary.Title(own.Scope, around)
	return row
}

// A LayerCost is the layer or the group that a selection is in.
type LayerCost struct {
	CostRow
	Totals  summary.Cost
	Weights Some[Hit]
}

// CostOfLayer is nil if the computation does not have the selection.
var CostOfLayer = Define("cost of layer", func(ctx context.Context, s *Scope, params BoxParams) (*LayerCost, error) {
	const maxWeights = 16
	t, err := s.layerTree(ctx, params.Source)
	if err != nil {
		return nil, err
	}
	item := t.find(params.Ref)
	if item < 0 {
		return nil, nil
	}
	cost := &LayerCost{CostRow: t.describe(item, true), Totals: t.Totals.Cost}
	own := &t.items[item]
	if main := &t.flow.Nodes[own.Drawn]; main.Origin.Place() == own.Node && (len(own.Weights) <= len(main.Chips) || own.Category == ops.Linear && len(own.Weights) == 2) {
		return cost, nil // the details of the node list them, with its bias
	}
	for _, chip := range own.Weights {
		cost.Weights.addUpTo(maxWeights, func() Hit {
			dtype, shape := chip.Type()
			ref := originRef(chip.Origin)
			if chip.Variable != nil && s.Weights().Key(chip.Variable.Key) != nil {
				ref = KeyRef(chip.Variable.Key)
			}
			return Hit{ref, chip.Name, dtype.String() + " " + shape.String()}
		})
	}
	return cost, nil
})
