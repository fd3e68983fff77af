package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/call"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// A BriefSignature has the first few ports of a signature.
type BriefSignature struct {
	Key       string
	Ports     []BriefPort
	PortCount int
}

// A BriefPort is a port on one line.
type BriefPort struct {
	Ref                  Ref
	DType, Shape, Tensor string
}

// BriefSignatures are the first few public signatures.
type BriefSignatures struct {
	Signatures []BriefSignature
	Internal   int
	Examples   []BriefExample
}

// A BriefExample is an input whose strings are serialized records.
type BriefExample struct {
	Input    Ref
	Class    string
	Features int
}

// Brief lists the signatures for the Overview.
var Brief = Define("brief signatures", func(ctx context.Context, s *Scope, _ None) (BriefSignatures, error) {
	const maxSignatures, maxPorts = 6, 6
	public := s.Meta.PublicSignatures()
	brief := BriefSignatures{Internal: len(s.Meta.Signatures) - len(public)}
	for _, signature := range public[:min(len(public), maxSignatures)] {
		listed := BriefSignature{Key: signature.Key, PortCount: len(signature.Inputs) + len(signature.Outputs)}
		add := func(kind Kind, ports []savedmodel.Port) {
			ports = slices.SortedFunc(slices.Values(ports), func(a, b savedmodel.Port) int { return plain.CompareNaturally(a.Key, b.Key) })
			for _, port := range ports[:min(len(ports), maxPorts)] {
				dtype, shape := call.TypeOf(port)
				listed.Ports = append(listed.Ports, BriefPort{Ref{kind, port.Key, signature.Key}, dtype, shape, cmp.Or(port.StoredName, strings.Join(port.Tensors(), ", "))})
			}
		}
		add(KindInput, signature.Inputs)
		add(KindOutput, signature.Outputs)
		brief.Signatures = append(brief.Signatures, listed)
		examples, err := s.examplesOf(ctx, signature)
		if err != nil {
			return brief, err
		}
		brief.Examples = append(brief.Examples, examples[:min(len(examples), maxPorts)]...)
	}
	return brief, nil
})

func (s *Scope) examplesOf(ctx context.Context, signature *savedmodel.Signature) (examples []BriefExample, _ error) {
	// Following the inputs through the graph would only delay the first view of most models.
	if !slices.ContainsFunc(signature.Inputs, func(port savedmodel.Port) bool { return port.DType == tensor.String }) {
		return nil, nil
	}
	d, err := s.described(ctx, signature.Key)
	if err != nil {
		return nil, err
	}
	for i, input := range d.inputs {
		if input.IsExample() {
			examples = append(examples, BriefExample{Ref{KindInput, d.Inputs[i].Key, d.Key}, input.ExampleClass(), len(input.Features)})
		}
	}
	return examples, nil
}

// An OpUse counts the nodes of one op.
type OpUse struct {
	graph.OpCount
	Category ops.Category
}

// TopOps is the commonest ops, and how many there are in all.
type TopOps struct {
	Ops   []OpUse
	Types int
}

// CommonOps counts the ops that the signature with the given key runs, or for "" those of the whole file.
var CommonOps = Define("common ops", func(ctx context.Context, s *Scope, key string) (top TopOps, err error) {
	const maxOps = 12
	var counts []graph.OpCount
	if signature := s.Meta.Signature(key); key != "" && signature != nil {
		counts, err = s.opsRunBy(ctx, signature)
	} else {
		counts = s.Meta.Graph.OpCounts()
	}
	top.Types = len(counts)
	for _, count := range counts[:min(len(counts), maxOps)] {
		top.Ops = append(top.Ops, OpUse{count, s.Meta.Graph.Dialect.Category(count.Op)})
	}
	return top, err
})
