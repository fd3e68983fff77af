package query

import (
	"context"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/progress"
)

// Bulk is what makes a graph large.
type Bulk struct {
	FunctionBytes int64
	Largest       []Hit // a function and a node, where there is one, each with its size
}

// GraphBulk looks into the part of the size that is the graph's.
var GraphBulk = Define("graph bulk", func(ctx context.Context, s *Scope, _ None) (bulk Bulk, _ error) {
	g := s.Meta.Graph
	var function, node Hit
	var functionSize, nodeSize int64
	for _, candidate := range g.Functions {
		size := candidate.Stored().Size()
		if bulk.FunctionBytes += size; size > functionSize {
			function, functionSize = Hit{FunctionRef(candidate.Name), candidate.Name, plain.Bytes(size)}, size
		}
	}
	meter := progress.Start(ctx, "Measuring the graph", int64(g.NodeCount()))
	for body := range g.Bodies() {
		for i := range body.Nodes {
			if candidate := &body.Nodes[i]; candidate.Stored().Size() > nodeSize {
				nodeSize = candidate.Stored().Size()
				node = Hit{NodeRef(body.FunctionName(), candidate.Name), candidate.Name, plain.Bytes(nodeSize)}
			}
			if err := meter.Tick(); err != nil {
				return bulk, err
			}
		}
	}
	for _, largest := range []Hit{function, node} {
		if !largest.Ref.IsZero() {
			bulk.Largest = append(bulk.Largest, largest)
		}
	}
	return bulk, nil
})
