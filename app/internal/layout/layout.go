// Package layout places the boxes of one scope in rows, top to bottom, and joins them with
// right-angled wires that go around boxes.
//
// The steps are those of a layered drawing: rank.go gives each box a row, trunk.go gives each long
// wire one straight column, order.go reduces crossings, place.go finds x, and route.go finds y and
// the wires' corners. The same input always gives the same result.
package layout

import (
	"context"

	"github.com/tfloupe/tfloupe/core/progress"
)

// A Point is a place in the drawing, in pixels; y grows downwards.
type Point struct{ X, Y int }

// A Box is something to place. Wires enter its top and leave its bottom.
type Box struct {
	Width, Height int
	// Overhang and Footer are kept free to its right and below it, for the labels of its outputs.
	Overhang, Footer int
}

// An End is where a wire meets a box.
type End struct {
	Box int // an index into Graph.Boxes, or Outside
	X   int // from the box's left side; a target may say Anywhere
}

const (
	// Outside is the top of the drawing for a source, and its bottom for a target.
	Outside = -1
	// Anywhere lets the layout choose where a wire enters its box.
	Anywhere = -1
)

// A Net is one output and all that reads it. Its wires share their way as far as they can.
type Net struct {
	From  End
	To    []End
	Weak  bool // a control dependency, which gives way to data
	Minor bool // data that is on no main path, such as a shape
	Back  bool // known to close a loop, so it is the one to point upwards
}

// A Graph is the input of Place. Where nothing else decides, earlier boxes go further up and left.
type Graph struct {
	Boxes []Box
	Nets  []Net
}

// A Drawing is a placed Graph. It spans from the origin to Size.
type Drawing struct {
	Size  Point
	Boxes []Point     // top left corners
	Wires [][][]Point // the ends and corners of the wire to each target of each net
}

// An item is a box or a trunk: something with one x, in the rows from top to bottom.
type item struct {
	top, bottom int
	left, right int  // how far it reaches from x
	inGutter    bool // a trunk beside the drawing, which takes no place in the rows
	x           int
}

// A plan is a layout in progress.
type plan struct {
	Graph
	items    []item // the boxes, then the trunks
	rowCount int    // the first and last row hold only trunks from and to Outside
	wires    []wire
	links    []link
	rows     [][]int // the items of each row, from left to right
	meter    *progress.Meter
}

// Place lays out g. It fails only when ctx is cancelled.
func Place(ctx context.Context, g Graph) (*Drawing, error) {
	p := &plan{Graph: g, meter: progress.Start(ctx, "Laying out the graph", 0)}
	for _, step := range []func() error{p.rank, p.addTrunks, p.order, p.place} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p.route(), nil
}

func (p *plan) isBox(item int) bool { return item < len(p.Boxes) }

// adjacency lists, for each vertex, the indices of the arcs that touch it, in one allocation.
type adjacency struct{ start, arcs []int32 }

// newAdjacency files each of count arcs under the vertex that vertexOf gives for it.
func newAdjacency(vertices, count int, vertexOf func(arc int) int) adjacency {
	a := adjacency{start: make([]int32, vertices+2), arcs: make([]int32, count)}
	for arc := range count {
		a.start[vertexOf(arc)+2]++
	}
	for v := 2; v < len(a.start); v++ {
		a.start[v] += a.start[v-1]
	}
	for arc := range count {
		next := &a.start[vertexOf(arc)+1]
		a.arcs[*next] = int32(arc)
		*next++
	}
	return a
}

func (a adjacency) of(vertex int) []int32 { return a.arcs[a.start[vertex]:a.start[vertex+1]] }
