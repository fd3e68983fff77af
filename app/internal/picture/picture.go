// Package picture is a laid-out graph as the page holds it: small, flat and ready to draw.
// It knows how to walk one, look at part of it and write it as SVG. Package scene makes it.
package picture

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/ops"
)

// A Picture holds the boxes of a graph's open scopes, and the edges between them.
type Picture struct {
	Width, Height int
	Boxes         []Box // each open scope comes before its contents
	Edges         []Edge
}

// A Kind says how a box is drawn.
type Kind uint8

// The kinds of box.
const (
	Op Kind = iota
	Input
	Output
	Closed // a scope or section
	Open
)

// None stands for no box.
const None = -1

// A Box is a node, or a scope of nodes.
type Box struct {
	Rect
	ID       int // the same in every picture of one graph; for a node, its index
	Parent   int // the index of the open scope around it, or None
	Kind     Kind
	Name     string // in full
	Title    string
	Note     string
	Category ops.Category
	Chips    []Chip
	Labels   []Label
	Hit      bool // it is, or hides, something that was searched for
	Traced   bool
	Shade    uint8  // in a shaded picture, from 1 for none of the measure up to FullShade
	Figure   string // that measure, written above it; or else its Change, in words
	Change   Change
}

// A Change says how a box differs from the model that it is compared with.
type Change uint8

// The changes. What was removed is marked on the box that came after it.
const (
	Unchanged Change = iota
	Added
	Removed
	Changed
)

// FullShade is the Shade of the box that has the most.
const FullShade = 100

// IsScope says whether the box can be opened or closed.
func (b *Box) IsScope() bool { return b.Kind == Closed || b.Kind == Open }

// A ChipKind says what a chip stands for.
type ChipKind uint8

// The kinds of chip.
const (
	Weight ChipKind = iota
	Constant
	Body    // a function that the node runs
	Missing // an input that names nothing
	Remark
)

// A Chip is a variable, constant or body, shown on the box that uses it.
type Chip struct {
	X, Y, Width int // from the box's top left corner
	Kind        ChipKind
	Text        string
	Hit         bool
}

// A Label is the shape of an output, written below its box.
type Label struct {
	X    int // from the box's left side
	Text string
}

// An Edge runs from the bottom of one box to the top of another, in straight pieces.
type Edge struct {
	From, To int   // indices of boxes
	Points   []int // x and y in turn
	Control  bool
	Traced   bool
}

// A Rect is an area of the picture, in pixels at full size.
type Rect struct{ X, Y, Width, Height int }

// Overlaps says whether r and s share any area.
func (r Rect) Overlaps(s Rect) bool {
	return r.X < s.X+s.Width && s.X < r.X+r.Width && r.Y < s.Y+s.Height && s.Y < r.Y+r.Height
}

// Contains says whether all of s lies in r.
func (r Rect) Contains(s Rect) bool {
	return r.X <= s.X && r.Y <= s.Y && s.X+s.Width <= r.X+r.Width && s.Y+s.Height <= r.Y+r.Height
}

// Grow returns r with a margin on every side.
func (r Rect) Grow(margin int) Rect {
	return Rect{r.X - margin, r.Y - margin, r.Width + 2*margin, r.Height + 2*margin}
}

// Within is the part of r that lies in s. If there is none, it is a line on the border of s.
func (r Rect) Within(s Rect) Rect {
	clip := func(n, first, length int) int { return min(max(n, first), first+length) }
	x, y := clip(r.X, s.X, s.Width), clip(r.Y, s.Y, s.Height)
	return Rect{x, y, clip(r.X+r.Width, s.X, s.Width) - x, clip(r.Y+r.Height, s.Y, s.Height) - y}
}

// Extent is Bounds with a margin, which holds all that is painted.
func (p *Picture) Extent() Rect { return p.Bounds().Grow(screenMargin) }

// Bounds is the area that the picture covers.
func (p *Picture) Bounds() Rect { return Rect{0, 0, p.Width, p.Height} }

// Index finds the box with an ID, or None.
func (p *Picture) Index(id int) int {
	return slices.IndexFunc(p.Boxes, func(b Box) bool { return b.ID == id })
}

// Pieces returns the edge's straight pieces, each as an area without width or without height.
func (e *Edge) Pieces(yield func(Rect) bool) {
	for i := 2; i < len(e.Points); i += 2 {
		x0, y0, x1, y1 := e.Points[i-2], e.Points[i-1], e.Points[i], e.Points[i+1]
		if !yield(Rect{min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)}) {
			return
		}
	}
}

func abs(n int) int { return max(n, -n) }
