package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// KeysParams asks for a window of the tensors that pass a filter.
type KeysParams struct {
	Filter   KeyFilter
	Order    Order // by "name", "key", "dtype", "shape", "role" or "bytes"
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
	Key          string // or else its variable's name, if that says more than its name does
	DType, Shape string
	Role         weights.Role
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

	HasQuantized bool
	IsFlat       bool
	HasKeys      bool  // some tensor of the model has a second name
	Around       []Ref // the groups that hold the selection
}

// Keys lists the tensors that have keys or, without any, the graph's constants.
var Keys = Define("keys", func(ctx context.Context, s *Scope, params KeysParams) (KeyList, error) {
	type shape struct {
		filter KeyFilter
		order  Order
		flat   bool
	}
	tree, err := Latest(s, "key tree", shape{params.Filter, params.Order, params.Flat}, func() (*keyTree, error) {
		items, err := s.filterTensors(ctx, params.Filter)
		return newKeyTree(s.Weights(), items, params.Order, params.Flat), err
	})
	if err != nil {
		return KeyList{}, err
	}
	type folded struct {
		tree   *keyTree
		folds  string
		around string
	}
	_, item := s.weightOf(params.Selected)
	around := tree.scopeOf(item)
	lines, _ := Latest(s, "key lines", folded{tree, fmt.Sprint(params.Folds), around}, func() ([]keyLine, error) {
		return tree.lines(nil, &tree.root, func(group *keyNode) bool { return tree.isOpen(group, params, around) }), nil
	})
	troubled := s.troubledKeys(params.Swept)
	selected := slices.IndexFunc(lines, func(line keyLine) bool { return line.item == item && line.members == nil })
	list := KeyList{Tensors: len(tree.root.members), Bytes: tree.root.bytes, DTypes: tree.dtypes, IsFlat: params.Flat, HasKeys: s.hasSecondNames()}
	list.HasQuantized = s.Weights().HasQuantized
	for at := 0; at < len(around) && len(list.Around) < 4*MaxKeyDepth; at++ {
		if around[at] == tree.separator {
			list.Around = append(list.Around, KeyGroup(around[:at+1]))
		}
	}
	list.Rows = RowsIn(params.Window, len(lines), selected, func(position int) KeyRow { return s.keyRow(lines[position], troubled) })
	for i := range tree.root.children {
		list.MaxBytes = max(list.MaxBytes, tree.root.children[i].bytes)
	}
	return list, nil
})

func (s *Scope) hasSecondNames() bool {
	has, _ := Once(s.Whole(), "second names", func() (bool, error) {
		return slices.ContainsFunc(s.Weights().Keyed(), func(weight weights.Weight) bool { return s.secondName(&weight) != "" }), nil
	})
	return has
}

// isOpen starts a short list, or what a filter found, with everything in view.
func (t *keyTree) isOpen(group *keyNode, params KeysParams, around string) bool {
	const fewTensors, fewMatches = 200, 5000
	if open, chosen := params.Folds[KeyGroup(group.name)]; chosen {
		return open
	}
	switch total := len(t.root.members); {
	case len(group.members) == total || strings.HasPrefix(around, group.name):
		return true
	case params.Filter.Text != "":
		return total <= fewMatches
	case group.role == weights.SecondCopy || group.role == weights.Optimizer && group.depth == 0 && params.Filter.Role == "":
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
	weight := &s.Weights().All[line.item]
	row.Ref, row.Key, row.DType, row.Shape = refOf(weight), plain.Text(s.secondName(weight)), weight.DType.String(), weight.Shape.String()
	row.NotTrained = weight.NotTrained
	if len(troubled.damaged)+len(troubled.nonFinite) > 0 {
		if result := s.Sweep().Result(line.item); result.Problem != nil || weight.IsFault(result.NonFinite) {
			row.Trouble, row.IsDamaged = Trouble(result.Verdict, result.NonFinite), result.Problem != nil
		}
	}
	return row
}
