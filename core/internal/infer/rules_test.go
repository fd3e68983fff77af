package infer_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
	"github.com/tfloupe/tfloupe/core/internal/infer"
	"github.com/tfloupe/tfloupe/core/internal/inline"
	"github.com/tfloupe/tfloupe/core/tensor"
)

var cases = flag.String("cases", "../../../test/fixtures/shapes/cases.pb.gz", "a file that test/fixtures/shapes/generate.py wrote")

func readCases(t *testing.T) *graph.Graph {
	packed, err := os.ReadFile(*cases)
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return graphtest.Open(t, data).Main().Graph
}

func contradicts(a, b tensor.Shape) bool {
	return a != nil && b != nil && !slices.EqualFunc(a, b, func(a, b int64) bool { return a == b || a < 0 || b < 0 })
}

// TestRulesAgreeWithTensorFlow gives, with -v, the figures in docs/checks.md.
func TestRulesAgreeWithTensorFlow(t *testing.T) {
	g := readCases(t)
	flat, _ := inline.Whole(t.Context(), &g.Body)
	table, problems := infer.New(flat), map[int]string{}
	_, _ = table.Conflicts(t.Context())
	for _, mismatch := range table.Mismatches() {
		problems[mismatch.Node] = mismatch.Problem
	}
	describe := func(node *graph.Node) string {
		text := node.Name
		for _, input := range node.Inputs {
			found := table.Tensor(inline.Input{Node: int32(g.Resolve(input).Node)})
			if text += " " + found.Shape.String(); g.Node(input).Op == "Const" {
				text += fmt.Sprint("=", found.Values)
			}
		}
		return text
	}
	ops, accepted, refused, missed := map[string]bool{}, 0, 0, 0
	for i := range g.Nodes {
		node := &g.Nodes[i]
		if message := node.Attr("_refused"); message.Present {
			if refused++; problems[i] == "" {
				missed++
				t.Logf("missed: %s: %s", describe(node), message.Text())
			}
		} else if inferred := node.Attr("_inferred"); inferred.Present {
			if ops[node.Op], accepted = true, accepted+1; problems[i] != "" {
				t.Errorf("false: %s: %s", describe(node), problems[i])
			}
			for output, want := range inferred.Shapes() {
				if got := table.Output(i, output).Shape; contradicts(got, want) {
					t.Errorf("wrong: %s: output %d is %v, want %v", describe(node), output, got, want)
				}
			}
		}
	}
	t.Logf("%d ops; %d nodes accepted; %d refused, of which %d are missed", len(ops), accepted, refused, missed)
	if len(ops) < 300 || missed*100 > 3*refused {
		t.Errorf("%d ops are covered, and %d of %d refusals are missed", len(ops), missed, refused)
	}
}
