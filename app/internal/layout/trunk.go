package layout

import (
	"cmp"
	"slices"
)

const noTrunk = -1

// A link is a step of a wire that is best kept straight: from a box or trunk to the next.
type link struct {
	a, b    int // items
	aX, bX  int // from each item's x
	channel int // the row that it lies below
	weight  int
	uTurn   bool // both items lie on one side of the channel
}

// How much each kind of link minds a bend.
const (
	weakWeight  = 1
	minorWeight = 4
	trunkWeight = 6
	plainWeight = 8
	mainWeight  = 64
)

// addTrunks gives each bundle of wires one column in which to pass other rows, down or up.
func (p *plan) addTrunks() error {
	p.bundle()
	type key struct {
		bundle int
		upward bool
	}
	trunks := map[key]int{}
	for i := range p.wires {
		w := &p.wires[i]
		top, bottom := p.rowsPassed(w)
		if w.trunk = noTrunk; top > bottom {
			continue
		}
		trunk, known := trunks[key{w.bundle, w.upward}]
		if !known {
			trunk = len(p.items)
			trunks[key{w.bundle, w.upward}] = trunk
			p.items = append(p.items, item{top: top, bottom: bottom})
		}
		it := &p.items[trunk]
		it.top, it.bottom, w.trunk = min(it.top, top), max(it.bottom, bottom), trunk
	}
	p.fillGutter()
	p.addLinks()
	return p.meter.Add(0)
}

// bundle lets the wires of a net share their way. Where many nets lead only to the same box,
// they share theirs instead, as tributaries of one wire.
func (p *plan) bundle() {
	const manyData, manyWeak = 6, 2
	mouthOf := func(w *wire) (mouth, many int) {
		net := &p.Nets[w.net]
		switch {
		case len(net.To) > 1 || !w.inner() || w.to.X != Anywhere:
			return -1, 0
		case net.Weak:
			return 2*w.to.Box + 1, manyWeak
		}
		return 2 * w.to.Box, manyData
	}
	counts := make([]int, 2*len(p.Boxes))
	for i := range p.wires {
		if mouth, _ := mouthOf(&p.wires[i]); mouth >= 0 {
			counts[mouth]++
		}
	}
	for i := range p.wires {
		w := &p.wires[i]
		w.bundle = w.net
		if mouth, many := mouthOf(w); mouth >= 0 && counts[mouth] >= many {
			w.bundle = len(p.Nets) + mouth
		}
	}
}

// rowsPassed gives the rows that w runs beside; top > bottom when there are none.
func (p *plan) rowsPassed(w *wire) (top, bottom int) {
	top, bottom = 0, p.rowCount-1
	if w.from.Box != Outside {
		top = p.items[w.from.Box].top + 1
	}
	if w.to.Box != Outside {
		bottom = p.items[w.to.Box].top - 1
	}
	if w.upward {
		return bottom + 1, top - 1
	}
	return top, bottom
}

// fillGutter moves the longest trunks out of the rows when there are so many that
// weaving them in would take more than linear time.
func (p *plan) fillGutter() {
	const cellsAtLeast, cellsPerItem = 20_000, 4
	trunks := make([]*item, 0, len(p.items)-len(p.Boxes))
	for i := len(p.Boxes); i < len(p.items); i++ {
		trunks = append(trunks, &p.items[i])
	}
	slices.SortStableFunc(trunks, func(a, b *item) int { return cmp.Compare(a.bottom-a.top, b.bottom-b.top) })
	cellsLeft := cellsAtLeast + cellsPerItem*len(p.items)
	for _, trunk := range trunks {
		cellsLeft -= trunk.bottom - trunk.top + 1
		trunk.inGutter = cellsLeft < 0
	}
}

func (p *plan) addLinks() {
	joined := -1 // the last net whose source was linked to its downward trunk
	for i := range p.wires {
		w := &p.wires[i]
		weight := plainWeight
		switch {
		case p.Nets[w.net].Weak || w.upward:
			weight = weakWeight
		case w.main:
			weight = mainWeight
		case p.Nets[w.net].Minor:
			weight = minorWeight
		case w.trunk != noTrunk && w.inner():
			weight = trunkWeight
		}
		from, to := w.from.Box, w.to.Box
		if w.trunk == noTrunk {
			p.links = append(p.links, link{from, to, p.offset(w.from), p.offset(w.to), p.items[from].top, weight, false})
			continue
		}
		if p.items[w.trunk].inGutter {
			continue
		}
		if from != Outside && (w.upward || w.main || joined != w.net) {
			// Of two equal bends, the one before the target is the better.
			p.links = append(p.links, link{from, w.trunk, p.offset(w.from), 0, p.items[from].top, weight + 1, w.upward})
			if !w.upward {
				joined = w.net
			}
		}
		if to != Outside {
			p.links = append(p.links, link{w.trunk, to, 0, p.offset(w.to), p.items[to].top - 1, weight, w.upward})
		}
	}
}

// offset is how far an end on a box lies from the box's x, which is its middle.
func (p *plan) offset(e End) int {
	if e.X == Anywhere {
		return 0
	}
	return e.X - p.items[e.Box].left
}
