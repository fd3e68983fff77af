package picture

import "slices"

// A Direction is the way that an arrow key leads.
type Direction uint8

// The directions.
const (
	Up Direction = iota
	Down
	Left
	Right
)

// Start is the box at which reading begins: the topmost input, or else the topmost box.
func (p *Picture) Start() int {
	if input := slices.IndexFunc(p.Boxes, func(b Box) bool { return b.Kind == Input }); input != None {
		return input
	}
	return min(0, len(p.Boxes)-1)
}

// Step is the box that an arrow key leads to from box, or None. Up and down follow the shortest
// edge. Left and right visit the boxes of the same scope in reading order, so they reach them all.
func (p *Picture) Step(box int, direction Direction) int {
	if direction == Left || direction == Right {
		return p.sibling(box, direction)
	}
	if p.Boxes[box].Kind == Open && direction == Down {
		return box + 1
	}
	from, best, least := &p.Boxes[box], None, 0
	for _, other := range p.Neighbors(box, direction) {
		to := &p.Boxes[other]
		distance := 4*abs(to.Y-from.Y) + abs(to.X+to.Width/2-from.X-from.Width/2)
		if best == None || distance < least {
			best, least = other, distance
		}
	}
	if best == None && direction == Up {
		return from.Parent
	}
	return best
}

// Neighbors lists the boxes outside box that feed it (Up) or that it feeds (Down).
func (p *Picture) Neighbors(box int, direction Direction) []int {
	var found []int
	for _, e := range p.Edges {
		near, far := e.From, e.To
		if direction == Up {
			near, far = far, near
		}
		if p.within(near, box) && !p.within(far, box) {
			found = append(found, far)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (p *Picture) within(box, scope int) bool {
	for box > scope {
		box = p.Boxes[box].Parent
	}
	return box == scope
}

// sibling relies on the boxes of a scope being in reading order. Past the last comes the scope's
// own next sibling, and before the first the scope.
func (p *Picture) sibling(box int, direction Direction) int {
	parent := p.Boxes[box].Parent
	if direction == Left {
		for i := box - 1; i > parent; i-- {
			if p.Boxes[i].Parent == parent {
				return i
			}
		}
		return parent
	}
	for i := box + 1; i < len(p.Boxes); i++ {
		if !p.within(i, box) {
			return i
		}
	}
	return None
}

// Handle is the heading of an open scope, which At gives in place of a chip.
const Handle = -2

// At finds what lies under a point: the innermost box, and the chip on it. Either may be None.
func (p *Picture) At(x, y int) (box, chip int) {
	point := Rect{x, y, 0, 0}
	for i := len(p.Boxes) - 1; i >= 0; i-- {
		switch b := &p.Boxes[i]; {
		case !b.Contains(point):
		case b.Kind == Open && y < b.Y+RowHeight:
			return i, Handle
		default:
			return i, slices.IndexFunc(b.Chips, func(c Chip) bool { return b.chipRect(c).Contains(point) })
		}
	}
	return None, None
}

func (b *Box) chipRect(c Chip) Rect { return Rect{b.X + c.X, b.Y + c.Y, c.Width, ChipHeight} }

// Heading is the part of the box that holds its title: for an open scope, the top left.
func (b *Box) Heading() Rect {
	if b.Kind != Open {
		return b.Rect
	}
	return Rect{b.X, b.Y, ScopeIndent + NameFont.Width(b.Title) + Padding, RowHeight}
}
