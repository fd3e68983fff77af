package tensorflow

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/progress"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

// A constant has all that one weight of the graph points to, in one allocation.
type constant struct {
	entry   weights.Entry
	node    weights.Node
	storage weights.Storage
}

func newConstant(metaGraph int, body *graph.Body, node *graph.Node, isFrozen bool) weights.Weight {
	value := node.Attr("value").Constant()
	c := &constant{
		weights.Entry{Key: body.Qualified(node.Name), DType: value.DType, Shape: value.Shape, Size: value.StoredSize()},
		weights.Node{MetaGraph: metaGraph, Function: body.FunctionName(), Name: node.Name},
		weights.Storage{IsEncoded: true, Open: func(*weights.Entry) (tensor.Tensor, error) { return value.Tensor() }},
	}
	weight := weights.Weight{Entry: &c.entry, Name: c.entry.Key, Role: weights.Graph, Object: -1, Node: &c.node, Storage: &c.storage, IsConstant: true}
	if isFrozen && !weight.IsOperand() {
		weight.Role = weights.Weights
	}
	return weight
}

// appendConstants counts a graph's float constants as its weights if it has no others.
func appendConstants(ctx context.Context, list []weights.Weight, index int, metaGraph *savedmodel.MetaGraph, hasWeights bool) ([]weights.Weight, error) {
	g := metaGraph.Graph
	isFrozen, meter := !hasWeights && !hasVariables(g), progress.Start(ctx, "Listing the constants", 0)
	count := 0
	for range g.ConstantNodes() {
		count++
	}
	list = slices.Grow(list, count)
	for body, node := range g.ConstantNodes() {
		if list = append(list, newConstant(index, body, node, isFrozen)); meter.Tick() != nil {
			return nil, ctx.Err()
		}
	}
	modules, err := servedFirst(ctx, metaGraph)
	firstWith := map[string]*xla.Module{} // by digest: an export has the same program several times
	for _, module := range modules {
		program := module.Program()
		if program.Graph == nil {
			continue
		}
		for body, node := range program.Graph.ConstantNodes() {
			stored := program.Constant(body, node)
			if stored != nil && firstWith[stored.Digest] == nil {
				firstWith[stored.Digest] = module
			}
			weight := newConstant(index, body, node, isFrozen && stored != nil && firstWith[stored.Digest] == module)
			if stored != nil {
				weight.Size, weight.Storage.Open = stored.Size, func(*weights.Entry) (tensor.Tensor, error) { return stored.Tensor, nil }
			}
			if list = append(list, weight); meter.Tick() != nil {
				return nil, ctx.Err()
			}
		}
	}
	return list, err
}

// bakedFirst moves the weights that lie in a meta graph's modules to the front, and counts them.
func bakedFirst(constants []weights.Weight, metaGraphs []*savedmodel.MetaGraph, main *savedmodel.MetaGraph) int {
	var baked, others []weights.Weight
	for _, w := range constants {
		if w.Role == weights.Weights && metaGraphs[w.Node.MetaGraph] == main && xla.Around(main.Graph, w.Node.Function) != nil {
			baked = append(baked, w)
		} else {
			others = append(others, w)
		}
	}
	copy(constants[copy(constants, baked):], others)
	return len(baked)
}

// servedFirst lists a graph's modules, starting with those that a signature runs.
func servedFirst(ctx context.Context, metaGraph *savedmodel.MetaGraph) ([]*xla.Module, error) {
	modules := xla.Modules(metaGraph.Graph)
	if len(modules) < 2 {
		return modules, nil
	}
	var all graph.Run
	for _, signature := range metaGraph.PublicSignatures() {
		all.Fetches = append(all.Fetches, signature.Run().Fetches...)
	}
	reach, err := metaGraph.Graph.Reach(ctx, all)
	if err != nil {
		return nil, err
	}
	var served, others []*xla.Module
	for _, module := range modules {
		if reach.Of(module.NodeAt) == graph.Needed {
			served = append(served, module)
		} else {
			others = append(others, module)
		}
	}
	return append(served, others...), nil
}

func hasVariables(g *graph.Graph) bool {
	for body := range g.Bodies() {
		for i := range body.Nodes {
			if g.Role(body.Nodes[i].Op) == graph.Variable {
				return true
			}
		}
	}
	return false
}
