package layout

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// graphOf makes boxes of various widths, with a net from each that has targets.
func graphOf(boxes int, targets func(box int) []int) Graph {
	var g Graph
	for i := range boxes {
		box := Box{Width: 100 + i%5*20, Height: 28, Footer: 16}
		g.Boxes = append(g.Boxes, box)
		net := Net{From: End{i, box.Width / 2}}
		for _, to := range targets(i) {
			if to < boxes {
				net.To = append(net.To, End{to, Anywhere})
			}
		}
		if len(net.To) > 0 {
			g.Nets = append(g.Nets, net)
		}
	}
	return g
}

func listed(targets ...[]int) Graph {
	return graphOf(len(targets), func(box int) []int { return targets[box] })
}

func mustPlace(t rapid.TB, g Graph) *Drawing {
	d, err := Place(context.Background(), g)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func randomGraph(t *rapid.T) Graph {
	var g Graph
	for range rapid.IntRange(0, 30).Draw(t, "boxes") {
		size := rapid.IntRange(20, 300)
		g.Boxes = append(g.Boxes, Box{size.Draw(t, "w"), size.Draw(t, "h"), size.Draw(t, "overhang") - 20, 16})
	}
	end := func(lowestX int) End {
		box := rapid.IntRange(Outside, len(g.Boxes)-1).Draw(t, "box")
		if box == Outside {
			return End{Box: Outside}
		}
		return End{box, max(rapid.IntRange(lowestX, g.Boxes[box].Width).Draw(t, "x"), Anywhere)}
	}
	for range rapid.IntRange(0, 50).Draw(t, "nets") {
		net := Net{From: end(0), Weak: rapid.Bool().Draw(t, "weak"), Back: rapid.IntRange(0, 9).Draw(t, "back") == 9}
		for range rapid.IntRange(1, 3).Draw(t, "targets") {
			net.To = append(net.To, end(-600))
		}
		g.Nets = append(g.Nets, net)
	}
	return g
}

func checkDrawing(t rapid.TB, g Graph, d *Drawing) {
	hits := func(a, b Point, box int) bool {
		at, size := d.Boxes[box], g.Boxes[box]
		return max(a.X, b.X) > at.X && min(a.X, b.X) < at.X+size.Width && max(a.Y, b.Y) > at.Y && min(a.Y, b.Y) < at.Y+size.Height
	}
	inside := func(p Point) bool { return p.X >= 0 && p.Y >= 0 && p.X <= d.Size.X && p.Y <= d.Size.Y }
	for i, at := range d.Boxes {
		far := Point{at.X + g.Boxes[i].Width + g.Boxes[i].Overhang, at.Y + g.Boxes[i].Height + g.Boxes[i].Footer}
		if !inside(at) || !inside(far) {
			t.Fatalf("box %d lies outside the drawing", i)
		}
		for j := range d.Boxes {
			if i != j && hits(at, far, j) {
				t.Fatalf("boxes %d and %d overlap", i, j)
			}
		}
	}
	for n, net := range g.Nets {
		for k, to := range net.To {
			points := d.Wires[n][k]
			checkEnds(t, g, d, net.From, to, points[0], points[len(points)-1])
			for i, b := range points[1:] {
				a := points[i]
				if (a.X == b.X) == (a.Y == b.Y) || !inside(b) {
					t.Fatalf("net %d has the piece %v to %v", n, a, b)
				}
				for box := range g.Boxes {
					if hits(a, b, box) {
						t.Fatalf("net %d crosses box %d", n, box)
					}
				}
			}
		}
	}
}

func checkEnds(t rapid.TB, g Graph, d *Drawing, from, to End, first, last Point) {
	start, end := Point{first.X, 0}, Point{last.X, d.Size.Y}
	if from.Box != Outside {
		start = Point{d.Boxes[from.Box].X + from.X, d.Boxes[from.Box].Y + g.Boxes[from.Box].Height}
	}
	if to.Box != Outside {
		at := d.Boxes[to.Box]
		end = Point{at.X + to.X, at.Y}
		if to.X == Anywhere {
			end.X = min(max(last.X, at.X), at.X+g.Boxes[to.Box].Width)
		}
	}
	if first != start || last != end {
		t.Fatalf("a wire runs from %v to %v, want %v to %v", first, last, start, end)
	}
}

func TestRandomGraphsAreDrawnCleanlyAndAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := randomGraph(t)
		d := mustPlace(t, g)
		checkDrawing(t, g, d)
		if diff := cmp.Diff(d, mustPlace(t, g)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTrunksInTheGutterAvoidBoxes(t *testing.T) {
	g := shapes["nested skips"](600)
	checkDrawing(t, g, mustPlace(t, g))
}

func TestMainPathIsStraight(t *testing.T) {
	g := shapes["residual"](400)
	for n, wires := range mustPlace(t, g).Wires {
		if len(wires[0]) != 2 {
			t.Fatalf("the wire from box %d to the next bends: %v", n, wires[0])
		}
	}
}

func TestSideInputSitsJustAboveItsReader(t *testing.T) {
	d := mustPlace(t, listed([]int{1}, []int{2}, []int{3}, nil, []int{3}))
	if d.Boxes[4].Y != d.Boxes[2].Y {
		t.Errorf("boxes at %v", d.Boxes)
	}
}

func TestShuffledTreeHasNoCrossings(t *testing.T) {
	const boxes = 15
	boxAt := rand.New(rand.NewPCG(1, 2)).Perm(boxes)
	targets := make([][]int, boxes)
	for i := 1; i < boxes; i++ {
		targets[boxAt[i]] = []int{boxAt[(i-1)/2]}
	}
	d := mustPlace(t, listed(targets...))
	for i := 1; i < boxes; i++ {
		for j := 1; j < boxes; j++ {
			a, b := d.Boxes[boxAt[i]], d.Boxes[boxAt[j]]
			if a.Y == b.Y && a.X < b.X && d.Boxes[targets[boxAt[i]][0]].X > d.Boxes[targets[boxAt[j]][0]].X {
				t.Errorf("the wires from %v and %v cross", a, b)
			}
		}
	}
}

func TestBackNetIsTheOneThatPointsUp(t *testing.T) {
	g := listed([]int{1}, []int{2}, []int{0})
	g.Nets[0].Back = true
	if at := mustPlace(t, g).Boxes; at[1].Y >= at[2].Y || at[2].Y >= at[0].Y {
		t.Errorf("boxes at %v", at)
	}
}

func TestLooseBoxesWrap(t *testing.T) {
	if size := mustPlace(t, shapes["fan-in"](200)).Size; size.X > 3*size.Y {
		t.Errorf("the drawing measures %v", size)
	}
}

func TestSeparateChainsStandInBands(t *testing.T) {
	g := graphOf(200, func(i int) []int { return []int{i + 1}[:min((i+1)%5, 1)] })
	d := mustPlace(t, g)
	if checkDrawing(t, g, d); d.Size.X > 2*d.Size.Y {
		t.Errorf("the drawing measures %v", d.Size)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Place(ctx, shapes["chain"](10)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSkylineStacksOnWhatItOverlaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		heights := make([]int, rapid.IntRange(1, 40).Draw(t, "width"))
		s := newSkyline(len(heights))
		for range 30 {
			first := rapid.IntRange(0, len(heights)-1).Draw(t, "first")
			end := rapid.IntRange(first+1, len(heights)).Draw(t, "end")
			want := 0
			for _, height := range heights[first:end] {
				want = max(want, height)
			}
			for i := first; i < end; i++ {
				heights[i] = want + 1
			}
			if got := s.stack(first, end); got != want {
				t.Fatalf("got %d, want %d", got, want)
			}
		}
	})
}

var shapes = map[string]func(n int) Graph{
	"chain": func(n int) Graph { return graphOf(n, func(i int) []int { return []int{i + 1} }) },
	"residual": func(n int) Graph {
		return graphOf(n, func(i int) []int { return []int{i + 1, i + 6}[:1+max(1-i%7, 0)] })
	},
	"nested skips": func(n int) Graph {
		return graphOf(n, func(i int) []int { return []int{i + 1, max(n-1-i, i+2)} })
	},
	"fan-in": func(n int) Graph { return graphOf(n, func(i int) []int { return []int{max(n-1, i+1)} }) },
	"fan-out": func(n int) Graph {
		g := graphOf(n, func(i int) []int { return []int{i + 1} })
		for i := 2; i < n; i++ {
			g.Nets[0].To = append(g.Nets[0].To, End{i, Anywhere})
		}
		return g
	},
	"tangle": func(n int) Graph {
		r := rand.New(rand.NewPCG(1, 2))
		return graphOf(n, func(i int) []int { return []int{i + 1 + r.IntN(20), i + 1 + r.IntN(60)} })
	},
}

func BenchmarkPlace(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{400, 2_000, 20_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				g := shape(n)
				for b.Loop() {
					mustPlace(b, g)
				}
			})
		}
	}
}
