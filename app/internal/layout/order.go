package layout

import (
	"cmp"
	"slices"
)

// The two sides of a cell.
const (
	up = iota
	down
)

// A cell is an item's place in one row.
type cell struct {
	item     int
	place    int    // in its row, from the left
	same     [2]int // the cell of the same trunk on each side, or -1
	beside   int    // the cell that an upward trunk turns to in this row, or -1
	priority float64
}

// A strand joins a cell to one in the next row.
type strand struct {
	cells [2]int // the upper and the lower
	shift [2]int // where it meets each, in parts of a place
}

// partsPerPlace is how finely the ports of one box are told apart.
const partsPerPlace = 64

// An ordering is the rows while their crossings are being reduced.
type ordering struct {
	cells   []cell
	rows    [][]int
	strands []strand
	toward  [2]adjacency // each cell's strands on each side
	ends    []int        // scratch
}

// order sorts the rows by sweeping up and down, and keeps the order with the fewest crossings.
// Trunks never change places with one another from row to row, so each can be straight.
func (p *plan) order() error {
	const maxSweeps, patience = 16, 4
	o := p.newOrdering()
	fewest, stale := -1, 0
	for sweep := 0; sweep < maxSweeps && stale < patience && fewest != 0; sweep++ {
		o.sweep(1 - sweep%2)
		o.swapNeighbors()
		stale++
		if count := o.crossings(); fewest < 0 || count < fewest {
			fewest, stale, p.rows = count, 0, o.items()
		}
		if err := p.meter.Add(1); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) newOrdering() *ordering {
	o := &ordering{rows: make([][]int, p.rowCount)}
	first := make([]int, len(p.items))
	for i, it := range p.items {
		first[i] = len(o.cells)
		for row := it.top; row <= it.bottom && !it.inGutter; row++ {
			c := len(o.cells)
			o.cells = append(o.cells, cell{item: i, place: len(o.rows[row]), same: [2]int{-1, -1}, beside: -1})
			o.rows[row] = append(o.rows[row], c)
			if row > it.top {
				o.cells[c].same[up], o.cells[c-1].same[down] = c-1, c
				o.strands = append(o.strands, strand{cells: [2]int{c - 1, c}})
			}
		}
	}
	cellAt := func(item, row int) int { return first[item] + row - p.items[item].top }
	shift := func(item, x int) int { return x * (partsPerPlace - 2) / (2*p.items[item].left + 1) }
	for _, l := range p.links {
		switch {
		case !l.uTurn:
			cells := [2]int{cellAt(l.a, l.channel), cellAt(l.b, l.channel+1)}
			o.strands = append(o.strands, strand{cells, [2]int{shift(l.a, l.aX), shift(l.b, l.bX)}})
		case p.isBox(l.a):
			o.cells[cellAt(l.b, l.channel)].beside = first[l.a]
		default:
			o.cells[cellAt(l.a, l.channel+1)].beside = first[l.b]
		}
	}
	for side := range o.toward {
		o.toward[side] = newAdjacency(len(o.cells), len(o.strands), func(s int) int { return o.strands[s].cells[1-side] })
	}
	return o
}

// endOf is where a strand ends on one side.
func (o *ordering) endOf(strand int32, side int) int {
	s := &o.strands[strand]
	return o.cells[s.cells[side]].place*partsPerPlace + s.shift[side]
}

// sweep sorts each row in turn by its neighbours on one side.
func (o *ordering) sweep(side int) {
	for r := range o.rows {
		row := o.rows[r]
		if side == down {
			row = o.rows[len(o.rows)-1-r]
		}
		if len(row) < 2 {
			continue
		}
		o.prioritize(row, side)
		slices.SortStableFunc(row, func(a, b int) int { return cmp.Compare(o.cells[a].priority, o.cells[b].priority) })
		for place, c := range row {
			o.cells[c].place = place
		}
	}
}

// prioritize puts each cell at the mean of its neighbours. One with none follows the cell to its left.
func (o *ordering) prioritize(row []int, side int) {
	priority := float64(-partsPerPlace)
	for _, c := range row {
		if same := o.cells[c].same[side]; same >= 0 {
			priority = float64(o.cells[same].place * partsPerPlace)
		} else if strands := o.toward[side].of(c); len(strands) > 0 {
			sum := 0
			for _, s := range strands {
				sum += o.endOf(s, side)
			}
			priority = float64(sum) / float64(len(strands))
		}
		o.cells[c].priority = priority
	}
	for _, c := range row {
		if c := &o.cells[c]; c.beside >= 0 && c.same[side] < 0 {
			c.priority = o.cells[c.beside].priority
		}
	}
}

// swapNeighbors exchanges neighbours in a row wherever that removes crossings.
func (o *ordering) swapNeighbors() {
	const maxPasses = 4
	for pass, changed := 0, true; changed && pass < maxPasses; pass++ {
		changed = false
		for _, row := range o.rows {
			for i := 1; i < len(row); i++ {
				a, b := &o.cells[row[i-1]], &o.cells[row[i]]
				together := min(a.same[up], b.same[up]) >= 0 || min(a.same[down], b.same[down]) >= 0
				if !together && o.gain(row[i-1], row[i]) > 0 {
					a.place, b.place, row[i-1], row[i], changed = i, i-1, row[i], row[i-1], true
				}
			}
		}
	}
}

// gain is how many crossings go when cell a changes places with its right neighbour b.
func (o *ordering) gain(a, b int) (gain int) {
	const maxPairs = 256
	for side, toward := range o.toward {
		if len(toward.of(a))*len(toward.of(b)) > maxPairs {
			return 0
		}
		for _, s := range toward.of(a) {
			for _, t := range toward.of(b) {
				gain += cmp.Compare(o.endOf(s, side), o.endOf(t, side))
			}
		}
	}
	return gain
}

// crossings counts the pairs of strands that cross, with a Fenwick tree for each row.
func (o *ordering) crossings() (count int) {
	for r, row := range o.rows[:len(o.rows)-1] {
		o.ends = append(o.ends[:0], make([]int, len(o.rows[r+1])+1)...)
		fromRight := func(s int32) int { return len(o.rows[r+1]) - o.cells[o.strands[s].cells[down]].place }
		for _, c := range row {
			for _, s := range o.toward[down].of(c) {
				for i := fromRight(s) - 1; i > 0; i -= i & -i {
					count += o.ends[i]
				}
			}
			for _, s := range o.toward[down].of(c) {
				for i := fromRight(s); i < len(o.ends); i += i & -i {
					o.ends[i]++
				}
			}
		}
	}
	return count
}

func (o *ordering) items() [][]int {
	rows, all := make([][]int, len(o.rows)), make([]int, 0, len(o.cells))
	for r, row := range o.rows {
		for _, c := range row {
			all = append(all, o.cells[c].item)
		}
		rows[r] = all[len(all)-len(row):]
	}
	return rows
}
