package freeze_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/core/flow"
	"github.com/tfloupe/tfloupe/core/freeze"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/link"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// miswired draws a graph with cycles, recursion, missing nodes and wrong numbers of inputs.
func miswired(t *rapid.T) string {
	op := rapid.SampledFrom([]string{
		"Identity", "Identity", "IdentityN", "Const", "Placeholder", "NoOp", "Custom", "ReadVariableOp", "ResourceGather", "VarIsInitializedOp",
		"Switch", "RefSwitch", "Merge", "Enter", "NextIteration", "AssignVariableOp", "RestoreV2", "CheckNumerics", "f", "g",
		"PartitionedCall | f=@f | Tout=list{type:DT_FLOAT}", "While | body=@f | cond=@g | T=list{type:DT_RESOURCE}",
		"If | then_branch=@f | else_branch=@g | Tout=list{type:DT_FLOAT}", "MapDataset | f=@g | Targuments=list{type:DT_FLOAT}",
	})
	text := "v = VarHandleOp() | dtype=type:DT_FLOAT\nw = VariableV2() | dtype=type:DT_FLOAT\n"
	addBody := func(input *rapid.Generator[string]) {
		for _, name := range []string{"a", "b", "c/restore_all"} {
			op, attrs, _ := strings.Cut(op.Draw(t, "op"), " ")
			inputs := rapid.OneOf(rapid.SliceOfN(input, 1, 1), rapid.SliceOfN(input, 0, 3)).Draw(t, "inputs")
			text += fmt.Sprintf("%s = %s(%s) %s\n", name, op, strings.Join(inputs, ","), attrs)
		}
	}
	addBody(rapid.SampledFrom(strings.Fields("v b a w c/restore_all b:1 ^a ^b ^v lost")))
	inner := rapid.SampledFrom(strings.Fields("v a:output:0 b:output:0 a:out0:0 b:value:0 b:output:1 ^a ^v lost"))
	for _, name := range []string{"f", "g"} {
		text += fmt.Sprintf("def %s(v) %s\n", name, strings.Join(rapid.SliceOfN(inner, 0, 2).Draw(t, "returns"), ","))
		addBody(inner)
	}
	return text
}

func TestMiswiredGraphsAreDrawnAndFrozenOrRefused(t *testing.T) {
	ctx := t.Context()
	scalar := func(key string) bundletest.Tensor {
		return bundletest.Tensor{Key: key, DType: tensor.Float32, Shape: tensor.Shape{}, Data: make([]byte, 4)}
	}
	rapid.Check(t, func(t *rapid.T) {
		model := graphtest.Parse(t, miswired(t))
		model.Checkpoint, _ = bundletest.New(scalar("v"), scalar("w"))
		links := must(link.New(ctx, model, model.Main()))
		must(flow.GuessEnds(ctx, model.Main()))
		for body := range model.Main().Graph.Bodies() {
			explore(ctx, must(flow.Stored(ctx, links, body)), 0)
		}
		for _, output := range []string{"a", "b", "c/restore_all"} {
			explore(ctx, must(flow.Between(ctx, links, nil, must(flow.Named(links.MetaGraph.Graph, []string{output})))), 2)
			results := []writable{must(freeze.Prune(model.Main(), []string{output}))}
			for _, keeps := range []bool{false, true} {
				if frozen, err := freeze.Freeze(ctx, model, model.Main(), freeze.Options{Outputs: []string{output}, KeepVariables: keeps, Fold: true}); err == nil {
					results = append(results, frozen)
				}
			}
			for _, result := range results {
				if err := result.Write(ctx, io.Discard); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func explore(ctx context.Context, g *flow.Graph, depth int) {
	for i, node := range g.Nodes {
		g.Find(node.Origin.Place())
		for _, edge := range node.Inputs {
			g.Carries(edge)
		}
		for _, chip := range node.Chips {
			chip.Type()
		}
		for _, body := range g.Bodies(i) {
			if depth > 0 {
				explore(ctx, must(g.Open(ctx, i, body)), depth-1)
			}
		}
	}
}
