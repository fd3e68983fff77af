// Package xla gives the StableHLO program of an XlaCallModule node as a graph of its own, which is drawn on first use.
package xla

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/internal/wire"
)

// Op is the TensorFlow op that holds a module.
const Op = "XlaCallModule"

// A Program is the module of one node.
type Program struct {
	Graph    *graph.Graph    // nil if Err is set. Its functions are named "place@function"
	Main     *graph.Function // takes the node's inputs and gives its outputs; nil if the module has none that fits
	Err      error           // completes "The module "
	Producer string
	OpCount  int
	Ops      []string // each once, as in "add_v1"
	Dialects []string // besides VHLO and MLIR's own, as in "sdy"
	Digest   string   // tells the bytes of modules apart

	lacksMain bool
	constants map[string]*Constant // by "function/node"
}

// Obstacle says why Main is nil, as Err does, and whether that is damage, with which no release can run the module.
func (p *Program) Obstacle() (clause string, isDamage bool) {
	var damage vhlo.Damage
	switch {
	case p.Err != nil:
		return p.Err.Error(), errors.As(p.Err, &damage)
	case p.lacksMain:
		return `has no function "main"`, true
	case p.Main == nil:
		return "takes fewer inputs, or gives fewer results, than its node has", false
	}
	return "", false
}

// A Module is an XlaCallModule node.
type Module struct {
	graph.NodeAt
	Place string // "node" or "function/node"

	once    sync.Once
	program Program
}

type modules struct {
	all     []*Module
	byNode  map[*graph.Node]*Module
	byPlace map[string]*Module
}

func modulesOf(g *graph.Graph) *modules {
	type key struct{}
	return g.Remembered(key{}, func() any {
		found := &modules{byNode: map[*graph.Node]*Module{}, byPlace: map[string]*Module{}}
		for body := range g.Bodies() {
			for i := range body.Nodes {
				if node := &body.Nodes[i]; node.Op == Op && !g.IsBuilt {
					m := &Module{NodeAt: graph.NodeAt{Body: body, Index: i}, Place: body.Qualified(node.Name)}
					found.all, found.byNode[node], found.byPlace[m.Place] = append(found.all, m), m, m
				}
			}
		}
		return found
	}).(*modules)
}

// Modules lists those of a graph in stored order. It reads none.
func Modules(g *graph.Graph) []*Module { return modulesOf(g).all }

// Of is the module of a node of a body, or nil.
func Of(body *graph.Body, node *graph.Node) *Module {
	if node.Op != Op {
		return nil
	}
	return modulesOf(body.Graph()).byNode[node]
}

// Main is the function that a node runs if it is an XlaCallModule that can be read, and otherwise nil.
func Main(body *graph.Body, node *graph.Node) *graph.Function {
	if m := Of(body, node); m != nil {
		return m.Program().Main
	}
	return nil
}

// Bindings is inline.Bind for each function that a node runs, the main of its module included.
func Bindings(body *graph.Body, node *graph.Node) (bindings []inline.Binding) {
	for _, call := range body.Graph().Calls(node) {
		bindings = append(bindings, inline.Bind(body.Graph(), node, call))
	}
	if main := Main(body, node); main != nil {
		bindings = append(bindings, inline.Binding{Function: main, Count: len(main.Signature.Inputs)})
	}
	return bindings
}

// AllBodies lists the bodies of a graph, and then those of its modules, which it reads.
func AllBodies(g *graph.Graph) (bodies []*graph.Body) {
	for body := range g.Bodies() {
		bodies = append(bodies, body)
	}
	for _, module := range Modules(g) {
		if inner := module.Program().Graph; inner != nil {
			for _, function := range inner.Functions {
				bodies = append(bodies, &function.Body)
			}
		}
	}
	return bodies
}

const separator = "@"

// Around is the module that has the function of that name, or nil.
func Around(g *graph.Graph, function string) *Module {
	if at := strings.LastIndex(function, separator); at >= 0 {
		return modulesOf(g).byPlace[function[:at]]
	}
	return nil
}

// BodyNamed is g.BodyNamed for the functions of the graph's modules too.
func BodyNamed(g *graph.Graph, function string) *graph.Body {
	body := g.BodyNamed(function)
	if m := Around(g, function); body == nil && m != nil && m.Program().Graph != nil {
		return m.Program().Graph.BodyNamed(function)
	}
	return body
}

// Read decodes the module anew. Its error completes "The module ".
func (m *Module) Read() (*vhlo.Module, error) {
	_, module, err := m.read()
	return module, err
}

func (m *Module) stored() (text wire.Message) {
	var err error // leaves it empty
	for r := m.Node().Attr("module").Stored().Read(&err); r.Next(); {
		if r.Tag == wire.Bytes|wire.Tag(graph.AttrString) {
			text = r.Message()
		}
	}
	return text
}

func (m *Module) read() (data []byte, module *vhlo.Module, err error) {
	stored := m.stored()
	if stored.Size() > vhlo.MaxSize {
		return nil, nil, vhlo.ErrTooLarge
	}
	if data, err = stored.Bytes(); err != nil {
		return nil, nil, fmt.Errorf("cannot be read: %w", err)
	}
	module, err = vhlo.Read(data)
	return data, module, err
}

// Program reads the module on the first call.
func (m *Module) Program() *Program {
	m.once.Do(func() {
		p := &m.program
		data, module, err := m.read()
		if p.Err = err; err != nil {
			return
		}
		p.survey(module)
		p.Digest = digestOf(data)
		p.Err = p.draw(m, module)
	})
	return &m.program
}

func (p *Program) survey(module *vhlo.Module) {
	isSeen := map[string]bool{"": true, "builtin": true, "vhlo": true}
	note := func(list *[]string, name string) {
		if !isSeen[name] {
			isSeen[name], *list = true, append(*list, name)
		}
	}
	for _, dialect := range module.Dialects {
		note(&p.Dialects, dialect)
	}
	for _, function := range module.Functions {
		for op := range function.AllOps() {
			note(&p.Ops, op.Versioned)
			p.OpCount++
		}
	}
	main := module.Function("main")
	p.Producer, p.lacksMain = module.Producer, main == nil || len(main.Ops) == 0
}
