// Package link joins the names that a variable goes by: its node, its object and its checkpoint key.
package link

import (
	"context"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// Trainable says whether training changes a variable.
type Trainable uint8

// The values of Trainable. A checkpoint or a bare GraphDef does not record it.
const (
	TrainableUnknown Trainable = iota
	TrainableYes
	TrainableNo
)

// A Variable is a row of a Table. Any of its node, object and key may be missing: Keras 3, for one,
// leaves a spare handle for each weight, which has neither object nor key and which nothing reads.
type Variable struct {
	Name  string // for people; it need not be unique
	DType tensor.DType
	Shape tensor.Shape // of a partition, its own

	Node   string // the top-level node that is the variable or its handle, or ""
	Object int    // its id in Table.Objects, or -1
	Key    string // the checkpoint key that it is restored from, or ""; the checkpoint may lack it
	Slice  *Slice // the part of the key that it holds; nil if it holds all

	// Keras 3 stores each weight twice. A signature's graph reads one copy, which is what Serving
	// runs; Python's loader binds the other. Twin leads from the first to the second.
	Twin *Variable

	Trainable Trainable
	Optimizer bool      // it is a slot, or other state of an optimizer such as a step counter
	Slot      string    // the name of the slot, such as "m" or "Adam_1", or ""
	SlotOf    *Variable // the variable that it is a slot of, if that is known

	index int // in Table.Variables
}

// IsMadeUp reports whether TensorFlow gave a variable its name for lack of one.
func IsMadeUp(name string) bool { return strings.TrimRight(name, "_0123456789") == "Variable" }

// Title is the variable's name or, in place of one that is made up, its key.
func (v *Variable) Title() string {
	if IsMadeUp(v.Name) && v.Key != "" {
		return checkpoint.ShortKey(v.Key)
	}
	return v.Name
}

// A Table lists the variables of one meta graph, or of a lone checkpoint.
// It is safe for concurrent use. Callers must not change its fields.
type Table struct {
	Variables []*Variable           // those with a node first, in stored order
	Restores  []Restore             // in the order of the restore ops
	MetaGraph *savedmodel.MetaGraph // nil for a lone checkpoint
	Objects   *objects.Graph        // the meta graph's, else a lone checkpoint's; nil in TF1

	checkpoint *checkpoint.Checkpoint
	byNode     map[int]*Variable
	byObject   map[int]*Variable
	inFunction map[*graph.Body]map[int]*Variable // the weights that a built graph's functions hold themselves
	byKey      func() map[string][]*Variable
	handles    func() map[value]holding
	readers    func() map[*Variable][]Place
	callers    func() map[*graph.Function][]caller
	fillers    func() []graph.NodeAt
	reads      sync.Map // *savedmodel.Signature → []*Variable
}

// New links the variables of a meta graph and a checkpoint, of which either may be nil.
// It fails only if ctx ends: what is damaged is left unlinked.
func New(ctx context.Context, stored *checkpoint.Checkpoint, metaGraph *savedmodel.MetaGraph) (*Table, error) {
	t := newTable(metaGraph)
	t.checkpoint = stored
	if metaGraph == nil {
		t.addStored()
	} else {
		t.addNodes()
		if err := t.followRestores(ctx); err != nil {
			return nil, err
		}
		t.addObjects()
		t.readCollections()
	}
	t.markOptimizers()
	return t, ctx.Err()
}

func newTable(metaGraph *savedmodel.MetaGraph) *Table {
	t := &Table{MetaGraph: metaGraph, byNode: map[int]*Variable{}, byObject: map[int]*Variable{}}
	t.byKey, t.handles, t.readers = sync.OnceValue(t.indexKeys), sync.OnceValue(t.followHandles), sync.OnceValue(t.indexReaders)
	t.callers, t.fillers = sync.OnceValue(t.indexCallers), sync.OnceValue(t.listFillers)
	return t
}

func (t *Table) add(variable Variable) *Variable {
	variable.index, variable.Object = len(t.Variables), -1
	t.Variables = append(t.Variables, &variable)
	return &variable
}

func (t *Table) addNodes() {
	nodes := t.MetaGraph.Graph.Nodes
	for i := range nodes {
		if node := &nodes[i]; inline.IsVariable(node.Op) {
			shape := node.Attr("shape").Shape()
			if node.Op == "Variable" && len(shape) == 0 {
				shape = nil // this old op spells an unknown shape like a scalar
			}
			t.byNode[i] = t.add(Variable{Name: node.Name, Node: node.Name, DType: node.Attr("dtype").DType().Base(), Shape: shape})
		}
	}
}

// readCollections learns from a TF1 meta graph which variables are trainable.
func (t *Table) readCollections() {
	all, _ := t.MetaGraph.CollectedVariables("variables") // a damaged collection tells less
	trainable, err := t.MetaGraph.CollectedVariables("trainable_variables")
	if err != nil || len(all)+len(trainable) == 0 {
		return
	}
	for _, variable := range t.Variables {
		if variable.Trainable == TrainableUnknown {
			variable.Trainable = TrainableNo
		}
	}
	for _, collected := range trainable {
		name, _ := graph.SplitTensorName(collected)
		if variable := t.ByNode(name); variable != nil {
			variable.Trainable = TrainableYes
		}
	}
}

// ByNode returns the variable that a top-level node is, or is the handle of, or nil.
func (t *Table) ByNode(name string) *Variable {
	if t.MetaGraph != nil {
		if index, found := t.MetaGraph.Graph.Index(name); found {
			return t.byNode[index]
		}
	}
	return nil
}

// ByObject returns the variable with that id in Objects, or nil.
func (t *Table) ByObject(id int) *Variable { return t.byObject[id] }

// ByKey returns the variables that are restored from a checkpoint key: one, or its partitions.
func (t *Table) ByKey(key string) []*Variable { return t.byKey()[key] }

func (t *Table) indexKeys() map[string][]*Variable {
	byKey := make(map[string][]*Variable, len(t.Variables))
	for i, variable := range t.Variables {
		if earlier := byKey[variable.Key]; earlier != nil {
			byKey[variable.Key] = append(earlier, variable)
		} else if variable.Key != "" {
			byKey[variable.Key] = t.Variables[i : i+1 : i+1]
		}
	}
	return byKey
}
