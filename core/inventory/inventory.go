// Package inventory says what each of a model's tensors is for, and so why the model is as large as it is.
// It reads the index and the object graph, and no tensor data.
//
// It is for this module only.
package inventory

import (
	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Role says what some of a model's bytes are for. Later releases may add roles.
type Role string

// The roles of checkpoint keys, and then those of other files.
const (
	Weights     Role = "weights"
	SecondCopy  Role = "second-copy" // of a weight, as Keras 3 exports it
	Optimizer   Role = "optimizer"
	State       Role = "state" // counters, metrics, random seeds and iterators
	Tables      Role = "tables"
	ObjectGraph Role = "object-graph"

	Graph  Role = "graph"
	Assets Role = "assets"
	Index  Role = "index" // and other metadata
)

var titles = map[Role]string{
	Weights: "Weights", SecondCopy: "Second copy of the weights", Optimizer: "Optimizer state",
	State: "Counters and other state", Tables: "Lookup tables", ObjectGraph: "Object graph",
	Graph: "Graph and functions", Assets: "Assets", Index: "Index and metadata",
}

// Title names the role for people.
func (r Role) Title() string { return titles[r] }

// An Inventory is safe for concurrent use. Callers must not change its fields.
type Inventory struct {
	Keys        []Key   // one for each of the checkpoint's Entries, in the same order
	Shares      []Share // the largest first; none is empty
	Parameters  int64   // the elements of all weights, each counted once
	InConstants bool    // the model has no variables, so its float constants count as its weights

	checkpoint *checkpoint.Checkpoint
	objects    *objects.Graph
}

// A Key is a checkpoint's entry with what the rest of the model says about it.
type Key struct {
	*checkpoint.Entry
	Role       Role
	Variable   string // the variable's name, if it is stored apart from the key
	Object     int    // in the checkpoint's object graph, or -1
	NotTrained bool   // the model declares it as not trainable
	Original   string // for a SecondCopy, the key of the weight
}

// A Share is all that has one role.
type Share struct {
	Role    Role  `json:"role"`
	Bytes   int64 `json:"bytes"`
	Tensors int   `json:"tensors"`
}

// Of takes the inventory of a model. If its object graph is damaged, the keys' names decide.
func Of(model *core.Model) *Inventory {
	inv := &Inventory{checkpoint: model.Checkpoint}
	if c := model.Checkpoint; c != nil {
		inv.Keys = make([]Key, len(c.Entries))
		for i := range c.Entries {
			inv.Keys[i] = Key{Entry: &c.Entries[i], Object: -1}
		}
		inv.objects, _ = c.Objects()
		inv.readLinks(model, nil)
		if main := model.Main(); inv.objects != nil {
			inv.readObjects(main)
		} else if main != nil {
			inv.readLinks(model, main)
		}
		inv.markSlots()
		for i := range inv.Keys {
			if key := &inv.Keys[i]; key.Role == "" {
				key.Role = inv.roleByName(key)
			}
		}
	}
	inv.sum(model)
	return inv
}

// Key returns the record of a checkpoint key, or nil.
func (inv *Inventory) Key(name string) *Key {
	if i, found := inv.checkpoint.Index(name); found {
		return &inv.Keys[i]
	}
	return nil
}

// Entries copies the entries of some keys.
func Entries(keys []*Key) []checkpoint.Entry {
	entries := make([]checkpoint.Entry, len(keys))
	for i, key := range keys {
		entries[i] = *key.Entry
	}
	return entries
}

// Path is the dotted path of a key's object, or "" if no path leads to one.
func (inv *Inventory) Path(key *Key) string {
	path, _ := inv.objects.Path(key.Object)
	return path
}

func isWeightType(dtype tensor.DType) bool {
	return dtype.Class() == tensor.ClassFloat || dtype.Class() == tensor.ClassComplex || dtype != dtype.Plain()
}
