package summary_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/formats/formattest"
	"github.com/tfloupe/tfloupe/core/summary"
	"github.com/tfloupe/tfloupe/core/tensor"
)

type shapes = map[string]tensor.Shape

// count also demands that the rows and the ops add up to the totals.
func count(t *testing.T, model *core.Model, given shapes) *summary.Summary {
	t.Helper()
	s, err := summary.New(t.Context(), model, summary.Options{Shapes: given})
	if err != nil {
		t.Fatal(err)
	}
	var rows, nodes, folded, byOp summary.Cost
	for _, row := range s.Rows {
		rows.Add(row.Cost)
	}
	for _, row := range summary.Fold(s.Rows, 1) {
		folded.Add(row.Cost)
	}
	for _, cost := range s.ByNode() {
		nodes.Add(cost)
	}
	for _, macs := range s.Totals.MACsByOp {
		byOp.Add(summary.Cost{MACs: macs})
	}
	if total := s.Totals.Cost; rows != total || nodes != total || folded != total || byOp.MACs != total.MACs {
		t.Errorf("the totals are %v, but rows have %v, folded rows %v, nodes %v and ops %v", total, rows, folded, nodes, byOp)
	}
	return s
}

func TestEveryFormatCountsWhatTensorFlowRan(t *testing.T) {
	type answer struct {
		Shape, Output    tensor.Shape
		MACs, Parameters int64
	}
	files := 0
	for name, want := range formattest.Decode[map[string]answer](formattest.Read("cost/expected.json")) {
		for _, file := range formattest.Must(fs.Glob(formattest.Fixtures(), "cost/"+name+"/*")) {
			files++
			t.Run(file, func(t *testing.T) {
				s := count(t, formattest.Open(t, file), shapes{"x": want.Shape})
				got := answer{s.Inputs["x"], nil, s.Totals.MACs, s.Totals.Parameters}
				for _, got.Output = range s.Outputs {
					break
				}
				// The converter folds weights together, and freezing makes a constant of a fixed initial state.
				if path.Ext(file) == ".tflite" || file == "cost/recurrent/frozen.pb" {
					got.Parameters = want.Parameters
				}
				if diff := cmp.Diff(want, got); diff != "" || len(s.Notes()) > 0 {
					t.Error(diff, s.Notes())
				}
			})
		}
	}
	if files < 16 {
		t.Errorf("there are only %d files", files)
	}
}

func TestOneNetworkCostsTheSameHoweverItIsQuantized(t *testing.T) {
	for name, want := range map[string]int64{
		"float_cnn": 15312, "float16": 15312, "dynamic_range": 15312, "full_int8": 15312, "int16x8": 15312,
		"lstm_fused": 560, "lstm_while": 568, "sparse": 384, "tfjs_fused": 8,
	} {
		if s := count(t, formattest.Open(t, "lite/corpus/generated/"+name), nil); s.Totals.MACs != want || len(s.Notes()) > 0 {
			t.Errorf("%s has %d multiply-adds, want %d; %q", name, s.Totals.MACs, want, s.Notes())
		}
	}
}

func TestARowIsALayerWithItsLoopAndItsOutput(t *testing.T) {
	s := count(t, formattest.Open(t, "cost/recurrent/saved_model"), nil)
	first := s.Rows[0]
	// 2 examples of 5 steps, through kernels of 3 × 12 and 3 × 12.
	want := summary.Cost{Parameters: 84, MACs: 2 * 5 * (36 + 36), ActivationBytes: 2 * 5 * 3 * 4}
	if path.Base(first.Scope) != "memory_1" || first.Cost != want || !first.OutputShape.Equal(tensor.Shape{2, 5, 3}) || len(first.Weights) != 3 {
		t.Errorf("the first row is %s, with %v and the output %v", first.Scope, first.Cost, first.OutputShape)
	}
}

func TestWhatCannotBeCountedIsListed(t *testing.T) {
	for file, want := range map[string]string{
		"corpus/generated/keras_lstm":          "MatMul: it is in a loop whose number of rounds is not known",
		"cost/vision/model.keras":              "Conv2D: a size that it depends on is not known",
		"cost/vision/model.tflite":             "CONV_2D: a size that it depends on is not known",
		"lite/corpus/generated/custom_op":      "Svd: tfloupe does not know what this op does",
		"lite/corpus/generated/tfjs_quantized": "GRU: a size that it depends on is not known",
		"keras/corpus/generated/k3_custom":     "Gain: the file does not say what it computes",
	} {
		uncounted := count(t, formattest.Open(t, file), nil).Totals.Uncounted
		if len(uncounted) == 0 || uncounted[0].Op+": "+uncounted[0].Reason != want {
			t.Errorf("%s: got %v, want %s", file, uncounted, want)
		}
	}
}

func TestCSVKeepsNamesAsText(t *testing.T) {
	s := &summary.Summary{Rows: []summary.Row{{Scope: "=1+1", Kind: "Dense", OutputShape: tensor.Shape{1, -1}, Cost: summary.Cost{MACs: 6}, IsUnsized: true}}}
	var table strings.Builder
	if err := s.WriteCSV(&table); err != nil || !strings.HasSuffix(table.String(), "\n'=1+1,Dense,\"[1, -1]\",0,6,,0\n") {
		t.Errorf("got %q, %v", table.String(), err)
	}
}
