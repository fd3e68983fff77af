package graph_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/graphtest"
)

func TestReach(t *testing.T) {
	g := graphtest.Parse(t, `
		early = Placeholder()
		pair = Split(early)
		x = Placeholder()
		check = Assert(x)
		y = If(pair:1, ^check, ^x) | then_branch=@yes | else_branch=@no
		other = Neg(x)
		def yes(a) sum:z:0, ^write
		sum = AddV2(a, a)
		write = WriteFile(a, a)
		spare = PartitionedCall(a) | f=@deep
		def no(a) a
		dead = Neg(a)
		def deep(a) copy:output:0
		copy = Identity(a)`).Main().Graph
	for want, run := range map[string]graph.Run{
		"early pair x check y sum write spare? dead? copy?": {Fetches: []string{"y"}},
		"pair< x< check y sum write spare? dead? copy?":     {Fetches: []string{"y:0"}, Feeds: []string{"pair:1", "x"}},
		"early pair":            {Fetches: []string{"pair:1"}, Feeds: []string{"pair:0"}},
		"y":                     {Fetches: []string{"y"}, StopsAt: func(at graph.NodeAt) bool { return at.Node().Op == "If" }},
		"copy":                  {Functions: []string{"deep", "absent"}},
		"pair< x check y dead?": {Fetches: []string{"y"}, Feeds: []string{"pair:1"}, Skips: func(_ graph.NodeAt, c graph.Call) bool { return c.Function == "yes" }},
		"spare copy":            {Nodes: []graph.NodeAt{{Body: g.BodyNamed("yes"), Index: 2}}},
	} {
		reach, err := g.Reach(t.Context(), run)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for at := range reach.Nodes(graph.Fed) {
			got = append(got, at.Node().Name+map[graph.Need]string{graph.Fed: "<", graph.MayRun: "?"}[reach.Of(at)])
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("reached %q, want %q", got, want)
		}
	}
}
