// Package inventory says what each of a checkpoint's tensors is for.
//
// Deprecated: Use core.Model.Weights, which lists the tensors of every format, and package weights.
package inventory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/weights"
)

// These have moved to package weights.
type (
	// A Role is a weights.Role.
	Role = weights.Role
	// A Share is a weights.Share.
	Share = weights.Share
)

// The roles, as in package weights.
const (
	Weights     = weights.Weights
	SecondCopy  = weights.SecondCopy
	Optimizer   = weights.Optimizer
	State       = weights.State
	Tables      = weights.Tables
	ObjectGraph = weights.ObjectGraph
	Graph       = weights.Graph
	Assets      = weights.Assets
	Index       = weights.Index
)

// An Inventory is a weights.List without its constants.
type Inventory struct {
	Keys        []Key
	Shares      []Share
	Parameters  int64
	InConstants bool

	list *weights.List
}

// A Key is part of a weights.Weight.
type Key struct {
	*checkpoint.Entry
	Role       Role
	Variable   string
	Object     int
	NotTrained bool
	Original   string
}

// Of is core.Model.Weights.
func Of(model *core.Model) *Inventory {
	list, _ := model.Weights(context.Background()) // only its context can fail it
	inv := &Inventory{Shares: list.Shares, Parameters: list.Parameters, InConstants: list.InConstants, list: list}
	for _, w := range list.Keyed() {
		inv.Keys = append(inv.Keys, Key{w.Entry, w.Role, w.Variable, w.Object, w.NotTrained, w.Original})
	}
	return inv
}

// Key is weights.List.Key.
func (inv *Inventory) Key(name string) *Key {
	if i, found := inv.list.Index(name); found {
		return &inv.Keys[i]
	}
	return nil
}

// Find is weights.List.Find, among the Keys.
func (inv *Inventory) Find(name string, _ ...string) (*Key, error) {
	i, err := inv.list.Find(name)
	if err != nil || i >= len(inv.Keys) {
		return nil, cmp.Or(err, fmt.Errorf("no tensor is called %q", name))
	}
	return &inv.Keys[i], nil
}

// Path is weights.List.Path.
func (inv *Inventory) Path(key *Key) string {
	return inv.list.Path(&weights.Weight{Object: key.Object})
}

// Constants describes the Const nodes of a graph as keys without parts.
func (inv *Inventory) Constants(main *graph.Graph) (keys []Key) {
	for name, constant := range main.Constants() {
		key := Key{Entry: &weights.Entry{Key: name, DType: constant.DType, Shape: constant.Shape, Size: constant.StoredSize()}, Role: Graph, Object: -1}
		if inv.InConstants && !(&weights.Weight{Entry: key.Entry, IsConstant: true}).IsOperand() {
			key.Role = Weights
		}
		keys = append(keys, key)
	}
	return keys
}

// Short is checkpoint.ShortKey.
func (k *Key) Short() string { return checkpoint.ShortKey(k.Key) }

// Entries copies the entries of some keys.
func Entries(keys []*Key) []checkpoint.Entry {
	entries := make([]checkpoint.Entry, len(keys))
	for i, key := range keys {
		entries[i] = *key.Entry
	}
	return entries
}

// Matches is weights.Matches.
func Matches(words []string, names ...string) bool { return weights.Matches(words, names...) }

// Words is weights.List.Words for a checkpoint.
func Words(filter string) []string {
	return weights.NewList(weights.Listing{KeySuffix: checkpoint.ValueSuffix}).Words(filter)
}
