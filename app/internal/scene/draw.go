package scene

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfloupe/tfloupe/app/internal/layout"
	"github.com/tfloupe/tfloupe/app/internal/picture"
)

// A View says which scopes are open and what is lit.
type View struct {
	Open   []int
	Hits   []Hit
	Traced []bool       // by node, or nil
	Marks  map[int]Mark // by node
}

// A Mark says how a node differs from the model that it is compared with.
type Mark struct {
	Change picture.Change
	Text   string
}

// A shown item has a box in the picture being drawn.
type shown struct {
	box     picture.Box // its place is relative to its parent's contents until the end
	parent  *shown
	depth   int
	place   int // among its parent's children
	index   int // in the picture
	signals []*signal
	inside  *level // if it is open
}

// A drawing is a picture in the making.
type drawing struct {
	*Scene
	boxOf []*shown // the box that is or hides each node
	open  []*shown // each after the scope around it
	wires []*wire
}

// Draw lays out the open scopes. Those whose contents have not changed keep their last layout.
func (s *Scene) Draw(ctx context.Context, v View) (*picture.Picture, error) {
	d := &drawing{Scene: s, boxOf: make([]*shown, len(s.graph.Nodes))}
	d.showScopes(v.Open)
	d.gatherWires(v.Traced)
	for _, scope := range slices.Backward(d.open) {
		if err := d.layOut(ctx, scope); err != nil {
			return nil, err
		}
	}
	d.light(v)
	d.mark(v.Marks)
	return d.finish(), nil
}

func (d *drawing) showScopes(open []int) {
	isOpen := map[int]bool{}
	for _, item := range open {
		isOpen[item] = true
	}
	d.open = []*shown{{box: picture.Box{ID: d.root()}, index: picture.None, inside: newLevel()}}
	for i := 0; i < len(d.open); i++ {
		parent := d.open[i]
		for place, item := range d.scope(parent.box.ID).children {
			child := &shown{parent: parent, depth: parent.depth + 1, place: place}
			parent.inside.children = append(parent.inside.children, child)
			if d.isNode(item) {
				child.box = d.nodeBox(item)
			} else {
				child.box = d.scopeBox(item, isOpen[item])
			}
			if child.box.Kind == picture.Open {
				child.inside, d.open = newLevel(), append(d.open, child)
				continue
			}
			for _, node := range d.NodesOf(item) {
				d.boxOf[node] = child
			}
		}
	}
}

func (d *drawing) light(v View) {
	for _, hit := range v.Hits {
		b := &d.boxOf[hit.Node].box
		switch {
		case hit.Chip != picture.None && b.Kind == picture.Op:
			b.Chips[min(hit.Chip, len(b.Chips)-1)].Hit = true
		case hit.Chip != picture.None && len(b.Chips) > 0 && d.graph.Nodes[hit.Node].Chips[hit.Chip].Kind == picture.Weight:
			b.Chips[0].Hit = true
		default:
			b.Hit = true
		}
	}
	for node, traced := range v.Traced {
		if traced {
			d.boxOf[node].box.Traced = true
		}
	}
}

// mark gives a closed scope the mark that its marked nodes share. It is added only if all of it is.
func (d *drawing) mark(marks map[int]Mark) {
	added := map[*picture.Box]int{}
	for node, mark := range marks {
		b := &d.boxOf[node].box
		if b.Change != picture.Unchanged && b.Figure != mark.Text {
			mark = Mark{picture.Changed, "Several changes"}
		}
		if b.Change, b.Figure = mark.Change, mark.Text; mark.Change == picture.Added {
			added[b]++
		}
	}
	for b, count := range added {
		if b.Change == picture.Added && count < len(d.NodesOf(b.ID)) {
			b.Figure = "Ops added"
		}
	}
}

// finish moves every box and wire to its place in the whole, with each scope's boxes in reading order.
func (d *drawing) finish() *picture.Picture {
	root := d.open[0]
	p := &picture.Picture{Width: root.inside.drawing.Size.X, Height: root.inside.drawing.Size.Y}
	var add func(scope *shown)
	add = func(scope *shown) {
		l := scope.inside
		l.origin.X += scope.box.X
		l.origin.Y += scope.box.Y
		for i, child := range l.children {
			child.box.X, child.box.Y = l.origin.X+l.drawing.Boxes[i].X, l.origin.Y+l.drawing.Boxes[i].Y
		}
		slices.SortFunc(l.children, func(a, b *shown) int { return cmp.Or(a.box.Y-b.box.Y, a.box.X-b.box.X) })
		for _, child := range l.children {
			child.index, child.box.Parent = len(p.Boxes), scope.index
			p.Boxes = append(p.Boxes, child.box)
			if child.inside != nil {
				add(child)
			}
		}
	}
	add(root)
	p.Edges = make([]picture.Edge, len(d.wires))
	for i, w := range d.wires {
		p.Edges[i] = picture.Edge{From: w.signal.from.index, To: w.to.index, Control: w.signal.control, Traced: w.traced}
		for _, h := range w.hops {
			for _, point := range h.level.drawing.Wires[h.net][h.target] {
				p.Edges[i].Points = extend(p.Edges[i].Points, layout.Point{X: point.X + h.level.origin.X, Y: point.Y + h.level.origin.Y})
			}
		}
	}
	return p
}

// extend adds a point to a path. Where the path goes straight on, its last point moves instead.
func extend(path []int, p layout.Point) []int {
	if n := len(path); n >= 4 && path[n-4] == p.X && path[n-2] == p.X {
		path[n-1] = p.Y
		return path
	}
	return append(path, p.X, p.Y)
}
