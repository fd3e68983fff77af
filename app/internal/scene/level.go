package scene

import (
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/layout"
	"github.com/tfloupe/tfloupe/app/internal/picture"
)

// A level is the inside of an open scope: the job that package layout is given.
type level struct {
	children []*shown
	nets     []levelNet
	netOf    map[*signal]int
	targets  map[levelTarget]int
	drawing  *layout.Drawing
	origin   layout.Point // of the drawing, within the scope's box
}

// A levelNet is a signal's way through one level. A nil end lies outside.
type levelNet struct {
	signal *signal
	from   *shown
	to     []*shown
}

type levelTarget struct {
	net int
	to  *shown
}

// A hop is the part of a wire that lies in one level.
type hop struct {
	level       *level
	net, target int
}

type cachedLayout struct {
	graph   layout.Graph
	drawing *layout.Drawing
}

func newLevel() *level { return &level{netOf: map[*signal]int{}, targets: map[levelTarget]int{}} }

func (l *level) connect(sig *signal, from, to *shown) hop {
	net, known := l.netOf[sig]
	if !known {
		net = len(l.nets)
		l.netOf[sig], l.nets = net, append(l.nets, levelNet{signal: sig, from: from})
	}
	target, known := l.targets[levelTarget{net, to}]
	if !known {
		target = len(l.nets[net].to)
		l.targets[levelTarget{net, to}], l.nets[net].to = target, append(l.nets[net].to, to)
	}
	return hop{l, net, target}
}

// entry is where a signal comes into the level, from the left side of its box.
func (l *level) entry(sig *signal) int { return l.origin.X + l.drawing.Wires[l.netOf[sig]][0][0].X }

// exit is where a signal leaves the level.
func (l *level) exit(sig *signal) int {
	net := l.netOf[sig]
	points := l.drawing.Wires[net][l.targets[levelTarget{net, nil}]]
	return l.origin.X + points[len(points)-1].X
}

// layOut places the contents of a scope whose open children are placed, and sizes its box.
func (d *drawing) layOut(ctx context.Context, scope *shown) error {
	g, cache := scope.inside.graph(), &d.scope(scope.box.ID).lastLayout
	if *cache == nil || !sameGraph((*cache).graph, g) {
		placed, err := layout.Place(ctx, g)
		if err != nil {
			return err
		}
		*cache = &cachedLayout{g, placed}
	}
	if scope.inside.drawing = (*cache).drawing; scope.parent != nil {
		frame(scope)
	}
	return nil
}

func (l *level) graph() layout.Graph {
	g := layout.Graph{Boxes: make([]layout.Box, len(l.children)), Nets: make([]layout.Net, len(l.nets))}
	for i, child := range l.children {
		b := &child.box
		g.Boxes[i] = layout.Box{Width: b.Width, Height: b.Height, Footer: picture.LabelHeight}
		if b.Kind == picture.Open {
			g.Boxes[i].Footer = picture.LabelHeight / 2
		}
		for _, label := range b.Labels {
			g.Boxes[i].Overhang = max(label.X+picture.SmallFont.Width(label.Text)-b.Width, 0)
		}
	}
	for i, net := range l.nets {
		sig := net.signal
		g.Nets[i] = layout.Net{From: net.from.end(sig, sig.x, (*level).exit), Weak: sig.control, Minor: sig.minor, Back: sig.back}
		for _, to := range net.to {
			g.Nets[i].To = append(g.Nets[i].To, to.end(sig, layout.Anywhere, (*level).entry))
		}
	}
	return g
}

// end is where a signal meets s: at x, or at its gate if s is open.
func (s *shown) end(sig *signal, x int, gate func(*level, *signal) int) layout.End {
	switch {
	case s == nil:
		return layout.End{Box: layout.Outside}
	case s.inside != nil:
		x = gate(s.inside, sig)
	}
	return layout.End{Box: s.place, X: x}
}

func sameGraph(a, b layout.Graph) bool {
	return slices.Equal(a.Boxes, b.Boxes) && slices.EqualFunc(a.Nets, b.Nets, func(m, n layout.Net) bool {
		return m.From == n.From && m.Weak == n.Weak && m.Minor == n.Minor && m.Back == n.Back && slices.Equal(m.To, n.To)
	})
}

// frame sizes an open scope around its contents, so that no wire runs through its heading's words.
func frame(scope *shown) {
	const margin = 16
	l, b := scope.inside, &scope.box
	titleEnd := b.Heading().Width
	l.origin = layout.Point{X: margin, Y: picture.RowHeight - 6}
	lastEntry := 0
	for i, net := range l.nets {
		if x := l.drawing.Wires[i][0][0].X; net.from == nil {
			l.origin.X, lastEntry = max(l.origin.X, titleEnd-x), max(lastEntry, x)
		}
	}
	noteStart := max(titleEnd, l.origin.X+lastEntry) + picture.Padding
	b.Width = max(l.origin.X+l.drawing.Size.X+margin, noteStart+picture.NoteFont.Width(b.Note)+picture.Padding)
	b.Height = l.origin.Y + l.drawing.Size.Y - 6
}
