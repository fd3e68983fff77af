package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core/inventory"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// KeysParams asks for a window of the tensors that pass a filter.
type KeysParams struct {
	Filter   KeyFilter
	Order    Order // by "key", "variable", "dtype", "shape", "role" or "bytes"
	Flat     bool
	Folds    map[Ref]bool // the groups that the user opened or closed
	Window   Window
	Selected Ref
	Swept    int64 // changes as the sweep goes on; 0 until it has started
}

// KeyGroup names the group of the keys that start with a prefix.
func KeyGroup(prefix string) Ref { return Ref{Kind: "group", Name: prefix} }

// A KeyRow is a tensor or a group of them.
type KeyRow struct {
	Ref          Ref
	Label        string // the part of its name that the rows above do not show
	Depth        int
	Tensors      int // in a group; else 0
	Open         bool
	Variable     string
	DType, Shape string
	Role         inventory.Role
	Mixed        bool // a group's Role is that of most of its bytes only
	NotTrained   bool
	Bytes        int64
	Trouble      string // what the sweep found, in a few words
	IsDamaged    bool
}

// A KeyList is a window of the tensors, with the totals of all that pass the filter.
type KeyList struct {
	Rows[KeyRow]
	Tensors  int
	Bytes    int64
	MaxBytes int64 // of any row
	DTypes   []tensor.DType

	IsFlat       bool
	HasVariables bool // some key of the model has a name beside it
}

// Keys lists the checkpoint's tensors or, if there is no checkpoint, the graph's constants.
var Keys = Define("keys", func(ctx context.Context, s *Scope, params KeysParams) (KeyList, error) {
	type shape struct {
		filter KeyFilter
		order  Order
		flat   bool
	}
	tree, err := Latest(s, "key tree", shape{params.Filter, params.Order, params.Flat}, func() (*keyTree, error) {
		items, err := s.filterTensors(ctx, params.Filter)
		return newKeyTree(s.tensorList(), items, params.Order, params.Flat), err
	})
	if err != nil {
		return KeyList{}, err
	}
	type folded struct {
		tree  *keyTree
		folds string
	}
	lines, _ := Latest(s, "key lines", folded{tree, fmt.Sprint(params.Folds)}, func() ([]keyLine, error) {
		return tree.lines(nil, &tree.root, func(group *keyNode) bool { return tree.isOpen(group, params) }), nil
	})
	item, troubled := s.itemOf(params.Selected), s.troubledKeys(params.Swept)
	selected := slices.IndexFunc(lines, func(line keyLine) bool { return line.item == item && line.members == nil })
	list := KeyList{Tensors: len(tree.root.members), Bytes: tree.root.bytes, DTypes: tree.dtypes, IsFlat: params.Flat, HasVariables: tree.list.hasVariables}
	list.Rows = RowsIn(params.Window, len(lines), selected, func(position int) KeyRow { return s.keyRow(lines[position], troubled) })
	for i := range tree.root.children {
		list.MaxBytes = max(list.MaxBytes, tree.root.children[i].bytes)
	}
	return list, nil
})

// isOpen starts a short list, or what a filter found, with everything in view.
func (t *keyTree) isOpen(group *keyNode, params KeysParams) bool {
	const fewTensors, fewMatches = 200, 5000
	if open, chosen := params.Folds[KeyGroup(group.name)]; chosen {
		return open
	}
	switch total := len(t.root.members); {
	case len(group.members) == total:
		return true
	case params.Filter.Text != "":
		return total <= fewMatches
	case group.role == inventory.SecondCopy:
		return false
	case group.depth == 0 && len(t.root.children) <= 4: // as in a Keras 3 export, which is one long list
		return true
	default:
		return total <= fewTensors
	}
}

func (s *Scope) keyRow(line keyLine, troubled troubledKeys) KeyRow {
	row := KeyRow{Label: plain.Text(line.name[line.hidden:]), Depth: line.depth, Tensors: len(line.members), Open: line.open, Role: line.role, Mixed: line.mixed, Bytes: line.bytes}
	if line.members != nil {
		row.Ref = KeyGroup(line.name)
		if !line.open {
			row.Trouble, row.IsDamaged = troubled.below(line.name)
		}
		return row
	}
	item := s.tensorList().at(line.item)
	row.Ref, row.Variable, row.DType, row.Shape = item.ref, plain.Text(item.variable), item.dtype.String(), item.shape.String()
	if item.ref.Kind != KindKey {
		return row
	}
	row.NotTrained = s.Inventory().Keys[line.item].NotTrained
	if len(troubled.damaged)+len(troubled.nonFinite) > 0 {
		result := s.Sweep().Result(int(line.item))
		row.Trouble, row.IsDamaged = Trouble(result.Verdict, result.NonFinite), result.Problem != nil
	}
	return row
}
