package flow

import (
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/xla"
)

// A Module is an XlaCallModule node, whose StableHLO program a computation goes through as through a call.
type Module = xla.Module

// ModuleOf is the module of a node of a body, or nil.
func ModuleOf(body *graph.Body, node *graph.Node) *Module { return xla.Of(body, node) }

// AllBodies lists the bodies of a graph, and then those of its modules, which it reads.
func AllBodies(g *graph.Graph) []*graph.Body { return xla.AllBodies(g) }

// BodyNamed is g.BodyNamed for the functions of the graph's modules too.
func BodyNamed(g *graph.Graph, function string) *graph.Body { return xla.BodyNamed(g, function) }

// DialectWith tells the meaning of a graph's own ops and of those in its modules.
func DialectWith(g *graph.Graph) graph.Dialect { return xla.DialectWith(g) }
