package values

import (
	"slices"

	"github.com/tfloupe/tfloupe/core/tensor"
)

// none stands for an axis that a tensor of low rank does not have.
const none = -1

// A point is a cell of the grid, or a number of rows and columns.
type point struct{ row, column int64 }

// A plane lays two axes of a slice out as rows and columns, and holds the others at one index.
// A lone axis is wrapped into rows, as a text is.
type plane struct {
	slice        tensor.Slice
	down, across int
	held         []int64 // for each axis, a position in its range
	wrap         int64   // columns, when only across is set
}

// freeAxes lists the axes that the slice does not fix.
func freeAxes(slice tensor.Slice) (axes []int) {
	for axis, r := range slice {
		if !r.Single {
			axes = append(axes, axis)
		}
	}
	return axes
}

// newPlane shows the last two axes that have more than one index, the longer one across.
func newPlane(slice tensor.Slice) plane {
	p := plane{slice: slice, down: none, across: none, held: make([]int64, len(slice)), wrap: 1}
	axes := freeAxes(slice)
	if long := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return slice[axis].Count == 1 }); len(long) > 0 {
		axes = long
	}
	if len(axes) > 0 {
		p.across = axes[len(axes)-1]
	}
	if len(axes) > 1 {
		if p.down = axes[len(axes)-2]; slice[p.down].Count > slice[p.across].Count {
			p.down, p.across = p.across, p.down
		}
	}
	return p
}

func (p *plane) isWrapped() bool { return p.down == none }

// length is how many indices an axis of the plane has.
func (p *plane) length(axis int) int64 {
	if axis == none {
		return 1
	}
	return p.slice[axis].Count
}

func (p *plane) size() point {
	if count := p.length(p.across); p.isWrapped() {
		return point{(count-1)/p.wrap + 1, min(count, p.wrap)}
	}
	return point{p.length(p.down), p.length(p.across)}
}

// unwrap turns a cell into positions along down and across. Past the end of a wrapped axis it is not ok.
func (p *plane) unwrap(cell point) (along point, ok bool) {
	if p.isWrapped() {
		cell = point{0, cell.row*p.wrap + cell.column}
	}
	return cell, cell.column < p.length(p.across)
}

func (p *plane) cellAt(along point) point {
	if p.isWrapped() {
		return point{along.column / p.wrap, along.column % p.wrap}
	}
	return along
}

// index is that of an element in the whole tensor.
func (p *plane) index(along point) []int64 {
	return p.cut(along, point{1, 1}, point{1, 1}).Index(0)
}

// cut is the slice of count positions along down and across, step apart.
func (p *plane) cut(first, count, step point) tensor.Slice {
	cut := make(tensor.Slice, len(p.slice))
	for axis, r := range p.slice {
		switch axis {
		case p.down:
			cut[axis] = tensor.Range{Start: r.At(first.row), Count: count.row, Step: r.Step * step.row}
		case p.across:
			cut[axis] = tensor.Range{Start: r.At(first.column), Count: count.column, Step: r.Step * step.column}
		default:
			cut[axis] = tensor.Range{Start: r.At(p.held[axis]), Count: 1, Step: 1}
		}
	}
	return cut
}

// covered gives the positions along down and across of a window of cells.
func (p *plane) covered(corner, cells point) (first, count point) {
	if !p.isWrapped() {
		return corner, cells
	}
	first, _ = p.unwrap(corner)
	return first, point{1, min(cells.row*p.wrap, p.length(p.across)-first.column)}
}

// positionIn finds an element of the whole tensor among those of a slice, in row-major order.
func positionIn(slice tensor.Slice, index []int64) (position int64, found bool) {
	if len(slice) != len(index) {
		return 0, false
	}
	for axis, r := range slice {
		offset := index[axis] - r.Start
		if at := offset / r.Step; offset%r.Step != 0 || at < 0 || at >= r.Count {
			return 0, false
		}
		position = position*r.Count + offset/r.Step
	}
	return position, true
}
