package layout

import (
	"math"
	"slices"
)

// A wire joins the source of a net to one of its targets.
type wire struct {
	net      int
	from, to End
	upward   bool // it closes a cycle
	main     bool // it lies on a longest path
	trunk    int  // the item that it follows past other rows, or noTrunk
	bundle   int  // wires of one bundle may lie on one another
	entryX   int  // where it meets its target
}

// rank gives each box a row, below its sources and with the shortest wires in all.
func (p *plan) rank() error {
	for n, net := range p.Nets {
		for _, to := range net.To {
			upward := net.Back && net.From.Box != Outside && to.Box != Outside
			p.wires = append(p.wires, wire{net: n, from: net.From, to: to, upward: upward})
		}
	}
	p.markMainPaths(p.breakCycles())

	top, bottom := len(p.Boxes), len(p.Boxes)+1
	springs := make([]spring, 0, len(p.wires)+3*len(p.Boxes)+3)
	springs = append(springs, spring{tail: top, head: bottom, gap: 1, weight: 1})
	for box := range p.Boxes {
		springs = append(springs, spring{tail: top, head: box, gap: 1}, spring{tail: box, head: bottom, gap: 1})
	}
	for _, w := range p.wires {
		if w.upward {
			continue
		}
		sp := spring{tail: w.from.Box, head: w.to.Box, gap: 1, weight: 8}
		if p.Nets[w.net].Weak {
			sp.weight = 1
		}
		if sp.tail == Outside {
			sp.tail, sp.weight = top, 1
		}
		if sp.head == Outside {
			sp.head, sp.weight = bottom, 1
		}
		springs = append(springs, sp)
	}
	ranks, err := relax(len(p.Boxes)+2, springs, p.meter)
	if err != nil {
		return err
	}
	p.stackIslands(ranks[:top])
	p.fillRows(ranks[:top])
	for i := range p.wires {
		// A Back net need not close a loop among these boxes.
		if w := &p.wires[i]; w.upward && p.items[w.to.Box].top > p.items[w.from.Box].top {
			w.upward = false
		}
	}
	return nil
}

func (n *Net) isMajor() bool { return !n.Weak && !n.Minor }

// inner says whether w runs down from one box to another.
func (w *wire) inner() bool { return !w.upward && w.from.Box != Outside && w.to.Box != Outside }

// breakCycles turns upward each wire that a depth-first walk finds to close a cycle.
// It returns the wires that leave each box, and the boxes with every target before its source.
func (p *plan) breakCycles() (leaving adjacency, finished []int) {
	const unseen, entered, left = 0, 1, 2
	leaving = newAdjacency(len(p.Boxes)+1, len(p.wires), func(w int) int { return p.wires[w].from.Box + 1 })
	state, next := make([]uint8, len(p.Boxes)), make([]int, len(p.Boxes))
	var path []int
	for start := range p.Boxes {
		if state[start] == unseen {
			path, state[start] = append(path, start), entered
		}
		for len(path) > 0 {
			box := path[len(path)-1]
			wires := leaving.of(box + 1)
			if next[box] == len(wires) {
				path, state[box], finished = path[:len(path)-1], left, append(finished, box)
				continue
			}
			w := &p.wires[wires[next[box]]]
			next[box]++
			switch {
			case !w.inner():
			case state[w.to.Box] == entered:
				w.upward = true
			case state[w.to.Box] == unseen:
				path, state[w.to.Box] = append(path, w.to.Box), entered
			}
		}
	}
	return leaving, finished
}

// markMainPaths marks the wire by which the longest path of data reaches each box, if it is also
// the start of the longest path from its source. Such wires form paths that never fork.
func (p *plan) markMainPaths(leaving adjacency, finished []int) {
	below, above := make([]int, len(p.Boxes)), make([]int, len(p.Boxes))
	bestOut, bestIn := make([]*wire, len(p.Boxes)), make([]*wire, len(p.Boxes))
	eachWire := func(box int, visit func(*wire)) {
		for _, i := range leaving.of(box + 1) {
			if w := &p.wires[i]; w.inner() && p.Nets[w.net].isMajor() {
				visit(w)
			}
		}
	}
	for _, box := range finished {
		eachWire(box, func(w *wire) {
			if length := below[w.to.Box] + 1; length > below[box] {
				below[box], bestOut[box] = length, w
			}
		})
	}
	// A path that comes from outside is longer than any that starts here, such as at a weight.
	for _, i := range leaving.of(0) {
		if w := p.wires[i]; w.to.Box != Outside && p.Nets[w.net].isMajor() {
			above[w.to.Box] = len(p.Boxes)
		}
	}
	for _, box := range slices.Backward(finished) {
		eachWire(box, func(w *wire) {
			if length := above[box] + 1; length > above[w.to.Box] {
				above[w.to.Box], bestIn[w.to.Box] = length, w
			}
		})
	}
	for _, w := range bestIn {
		if w != nil && bestOut[w.from.Box] == w {
			w.main = true
		}
	}
}

// fillRows turns ranks into rows. A rank of many boxes, such as a model's variables,
// would be a ribbon many screens wide, so it wraps.
func (p *plan) fillRows(ranks []int) {
	fed, feeds := make([]bool, len(ranks)), make([]bool, len(ranks))
	for _, w := range p.wires {
		if w.inner() {
			feeds[w.from.Box], fed[w.to.Box] = true, true
		}
	}
	rankCount := slices.Max(append(ranks, 0)) + 1
	byRank := newAdjacency(rankCount+1, len(ranks), func(box int) int { return ranks[box] })
	p.items = make([]item, len(ranks))
	p.rowCount = 1
	for rank := range rankCount {
		var sources, middle, sinks []int
		for _, box := range byRank.of(rank) {
			switch {
			case !fed[box]:
				sources = append(sources, int(box))
			case !feeds[box]:
				sinks = append(sinks, int(box))
			default:
				middle = append(middle, int(box))
			}
		}
		// Boxes that head parallel chains stay level, as the rest of those chains must.
		before, after := len(byRank.of(max(rank-1, 0))), len(byRank.of(rank+1))
		sources = p.wrap(sources, after)
		middle = p.wrap(middle, before+after)
		if isMany(sinks, before) {
			p.addRow(slices.Concat(sources, middle))
			sources, middle, sinks = nil, nil, p.wrap(sinks, before)
		}
		p.addRow(slices.Concat(sources, middle, sinks))
	}
	p.rowCount++
}

// isMany says whether boxes are far more than those in the ranks that they are joined to.
func isMany(boxes []int, neighbors int) bool { return len(boxes) > max(8, 2*neighbors) }

// wrap puts many boxes in rows that fill about the shape of a screen, and returns those of the last.
func (p *plan) wrap(boxes []int, neighbors int) (rest []int) {
	if isMany(boxes, neighbors) {
		for width := max(4, int(math.Sqrt(float64(len(boxes))/2))); len(boxes) > width; boxes = boxes[width:] {
			p.addRow(boxes[:width])
		}
	}
	return boxes
}

func (p *plan) addRow(boxes []int) {
	for _, box := range boxes {
		b := p.Boxes[box]
		p.items[box] = item{top: p.rowCount, bottom: p.rowCount, left: b.Width / 2, right: b.Width - b.Width/2 + b.Overhang}
	}
	p.rowCount += min(len(boxes), 1)
}
