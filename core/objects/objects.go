// Package objects holds the tree of Python objects that a TF2 SavedModel or checkpoint was saved from.
package objects

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// A Graph lists objects by id. Object 0 is the root; objects may be shared and form cycles.
// Ids come from the file, so look them up with Object.
type Graph struct {
	Objects []Object
	Traces  map[string]*Trace // by the name of their library function

	walk    sync.Once
	parents []route
}

// Kind says what an Object is. A checkpoint's own graph tells only variables from plain objects.
type Kind string

// The kinds of Object.
const (
	KindObject         Kind = "object"
	KindAsset          Kind = "asset"
	KindFunction       Kind = "function"
	KindVariable       Kind = "variable"
	KindTrace          Kind = "concrete function"
	KindConstant       Kind = "constant"
	KindResource       Kind = "resource"
	KindCapturedTensor Kind = "captured tensor"
)

// An Object is one Python object. Its kind decides which of the later fields are set.
type Object struct {
	Kind     Kind
	Children []Child
	Slots    []Slot
	Stored   []Stored // in a checkpoint's graph

	Class    string    // the identifier or registered name, such as "_tf_keras_layer"
	Metadata string    // JSON, in old Keras models
	Variable *Variable // in a SavedModel's graph
	Asset    int       // an index into the meta graph's assets
	Node     string    // the top-level Const of a constant; the name of a captured tensor
	Traces   []string  // the library functions of a function or concrete function

	Savers, Restorers []int // the function objects that save and restore it, if it has its own

	fullArgSpec Structure // a function's Python signature, as inspect.getfullargspec gives it
	isMethod    bool
}

// A Child is a named reference to another object.
type Child struct {
	Name   string
	Object int
}

// A Slot is an optimizer's state for one variable.
type Slot struct {
	Name     string
	Original int // the variable that is trained
	Object   int // the variable that holds the state
}

// Stored names the checkpoint key, or for tables the start of the keys, of an object's value.
type Stored struct {
	Attribute string // "VARIABLE_VALUE" for a variable
	FullName  string // the variable's name, which need not be unique
	Key       string
}

// A Variable is declared by a SavedModel.
type Variable struct {
	Name      string
	DType     tensor.DType
	Shape     tensor.Shape
	Trainable bool
}

// A Trace is a function compiled for one set of arguments.
type Trace struct {
	Captures  []int     // the objects that are passed as its last arguments
	Arguments Structure // the pair (args, kwargs)
	Result    Structure
}

// Object returns the object with the given id, or nil. The Graph may be nil.
func (g *Graph) Object(id int) *Object {
	if g == nil || id < 0 || id >= len(g.Objects) {
		return nil
	}
	return &g.Objects[id]
}

// Value returns where a variable of a checkpoint's graph is stored. The Object may be nil.
func (o *Object) Value() (Stored, bool) {
	if o != nil {
		for _, stored := range o.Stored {
			if stored.Attribute == "VARIABLE_VALUE" {
				return stored, true
			}
		}
	}
	return Stored{}, false
}

type route struct {
	parent  int
	name    string
	reached bool
}

// Parent gives the last step of the first route that a breadth-first walk finds to an object.
// It is not ok for the root, nor for an object that only an optimizer's slot refers to.
func (g *Graph) Parent(id int) (parent int, name string, ok bool) {
	if g.Object(id) == nil || id == 0 {
		return 0, "", false
	}
	g.walk.Do(func() {
		g.parents = make([]route, len(g.Objects))
		g.parents[0].reached = true
		for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
			for _, child := range g.Objects[queue[0]].Children {
				if g.Object(child.Object) != nil && !g.parents[child.Object].reached {
					g.parents[child.Object] = route{queue[0], child.Name, true}
					queue = append(queue, child.Object)
				}
			}
		}
	})
	step := g.parents[id]
	return step.parent, step.name, step.reached
}

// Path joins the names along that route with dots. The root's path is empty.
func (g *Graph) Path(id int) (path string, ok bool) {
	var names []string
	for id != 0 {
		var name string
		if id, name, ok = g.Parent(id); !ok {
			return "", false
		}
		names = append(names, name)
	}
	slices.Reverse(names)
	return strings.Join(names, "."), g.Object(0) != nil
}
