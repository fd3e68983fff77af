package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// missing is the error for a Ref, perhaps from an old URL, that names nothing in this model.
func missing(s *Scope, ref Ref) error {
	return &fault.Error{Kind: fault.Missing, File: s.Model.Name, Problem: fmt.Sprintf("has no %s %q", ref.Kind, ref.Name)}
}

// Node finds the node that a Ref names. The body is nil if there is none.
func (s *Scope) Node(ref Ref) (body *graph.Body, position int) {
	if s.Meta == nil || ref.Kind != KindNode {
		return nil, 0
	}
	if body = flow.BodyNamed(s.Meta.Graph, ref.In); body != nil {
		if position, found := body.Index(ref.Name); found {
			return body, position
		}
	}
	return nil, 0
}

// function finds one of the library or of a module. It is nil if there is none.
func (s *Scope) function(name string) *graph.Function {
	if s.Meta != nil {
		if body := flow.BodyNamed(s.Meta.Graph, name); body != nil {
			return body.Function
		}
	}
	return nil
}

// Port finds the signature that a Ref names, and the port if it names one. Both are nil if it is not there.
func (s *Scope) Port(ref Ref) (*savedmodel.Signature, *savedmodel.Port) {
	key, ok := ref.Signature()
	if !ok || s.Meta == nil {
		return nil, nil
	}
	signature := s.Meta.Signature(key)
	if signature == nil || ref.Kind == KindSignature {
		return signature, nil
	}
	ports := signature.Inputs
	if ref.Kind == KindOutput {
		ports = signature.Outputs
	}
	if i := slices.IndexFunc(ports, func(port savedmodel.Port) bool { return port.Key == ref.Name }); i >= 0 {
		return signature, &ports[i]
	}
	return nil, nil
}

// VariablesOf lists the variables behind an output, or those that the signature of any other such Ref reads.
func (s *Scope) VariablesOf(ctx context.Context, ref Ref) ([]*link.Variable, error) {
	signature, port := s.Port(ref)
	table, err := s.Variables(ctx)
	if err != nil || signature == nil {
		return nil, err
	}
	return Latest(s, "variables of", ref, func() ([]*link.Variable, error) {
		if ref.Kind == KindOutput {
			return table.Behind(ctx, signature, *port)
		}
		return table.Reads(ctx, signature)
	})
}
