package link_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/bundletest"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/link"
)

func linked(t *testing.T, model *core.Model) *link.Table {
	t.Helper()
	table, err := link.New(t.Context(), model, model.Main())
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(link.Variable{})); diff != "" {
		t.Error(diff)
	}
}

func names(variables []*link.Variable) (names []string) {
	for _, variable := range variables {
		names = append(names, variable.Name)
	}
	slices.Sort(names)
	return names
}

func TestSignaturesReadWhatTensorFlowSays(t *testing.T) {
	data, err := fs.ReadFile(bundletest.Fixtures(), "flow/reads.json")
	var recorded map[string]map[string][]string
	if err = errors.Join(err, json.Unmarshal(data, &recorded)); err != nil || len(recorded) < 20 {
		t.Fatalf("%d models recorded: %v", len(recorded), err)
	}
	for path, want := range recorded {
		t.Run(path, func(t *testing.T) {
			table, got := linked(t, bundletest.Open(t, path)), map[string][]string{}
			for _, signature := range table.MetaGraph.PublicSignatures() {
				variables, _ := table.Reads(t.Context(), signature)
				got[signature.Key] = []string{}
				for _, variable := range variables {
					if variable.Twin != nil { // the record is Python's
						variable = variable.Twin
					}
					got[signature.Key] = append(got[signature.Key], variable.Key)
				}
				slices.Sort(got[signature.Key])
			}
			expect(t, want, got)
		})
	}
}

