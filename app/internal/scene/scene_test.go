package scene

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfloupe/tfloupe/app/internal/picture"
	"github.com/tfloupe/tfloupe/app/internal/picture/picturetest"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func edgeText(edge int) (string, bool) { return strings.Repeat("[-1, 8]", edge%4), edge%5 == 4 }
func chipText(_, _ int) string         { return "w [2, 600]" }

// chain joins ops of the given names in order. A name may end in ":Op".
func chain(names ...string) Graph {
	g := Graph{EdgeText: edgeText, ChipText: chipText, WeightShape: weightShape, Dialect: graph.TensorFlow}
	for i, name := range names {
		name, op, _ := strings.Cut(name, ":")
		g.Nodes = append(g.Nodes, Node{Name: name, Op: op})
		if i > 0 {
			g.Edges = append(g.Edges, Edge{From: i - 1, To: i})
		}
	}
	return g
}

func numbered(count int, name func(i int) string) Graph {
	names := make([]string, count)
	for i := range names {
		names[i] = name(i)
	}
	return chain(names...)
}

func mustNew(t rapid.TB, g Graph) *Scene {
	s, err := New(context.Background(), g)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustDraw(t rapid.TB, s *Scene, v View) *picture.Picture {
	p, err := s.Draw(context.Background(), v)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func words(p *picture.Picture) []string {
	var lines []string
	for _, b := range p.Boxes {
		line := b.Title + "|" + b.Note
		for _, chip := range b.Chips {
			line += "|" + chip.Text
		}
		lines = append(lines, line)
	}
	return lines
}

func randomGraph(t *rapid.T) Graph {
	g := Graph{EdgeText: edgeText, ChipText: chipText, WeightShape: weightShape, Dialect: graph.TensorFlow}
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a_long_scope_name", ""}), 1, 4)
	for range rapid.IntRange(1, 40).Draw(t, "nodes") {
		g.Nodes = append(g.Nodes, Node{
			Name: strings.Join(parts.Draw(t, "name"), "/"), Op: "Relu",
			Kind:  rapid.SampledFrom([]picture.Kind{picture.Op, picture.Op, picture.Op, picture.Input, picture.Output}).Draw(t, "kind"),
			Chips: slices.Repeat([]Chip{{}}, rapid.IntRange(0, 8).Draw(t, "chips")),
		})
	}
	node := rapid.IntRange(0, len(g.Nodes)-1)
	for range rapid.IntRange(0, 80).Draw(t, "edges") {
		g.Edges = append(g.Edges, Edge{From: node.Draw(t, "from"), Output: rapid.IntRange(Control, 5).Draw(t, "output"), To: node.Draw(t, "to")})
	}
	return g
}

func TestRandomGraphsKeepTheirEdgesAndStayTidy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := randomGraph(t)
		s := mustNew(t, g)
		var v View
		for range 3 {
			v.Open = append(v.Open, s.Reveal(rapid.IntRange(0, len(g.Nodes)-1).Draw(t, "revealed"))...)
			p := mustDraw(t, s, v)
			if err := picturetest.Check(p); err != nil {
				t.Fatal(err)
			}
			checkEdges(t, s, p)
			if diff := cmp.Diff(p, mustDraw(t, mustNew(t, g), v)); diff != "" {
				t.Fatalf("earlier views changed the picture: %s", diff)
			}
		}
	})
}

