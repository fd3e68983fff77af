package tfjs

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/internal/tfrules/imports"
	"github.com/tfloupe/tfloupe/core/internal/wire"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/shapes"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

const signatureKey = "serving_default"

func (m *model) readGraph(ctx context.Context, topology value) error {
	const graphField, signaturesField = 2, 5
	e := &encoder{valuesOf: m.valuesOf}
	encoded := appendBytes(nil, graphField, e.message("Graph", topology))
	signature := cmp.Or(m.json.Get("userDefinedMetadata").Get("signature"), m.json.Get("signature"))
	if m.isImplied = !signature.Get("inputs", "outputs").IsSet(); !m.isImplied {
		encoded = appendBytes(encoded, signaturesField, appendBytes(appendBytes(nil, 1, []byte(signatureKey)), 2, e.message("Signature", signature)))
	}
	metaGraph, err := savedmodel.DecodeMetaGraph(ctx, wire.Derived(m.Path, encoded))
	if err != nil {
		return err
	}
	g := metaGraph.Graph
	g.Dialect = dialect{graph.TensorFlow}
	for body, node := range g.ConstantNodes() {
		if w := m.byName[node.Name]; w != nil && w.Node == nil {
			if w.Node = (&weights.Node{Function: body.FunctionName(), Name: node.Name}); len(w.Shape) == 0 {
				w.Role = weights.Graph
			}
		}
	}
	if m.isImplied {
		implied, err := impliedSignature(ctx, g)
		if err != nil {
			return err
		}
		metaGraph.Signatures = []*savedmodel.Signature{implied}
	}
	m.ID, m.MetaGraphs, m.Check = graphID, []*savedmodel.MetaGraph{metaGraph}, m.checkGraph
	m.About = format.About{Title: "TF.js graph model", Headline: "TensorFlow.js graph model with " + plain.Count(g.NodeCount(), "node")}
	return nil
}

// valuesOf puts the few numbers of a size or an axis back into a Const node, since shapes depend on them.
// Any other tensor is marked as stored elsewhere.
func (m *model) valuesOf(node string, stored value) (encoded []byte) {
	const maxValues, floatField, intField, stringField, int64Field, boolField = 64, 5, 7, 8, 10, 11
	elsewhere := appendInt(nil, tensor.ElsewhereField, 1)
	w, dtype := m.byName[node], tensor.DType(dtypeNumber(stored.Get("dtype")))
	if w == nil && stored.Get("tensorContent", "floatVal", "intVal", "int64Val", "stringVal", "boolVal", "halfVal").IsSet() {
		return nil
	}
	if w == nil || len(w.Shape) > 0 && dtype != tensor.Int32 && dtype != tensor.Int64 {
		return elsewhere
	}
	source, err := w.Tensor()
	if err != nil || source.Len() > maxValues {
		return elsewhere
	}
	values, err := source.Values(0, maxValues, 1<<10)
	if err != nil {
		return elsewhere
	}
	for _, v := range values {
		text, size := v.Text()
		x := v.Float()
		if w.Quantization != nil {
			x = w.Quantization.Real(x, 0)
		}
		switch field := map[tensor.DType]protowire.Number{tensor.Int32: intField, tensor.Int64: int64Field, tensor.Bool: boolField}[dtype]; {
		case dtype == tensor.Float32:
			encoded = protowire.AppendFixed32(protowire.AppendTag(encoded, floatField, protowire.Fixed32Type), math.Float32bits(float32(x)))
		case dtype == tensor.String && int64(len(text)) == size:
			encoded = appendBytes(encoded, stringField, []byte(text))
		case field != 0:
			encoded = appendInt(encoded, field, int64(math.Round(x)))
		default:
			return elsewhere
		}
	}
	return encoded
}

// impliedSignature feeds the placeholders, and fetches the nodes that nothing reads, as TensorFlow.js does.
func impliedSignature(ctx context.Context, g *graph.Graph) (*savedmodel.Signature, error) {
	table, err := shapes.Of(ctx, &g.Body)
	if err != nil {
		return nil, err
	}
	signature := &savedmodel.Signature{Key: signatureKey}
	for i := range g.Nodes {
		node := &g.Nodes[i]
		isInput, isOutput := strings.HasPrefix(node.Op, "Placeholder"), len(g.Uses(i)) == 0
		if !isInput && !isOutput || g.Node(node.Name) != node {
			continue
		}
		fact := table.Source(graph.Source{Node: i, Argument: -1})
		port := savedmodel.Port{Key: node.Name, Encoding: savedmodel.Dense, Tensor: node.Name + ":0", DType: fact.DType, Shape: fact.Shape}
		if isInput {
			signature.Inputs = append(signature.Inputs, port)
		}
		if isOutput {
			signature.Outputs = append(signature.Outputs, port)
		}
	}
	for _, ports := range [][]savedmodel.Port{signature.Inputs, signature.Outputs} {
		slices.SortFunc(ports, func(a, b savedmodel.Port) int { return strings.Compare(a.Key, b.Key) })
	}
	return signature, nil
}

// checkGraph leaves out TensorFlow's rules on attributes, which TensorFlow.js does not have.
func (m *model) checkGraph(ctx context.Context) (outcome format.Outcome, _ error) {
	g := m.Main().Graph
	faults, err := imports.Check(ctx, g)
	codes := []string{string(tfrules.DanglingInput), string(tfrules.DuplicateNode), string(tfrules.Cycle)}
	for _, fault := range faults {
		if slices.Contains(codes, string(fault.Code)) {
			finding := format.Finding{Code: string(fault.Code), Subject: fault.Subject, Problem: fault.Problem, Advice: fault.Advice}
			for _, at := range fault.Nodes {
				finding.Nodes = append(finding.Nodes, weights.Node{Function: at.Body.FunctionName(), Name: at.Node().Name})
			}
			outcome.Findings = append(outcome.Findings, finding)
		}
	}
	outcome.Checks = []format.Check{{Name: "Dangling inputs and cycles", Extent: plain.Count(g.NodeCount(), "node"), Codes: codes}}
	return outcome, err
}
