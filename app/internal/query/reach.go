package query

import (
	"context"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// reachOf is what a call of a signature runs.
func (s *Scope) reachOf(ctx context.Context, signature *savedmodel.Signature) (*graph.Reach, error) {
	return Once(s, "reach "+signature.Key, func() (*graph.Reach, error) { return s.Meta.Graph.Reach(ctx, signature.Run()) })
}

// opsRunBy counts the ops that a call of a signature feeds or may run.
func (s *Scope) opsRunBy(ctx context.Context, signature *savedmodel.Signature) ([]graph.OpCount, error) {
	reach, err := s.reachOf(ctx, signature)
	if err != nil {
		return nil, err
	}
	return graph.CountOps(func(yield func(*graph.Node) bool) {
		reach.Nodes(graph.Fed)(func(at graph.NodeAt) bool { return !s.Meta.Graph.IsInFile(at.Node()) || yield(at.Node()) })
	}), nil
}

// runs reports whether a call of the signature runs a function, or a node or the function that it is in.
func (s *Scope) runs(ctx context.Context, signature *savedmodel.Signature, ref Ref) bool {
	g := s.Meta.Graph
	reach, err := s.reachOf(ctx, signature)
	function := s.function(ref.In)
	if ref.Kind == KindFunction {
		function = s.function(ref.Name)
	}
	switch {
	case err != nil: // it was cancelled, so nobody waits for the answer
		return false
	case function != nil && function.Graph() != g:
		return reach.Of(function.Graph().Host) != graph.NotNeeded
	case ref.Kind == KindFunction || ref.In != "":
		return function != nil && reach.Enters(&function.Body)
	}
	position, found := g.Index(ref.Name)
	return found && reach.Of(graph.NodeAt{Body: &g.Body, Index: position}) != graph.NotNeeded
}

// hostOr is a node, or for one of a module the XlaCallModule, which is all that a Reach knows of it.
func hostOr(at graph.NodeAt) graph.NodeAt {
	if host := at.Body.Graph().Host; host.Body != nil {
		return host
	}
	return at
}