// checkEdges checks that two boxes are joined exactly when their nodes are.
func checkEdges(t rapid.TB, s *Scene, p *picture.Picture) {
	boxOf := func(item int) int {
		for p.Index(item) == picture.None {
			item = s.parents[item]
		}
		return p.Index(item)
	}
	want, got := map[string]bool{}, map[string]bool{}
	for _, e := range s.graph.Edges {
		from, to := boxOf(e.From), boxOf(e.To)
		if awaited := e.Output == Control && p.Boxes[to].Kind == picture.Output; from != to && !awaited || !p.Boxes[from].IsScope() {
			want[fmt.Sprint(from, to, e.Output == Control)] = true
		}
	}
	for _, e := range p.Edges {
		got[fmt.Sprint(e.From, e.To, e.Control)] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestScopes(t *testing.T) {
	g := chain("m/conv/Conv2D:Conv2D", "m/conv/add:BiasAdd", "m/act/Relu:Relu", "m/a/b/x:Mul", "m/a/b/y:Mul", "m/loop:Neg", "m/loop/z:Neg")
	g.Nodes[0].Chips = []Chip{{Name: "w"}}
	g.Nodes[1].Chips = g.Nodes[0].Chips
	s := mustNew(t, g)
	want := []string{"conv|Conv2D|[30, 40]", "Relu|act", "a|2 nodes", "loop|2 nodes"}
	if diff := cmp.Diff(want, words(mustDraw(t, s, View{}))); diff != "" || s.Outer() != "m" {
		t.Errorf("in %q: %s", s.Outer(), diff)
	}
	want = append([]string{"conv|2 nodes, 1,200 parameters", "Conv2D||w [2, 600]", "BiasAdd|add|w [2, 600]"}, want[1:]...)
	if diff := cmp.Diff(want, words(mustDraw(t, s, View{Open: s.Reveal(0)}))); diff != "" {
		t.Error(diff)
	}
}

func TestLoneScopeStartsOpen(t *testing.T) {
	s := mustNew(t, chain("x", "net/a/1", "net/a/2", "net/b/1", "net/b/2", "y"))
	if got := s.FirstOpen(); len(got) != 1 || s.titles[got[0]] != "net" {
		t.Errorf("got %v", got)
	}
}

func TestAnyNodeOfALargeGraphCanBeRevealed(t *testing.T) {
	for name, g := range map[string]Graph{
		"flat":       numbered(20_000, func(i int) string { return fmt.Sprint("n", i) }),
		"one word":   numbered(5_000, func(i int) string { return fmt.Sprint("w", min(i/10, 9), "_", i) }),
		"deep names": numbered(1_000, func(i int) string { return strings.Repeat("s/", i) + "n" }),
	} {
		s := mustNew(t, g)
		node := len(g.Nodes) * 2 / 3
		p := mustDraw(t, s, View{Open: s.Reveal(node)})
		if p.Index(node) == picture.None || len(p.Boxes) > maxChildren {
			t.Errorf("%s: the node is box %d of %d", name, p.Index(node), len(p.Boxes))
		}
		if err := picturetest.Check(p); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSectionsFollowTheFirstWord(t *testing.T) {
	s := mustNew(t, numbered(600, func(i int) string { return fmt.Sprint("block", i/15, "_layer", i%15) }))
	if got := words(mustDraw(t, s, View{})); len(got) != 40 || got[2] != "block2_…|15 nodes" {
		t.Errorf("got %q", got)
	}
}

func TestSectionsDoNotCutSkipConnections(t *testing.T) {
	g := numbered(1_000, func(i int) string { return fmt.Sprint("n", i) })
	for i := 0; i+7 < len(g.Nodes); i += 7 {
		g.Edges = append(g.Edges, Edge{From: i, To: i + 7})
	}
	p := mustDraw(t, mustNew(t, g), View{})
	if len(p.Edges) != len(p.Boxes)-1 {
		t.Errorf("%d edges join %d sections", len(p.Edges), len(p.Boxes))
	}
}

func TestHitsAndTracesShowOnClosedScopes(t *testing.T) {
	g := chain("a/1", "a/2", "b/1", "b/Kernel_op", "c/1", "c/2")
	g.Nodes[1].Chips = []Chip{{Name: "a/kernel"}}
	s := mustNew(t, g)
	traced, _ := s.Trace(picture.Up, 2)
	p := mustDraw(t, s, View{Hits: s.Find([]string{"nel", "ker"}), Traced: traced})
	a, b, c := p.Boxes[0], p.Boxes[1], p.Boxes[2]
	if a.Hit || !a.Chips[0].Hit || !b.Hit || c.Hit {
		t.Errorf("hits: %+v", p.Boxes)
	}
	if !a.Traced || !b.Traced || c.Traced || !p.Edges[0].Traced || p.Edges[1].Traced {
		t.Errorf("trace: %+v", p)
	}
	if traced, reached := s.Trace(picture.Down, 3); reached != 2 || !slices.Equal(traced, []bool{false, false, false, true, true, true}) {
		t.Errorf("reached %d: %v", reached, traced)
	}
}

func TestArrowKeysReachEveryBox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := mustNew(t, randomGraph(t))
		p := mustDraw(t, s, View{Open: s.Reveal(0)})
		seen := []int{p.Start()}
		for i := 0; i < len(seen); i++ {
			for direction := range picture.Right + 1 {
				if next := p.Step(seen[i], direction); next != picture.None && !slices.Contains(seen, next) {
					seen = append(seen, next)
				}
			}
		}
		if len(seen) != len(p.Boxes) {
			t.Fatalf("reached %d of %d boxes", len(seen), len(p.Boxes))
		}
	})
}

func BenchmarkFirstPicture(b *testing.B) {
	flat := numbered(20_000, func(i int) string { return fmt.Sprint("Add_", i) })
	for i := 20; i < len(flat.Nodes); i += 3 {
		flat.Edges = append(flat.Edges, Edge{From: i - 2 - i%17, To: i})
	}
	for name, g := range map[string]Graph{
		"scopes": numbered(100_000, func(i int) string {
			return fmt.Sprint("model/tower_", i/2500, "/stage_", i/300, "/block_", i/50, "/dense_", i/3, "/op_", i%3)
		}),
		"flat":  flat,
		"chain": numbered(20_000, func(i int) string { return fmt.Sprint("n", i) }),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustDraw(b, mustNew(b, g), View{})
			}
		})
		b.Run(name+"/reveal", func(b *testing.B) {
			s := mustNew(b, g)
			for i := 0; b.Loop(); i += 7919 {
				mustDraw(b, s, View{Open: s.Reveal(i % len(g.Nodes))})
			}
		})
	}
}

func weightShape(int, int) (tensor.Shape, bool) { return tensor.Shape{30, 40}, true }

func TestTheFirstPictureHasMoreThanAFewBoxes(t *testing.T) {
	g := Graph{EdgeText: edgeText, ChipText: chipText, WeightShape: weightShape, Dialect: graph.TensorFlow}
	for _, name := range strings.Fields("net/a/1 net/a/2 net/b/1 net/b/2 net/c/1 net/c/2 head/1 head/2") {
		g.Nodes = append(g.Nodes, Node{Name: name, Op: "MatMul"})
	}
	s, err := New(t.Context(), g)
	if open := s.FirstOpen(); err != nil || !slices.Equal(open, []int{s.ScopeNamed("net")}) {
		t.Errorf("%v start open; %v", open, err)
	}
}