func TestGraphAndCheckpointAgreeInEveryFixture(t *testing.T) {
	checked := 0
	for _, path := range graphtest.Files(t) {
		model := bundletest.Open(t, path)
		if model.Checkpoint == nil {
			continue
		}
		table := linked(t, model)
		restored := map[string]bool{}
		for _, restore := range table.Restores {
			restored[restore.Key] = true
			if entry := model.Checkpoint.Entry(restore.Key); entry == nil || entry.DType != restore.DType || restore.Shape != nil && !restore.Shape.Equal(entry.Shape) {
				t.Errorf("%s restores %+v, but stores %+v", path, restore, entry)
			}
		}
		if len(restored) != len(model.Checkpoint.Entries) && len(table.Variables) > 0 {
			t.Errorf("%s restores %d of %d keys", path, len(restored), len(model.Checkpoint.Entries))
		}
		stored, _ := model.Checkpoint.Objects()
		for id := 0; stored.Object(id) != nil; id++ {
			if value, isVariable := stored.Object(id).Value(); isVariable {
				variable := table.ByObject(id)
				if checked++; variable == nil || variable.Key != value.Key || table.ByNode(variable.Node) != variable || !slices.Contains(table.ByKey(value.Key), variable) {
					t.Errorf("%s: object %d has key %q, but is linked as %+v", path, id, value.Key, variable)
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d variables were checked", checked)
	}
}

func TestLinksNeedNoCheckpoint(t *testing.T) {
	for _, name := range []string{"odd_names", "tf28_keras_trained", "keras_cnn"} {
		model := bundletest.Open(t, "corpus/generated/"+name+"/model")
		expect(t, linked(t, model).Variables, linked(t, &core.Model{MetaGraphs: model.MetaGraphs}).Variables)
	}
}

func TestRenamingSaverWithPartitions(t *testing.T) {
	table := linked(t, bundletest.Open(t, "flow/generated/savers_tf1"))
	var got []string
	for _, v := range table.Variables {
		row := fmt.Sprint(v.Node, " ", v.Key, " ", v.Shape, " ", v.Trainable == link.TrainableYes)
		if v.Slice != nil {
			row += fmt.Sprint(" ", v.Slice.Start, " of ", v.Slice.Whole)
		}
		got = append(got, row)
	}
	expect(t, []string{
		"old renamed/old [3, 3] true", "new renamed/new [3, 3] false",
		"wide/part_0 wide [3, 2] true [0 0] of [3, 4]", "wide/part_1 wide [3, 2] true [0 2] of [3, 4]",
	}, got)
	expect(t, []string{"wide/part_0", "wide/part_1"}, names(table.ByKey("wide")))
	// This signature feeds the tensor that "old" would give.
	reads, _ := table.Reads(t.Context(), table.MetaGraph.Signature("from_hidden"))
	expect(t, []string{"new"}, names(reads))
}

func TestTablesAreRestoredWithoutVariables(t *testing.T) {
	var got []string
	for _, restore := range linked(t, bundletest.Open(t, "corpus/generated/assets_lookup/model")).Restores {
		if restore.Variable != nil || restore.Shape != nil {
			t.Errorf("%+v claims too much", restore)
		}
		got = append(got, path.Base(restore.Key))
	}
	expect(t, []string{"table-keys", "table-values", checkpoint.ObjectGraphKey}, got)
}

func TestOutputsDependOnTheirOwnVariables(t *testing.T) {
	table := linked(t, bundletest.Open(t, "flow/generated/bodies_tf2"))
	signature := table.MetaGraph.Signature("twice")
	for i, want := range []string{"left", "right"} {
		behind, _ := table.Behind(t.Context(), signature, signature.Outputs[i])
		expect(t, []string{want}, names(behind))
	}
}

func TestReadsInsideBodiesAreLinked(t *testing.T) {
	table := linked(t, bundletest.Open(t, "corpus/generated/keras_lstm/model"))
	var inLoops []*link.Variable
	for _, function := range table.MetaGraph.Graph.Functions {
		for i, node := range function.Nodes {
			if node.Op == "MatMul" && node.Name == "functional_1/lstm_1/while/lstm_cell_1/MatMul_1" {
				variable := table.OfInput(&function.Body, node.Inputs[1])
				inLoops = append(inLoops, variable)
				if !slices.Contains(table.Readers(variable), link.Place{Function: function.Name, Node: node.Name}) || table.Of(&function.Body, i) != nil {
					t.Errorf("%s is not among the readers of %+v", node.Name, variable)
				}
			}
		}
	}
	expect(t, []string{"lstm/lstm_cell/recurrent_kernel"}, slices.Compact(names(inLoops)))
}

func TestEveryReadOfAKerasModelIsLinked(t *testing.T) {
	table := linked(t, bundletest.Open(t, "corpus/generated/keras_cnn/model"))
	for body := range table.MetaGraph.Graph.Bodies() {
		for i, node := range body.Nodes {
			if node.Op == "ReadVariableOp" && table.Of(body, i) == nil {
				t.Errorf("%s in %q reads no variable", node.Name, body.FunctionName())
			}
		}
	}
}

func TestFunctionCalledWithSeveralVariablesReadsNone(t *testing.T) {
	table := linked(t, graphtest.Parse(t, `
		a = VarHandleOp()
		b = VarHandleOp()
		one = StatefulPartitionedCall(a, a) | f=@f
		two = StatefulPartitionedCall(a, b) | f=@f
		def f(always, either) first:value:0
		first = ReadVariableOp(always)
		second = ReadVariableOp(either)
		again = f(always, either)`))
	body := table.MetaGraph.Graph.BodyNamed("f")
	if first, second := table.Of(body, 0), table.Of(body, 1); first != table.ByNode("a") || first == nil || second != nil {
		t.Errorf("the reads are of %+v and %+v", first, second)
	}
}

func TestOptimizerState(t *testing.T) {
	slots := func(table *link.Table) (rows []string) {
		for _, v := range table.Variables {
			if v.SlotOf != nil {
				rows = append(rows, v.SlotOf.Name+" "+v.Slot)
			}
		}
		slices.Sort(rows)
		return rows
	}
	steps := bundletest.Open(t, "corpus/generated/saver_steps/model")
	alone, _ := link.New(t.Context(), steps, nil)
	for _, table := range []*link.Table{linked(t, steps), alone} {
		expect(t, []string{"linear/bias Momentum", "linear/kernel Momentum"}, slots(table))
	}
	keras2 := linked(t, bundletest.Open(t, "corpus/generated/tf28_keras_trained/model"))
	expect(t, []string{"hidden/bias m", "hidden/bias v", "hidden/kernel m", "hidden/kernel v", "scores/bias m", "scores/bias v", "scores/kernel m", "scores/kernel v"}, slots(keras2))
	if !keras2.ByNode("Adam/iter").Optimizer || keras2.ByNode("hidden/kernel").Optimizer || keras2.ByNode("total").Optimizer {
		t.Error("the optimizer's own variables are not told from the model's")
	}
}

func TestKeras3OptimizerInALoneCheckpoint(t *testing.T) {
	var weights []string
	for _, variable := range linked(t, bundletest.Open(t, "corpus/generated/keras_training/model")).Variables {
		if !variable.Optimizer {
			weights = append(weights, strings.Split(variable.Key, "/.")[0])
		}
	}
	const trained = "optimizer/_trainable_variables/"
	expect(t, []string{"save_counter", trained + "0", trained + "1", trained + "2", trained + "3"}, weights)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	model := bundletest.Open(t, "corpus/generated/keras_mlp/model")
	if _, err := link.New(ctx, model, model.Main()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTakesFollowsCastsArgumentsAndTables(t *testing.T) {
	model := graphtest.Parse(t, `
		x = Placeholder()
		first = Const()
		second = Const()
		words = Const()
		table = HashTableV2()
		fill = LookupTableImportV2(table, words, second)
		ids = LookupTableFindV2(table, x, x)
		a = layer(x, first)
		b = layer(a, second)
		def layer(input, kernel) conv:output:0
		half = Cast(kernel)
		conv = Conv2D(input, half:y:0)`)
	g, table := model.Main().Graph, linked(t, model)
	for at, want := range map[graph.NodeAt]string{{Body: g.BodyNamed("layer"), Index: 1}: "first second", {Body: &g.Body, Index: 6}: "words second"} {
		var names []string
		for _, taken := range table.Takes(at) {
			names = append(names, taken.Constant.Node)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s takes %q", at.Node().Name, got)
		}
	}
}
