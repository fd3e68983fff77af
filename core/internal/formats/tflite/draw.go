package tflite

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/core/internal/graphbuild"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// A drawing is the graph of a model. Each subgraph is a function, unless a lone one can be the top level.
type drawing struct {
	*model
	builder      *graphbuild.Builder
	bodies       []*graphbuild.Body // by subgraph
	descriptions map[string]description
	titles       inline.Names // of the weights, in all subgraphs
}

func (m *model) draw(ctx context.Context, file string) error {
	descriptions := map[string]description{}
	for _, op := range m.allOperators() {
		if _, isDescribed := descriptions[op.op]; !isDescribed {
			descriptions[op.op] = describe(op.opCode)
		}
	}
	builder := graphbuild.New(func(op string) (graphbuild.Meaning, bool) { return descriptions[op].Meaning, descriptions[op].isStock })
	builder.Rules = m.newSizer(descriptions).rules
	d := &drawing{m, builder, make([]*graphbuild.Body, len(m.subgraphs)), descriptions, inline.Names{}}
	top := d.topLevel()
	for i, g := range m.subgraphs {
		if d.bodies[i] = builder.Top; g != top {
			d.bodies[i] = builder.Function(cmp.Or(clip(g.name, maxName), "subgraph_"+strconv.Itoa(i)))
		}
	}
	drawn := make([]map[*value]graphbuild.Tensor, len(m.subgraphs))
	for i, g := range m.subgraphs {
		drawn[i] = d.drawSubgraph(g)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	var signatures []*savedmodel.Signature
	m.signatureOf = map[*savedmodel.Signature]*signature{}
	isCalled := map[*subgraph]bool{top: true}
	for _, s := range m.signatures {
		g := s.subgraph
		if !isCalled[g] {
			drawn[g.index], isCalled[g] = d.call(g), true
		}
		built := &savedmodel.Signature{Key: s.key, Inputs: ports(s.inputs, drawn[g.index]), Outputs: ports(s.outputs, drawn[g.index]), IsImplied: s.isImplied}
		signatures, m.signatureOf[built] = append(signatures, built), s
	}
	metaGraph, err := builder.MetaGraph(ctx, file, signatures...)
	if err != nil {
		return err
	}
	for _, attached := range m.files {
		metaGraph.Assets = append(metaGraph.Assets, savedmodel.Asset{Filename: attached.Name})
	}
	m.MetaGraphs = []*savedmodel.MetaGraph{metaGraph}
	return nil
}

// topLevel is the subgraph of a lone signature. Only a function can be called, or have operators that run for their effect.
func (d *drawing) topLevel() *subgraph {
	top := d.signatures[0].subgraph
	if len(d.signatures) > 1 || slices.ContainsFunc(top.operators, top.runsAnyway()) {
		return nil
	}
	for _, op := range d.allOperators() {
		for _, index := range op.callees() {
			if index == int64(top.index) {
				return nil
			}
		}
	}
	return top
}

// runsAnyway tells the operators that nothing waits for, such as one that writes a variable.
func (g *subgraph) runsAnyway() func(*operator) bool {
	isResult := map[*value]bool{}
	for _, v := range g.values(g.outputs) {
		isResult[v] = true
	}
	return func(op *operator) bool {
		for _, v := range g.values(op.outputs) {
			if v.reader != nil || isResult[v] {
				return false
			}
		}
		return true
	}
}

func (v *value) typed() graphbuild.Type { return graphbuild.Type{DType: v.dtype, Shape: v.declared} }

// call runs a subgraph from the top level, and gives the tensors there for its inputs and outputs.
func (d *drawing) call(g *subgraph) map[*value]graphbuild.Tensor {
	top, drawn := d.builder.Top, map[*value]graphbuild.Tensor{}
	var arguments []graphbuild.Tensor
	for _, v := range g.values(g.inputs) {
		drawn[v] = top.Input(top.Name(cmp.Or(v.shortName(), "input")), v.typed())
		arguments = append(arguments, drawn[v])
	}
	for i, result := range top.Call(d.bodies[g.index], arguments) {
		if v := g.tensors[g.outputs[i]]; drawn[v].Node == "" {
			drawn[v] = result
		}
	}
	return drawn
}

func ports(stored map[string]*value, drawn map[*value]graphbuild.Tensor) (built []savedmodel.Port) {
	for key, v := range stored {
		t := drawn[v]
		t.Type = v.typed()
		port := t.Port(key)
		port.Quantization, port.StoredName = v.scaling(), v.key
		built = append(built, port)
	}
	return built
}

func (d *drawing) drawSubgraph(g *subgraph) map[*value]graphbuild.Tensor {
	body, drawn := d.bodies[g.index], make(map[*value]graphbuild.Tensor, len(g.tensors))
	for _, v := range g.values(g.inputs) {
		drawn[v] = body.Input(body.Name(cmp.Or(v.shortName(), "input")), v.typed())
	}
	for i, op := range g.operators {
		op.name = body.Name(g.nameOf(op, i))
		op.node = body.Place(op.name)
		for position, v := range g.values(op.outputs) {
			if _, isDrawn := drawn[v]; !isDrawn {
				drawn[v] = graphbuild.Tensor{Node: op.name, Output: position, Type: v.typed()}
			}
		}
	}
	source := func(v *value) graphbuild.Tensor {
		if _, isDrawn := drawn[v]; !isDrawn {
			drawn[v] = d.drawStored(g, v)
		}
		return drawn[v]
	}
	runsAnyway := g.runsAnyway()
	for _, op := range g.operators {
		node := graphbuild.Node{Name: op.name, Op: op.op, Attrs: d.attributes(g, op), Remarks: remarks(op), RunsAnyway: runsAnyway(op)}
		for position, v := range g.values(op.inputs) {
			node.Inputs = append(node.Inputs, graphbuild.Input{Name: d.descriptions[op.op].input(position), Tensor: source(v)})
		}
		node.Outputs = make([]graphbuild.Type, len(op.outputs))
		for position, v := range g.values(op.outputs) {
			node.Outputs[position] = v.typed()
		}
		body.Add(node)
	}
	var results []graphbuild.Tensor
	for _, v := range g.values(g.outputs) {
		results = append(results, source(v))
	}
	body.Return(results...)
	for _, v := range g.tensors {
		if v.isConstant() {
			source(v)
		}
	}
	return drawn
}

// drawStored adds a tensor that no operator computes: a weight, a few numbers, or a state.
func (d *drawing) drawStored(g *subgraph, v *value) graphbuild.Tensor {
	body := d.bodies[g.index]
	v.title = d.titles.Take(d.titleOf(g, v))
	name := body.Name(v.title)
	v.node = body.Place(name)
	if count, _ := v.shape.Elements(); count == 0 && !v.isConstant() {
		return body.Constant(name, graphbuild.Type{DType: v.dtype, Shape: v.shape}, nil)
	}
	if v.isOperand() {
		if data := d.reader.Inside(v.data).Bytes(v.data); data != nil { // else the check of the data says why not
			return body.Constant(name, graphbuild.Type{DType: v.dtype, Shape: v.shape}, data)
		}
	}
	t, _ := body.Weight(name, v.typed())
	return t
}
