// Package graph reads a GraphDef: its nodes and functions at once, their attributes on request.
package graph

import (
	"iter"
	"sync"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/ops"
)

// A Graph is safe for concurrent use. Callers must not change its fields.
type Graph struct {
	Body                            // the top-level nodes
	Functions    []*Function        // in stored order
	Gradients    map[string]string  // from a function's name to that of its gradient
	Producer     int                // the graph version of the writer; 0 if not stored
	MinConsumer  int                // the lowest graph version that may read it
	BadConsumers []int              // graph versions that may not
	Problems     []*fault.Error     // the functions that could not be read
	Declared     map[string]ops.Def // the ops that the file itself declares, which need not be all that it uses
	Dialect      Dialect            // what its ops mean

	// IsBuilt says that the file holds no GraphDef. String attributes are then spelled for people already,
	// and those that start with an underscore, like the nodes that stand for inputs and weights, are tfloupe's own.
	IsBuilt bool

	// Host is the XlaCallModule node whose module the graph shows, if it is not the file's own. It is for this module only.
	Host NodeAt

	stored    []wire.Message
	functions map[string]*Function
	defs      sync.Map // op → *ops.Def
	memory    sync.Map
}

// A Body is a list of nodes that can refer to each other: a graph's top level, or a function.
type Body struct {
	Nodes    []Node    // in stored order, which need not be topological
	Function *Function // nil for the top level

	graph       *Graph
	indexOnce   sync.Once
	index       map[string]int32
	arguments   map[string]int32
	sourcesOnce sync.Once
	sources     sourceTable
	usesOnce    sync.Once
	uses        useTable
}

// A Node is one op with its inputs and attributes.
type Node struct {
	Name, Op, Device string
	Inputs           []string // as stored: "a", "a:1", "^a", and in functions "a:output:0"

	stored wire.Message
}

// A Function is an entry of the graph's library.
type Function struct {
	Body
	Name           string
	Signature      ops.Def
	Returns        []string // the tensor behind each of Signature.Outputs; "" if it has none
	ControlReturns []string // the nodes that must run, sorted

	stored wire.Message
}

// FunctionNamed returns the library function of that name, or nil.
func (g *Graph) FunctionNamed(name string) *Function { return g.functions[name] }

// BodyNamed returns the top level for "", else the body of the function of that name, or nil.
func (g *Graph) BodyNamed(function string) *Body {
	if function == "" {
		return &g.Body
	}
	if found := g.functions[function]; found != nil {
		return &found.Body
	}
	return nil
}

// Bodies yields the top level, and then each function.
func (g *Graph) Bodies() iter.Seq[*Body] {
	return func(yield func(*Body) bool) {
		if !yield(&g.Body) {
			return
		}
		for _, function := range g.Functions {
			if !yield(&function.Body) {
				return
			}
		}
	}
}

// Def declares an op: as the library function of that name, else as the file declares it,
// else as the dialect does. It is nil for any other op.
func (g *Graph) Def(op string) *ops.Def {
	if known, ok := g.defs.Load(op); ok {
		return known.(*ops.Def)
	}
	var def *ops.Def
	if function := g.functions[op]; function != nil {
		def = &function.Signature
	} else if declared, ok := g.Declared[op]; ok {
		def = &declared
	} else {
		def = g.dialect().Def(op)
	}
	g.defs.Store(op, def)
	return def
}

// Remembered keeps with the graph what compute gives for a key. It is for this module only.
func (g *Graph) Remembered(key any, compute func() any) any {
	known, isKnown := g.memory.Load(key)
	if !isKnown {
		known, _ = g.memory.LoadOrStore(key, compute())
	}
	return known
}

// Borrow lets the nodes of a graph that is being built name a function of another. It is for this module only.
func (g *Graph) Borrow(function *Function) { g.functions[function.Name] = function }

// Stored is the GraphDef as it lies in the file.
// Several messages are to be read as one. It is for this module only.
func (g *Graph) Stored() []wire.Message { return g.stored }

// Stored is the NodeDef as it lies in the file. It is for this module only.
func (n *Node) Stored() wire.Message { return n.stored }

// Stored is the FunctionDef as it lies in the file. It is for this module only.
func (f *Function) Stored() wire.Message { return f.stored }

// Graph is the graph that the body belongs to.
func (b *Body) Graph() *Graph { return b.graph }

// FunctionName is the name of the body's function, or "" for the top level.
func (b *Body) FunctionName() string {
	if b.Function == nil {
		return ""
	}
	return b.Function.Name
}

// Index returns the position in Nodes of the first node of that name.
func (b *Body) Index(name string) (int, bool) {
	b.indexOnce.Do(b.buildIndex)
	i, found := b.index[name]
	return int(i), found
}

// Node returns the first node of that name, or nil.
func (b *Body) Node(name string) *Node {
	if i, found := b.Index(name); found {
		return &b.Nodes[i]
	}
	return nil
}

// HasUniqueNames reports whether no two nodes share a name, which TensorFlow requires.
func (b *Body) HasUniqueNames() bool {
	b.indexOnce.Do(b.buildIndex)
	return len(b.index) == len(b.Nodes)
}

func (b *Body) buildIndex() {
	b.index = make(map[string]int32, len(b.Nodes))
	for i := len(b.Nodes) - 1; i >= 0; i-- {
		b.index[b.Nodes[i].Name] = int32(i)
	}
	if b.Function != nil {
		b.arguments = make(map[string]int32, len(b.Function.Signature.Inputs))
		for i, argument := range b.Function.Signature.Inputs {
			b.arguments[argument.Name] = int32(i)
		}
	}
}
